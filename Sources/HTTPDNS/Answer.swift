import Base

/// What a resolver says about one name and one address family.
package struct Answer: Equatable, Sendable {
  package enum Outcome: String, Sendable {
    case addresses
    /// The name exists, without addresses of this family.
    case nodata
    case nxdomain
    /// No answer for this name, which may still exist: a CNAME that leads nowhere, a referral, or
    /// an empty list without a reliable reason.
    case empty
    /// The resolver withholds the addresses: it filters the name, or DNSSEC validation failed.
    case blocked
  }

  /// Far more than any real name has; a reply with more is refused.
  package static let addressLimit = 256

  package var family: IPAddress.Family
  package var outcome: Outcome
  package var addresses: [IPAddress] = []
  /// In seconds, as the resolver gave it: never negative, not yet capped.
  package var timeToLive: Int?
  /// What the reply says about why there is no address, for a message.
  package var detail: String?
  /// The targets of the CNAMEs that lead from the name to the addresses, in order.
  package var aliases: [String] = []
  /// `0.0.0.0` or `::`, if a blocked answer gives that in place of an address.
  package var nullAddress: IPAddress?
  /// The resolver ignored or refused the client subnet, so this is not cached as the answer for it.
  package var lacksClientSubnet = false
}

extension Answer {
  /// What one resolver's answers, none of which has an address, say about the name as a whole.
  /// `nil` if they say nothing yet, because a family is missing.
  package static func verdict(of answers: [Answer], to question: Question) -> Answer? {
    // A block or NXDOMAIN for one family holds for both.
    for outcome in [Outcome.blocked, .nxdomain] {
      if let answer = answers.first(where: { $0.outcome == outcome }) { return answer }
    }
    guard answers.count >= question.families.count else { return nil }
    return answers.first { $0.outcome == .empty } ?? answers.first
  }
}

extension Answer.Outcome {
  /// The resolver says that there is no such name, or no such address.
  package var isDenial: Bool { self == .nxdomain || self == .nodata }
}
