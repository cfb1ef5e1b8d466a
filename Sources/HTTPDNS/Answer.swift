import Base

/// What a resolver says about one name and one address family.
package struct Answer: Equatable, Sendable {
  package enum Outcome: String, Sendable {
    case addresses
    /// The name exists, without addresses of this family.
    case nodata
    case nxdomain
    /// No address and no reliable reason, so the next resolver is asked.
    case empty
  }

  /// Far more than any real name has; a reply with more is refused.
  package static let addressLimit = 256

  package var family: IPAddress.Family
  package var outcome: Outcome
  package var addresses: [IPAddress]
  /// In seconds, as the resolver gave it: never negative, not yet capped.
  package var timeToLive: Int?

  package init(
    family: IPAddress.Family, outcome: Outcome, addresses: [IPAddress] = [], timeToLive: Int?
  ) {
    self.family = family
    self.outcome = outcome
    self.addresses = addresses
    self.timeToLive = timeToLive
  }
}

extension Answer {
  /// The outcome, if these answers say that the name has no address of any family asked for.
  package static func denial(in answers: [Answer], of question: Question) -> Outcome? {
    if answers.contains(where: { $0.outcome == .nxdomain }) { return .nxdomain }
    return answers.filter { $0.outcome == .nodata }.count >= question.families.count ? .nodata : nil
  }
}
