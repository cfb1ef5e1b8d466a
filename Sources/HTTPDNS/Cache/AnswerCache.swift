import Base

/// Addresses for a name, and where they came from.
package struct Resolution: Sendable {
  package var addresses: [IPAddress]
  package var resolver: String
  /// The seconds that are left; `nil` where the source has none.
  package var timeToLive: Int?

  package init(addresses: [IPAddress], resolver: String, timeToLive: Int?) {
    self.addresses = addresses
    self.resolver = resolver
    self.timeToLive = timeToLive
  }

  /// `nil` if the answers hold no address.
  package init?(_ answers: [Answer], resolver: String) {
    let found = answers.filter { !$0.addresses.isEmpty }
    guard !found.isEmpty else { return nil }
    let ordered = found.filter { $0.family == .v4 } + found.filter { $0.family == .v6 }
    self.init(
      addresses: ordered.flatMap(\.addresses).uniqued, resolver: resolver,
      timeToLive: found.compactMap(\.timeToLive).min().map { min($0, AnswerCache.maxTimeToLive) })
  }
}

/// Answers on disk, one record for each resolver, name and family.
package struct AnswerCache {
  /// What the cache holds for a name.
  package enum Lookup {
    case fresh(Resolution)
    /// A resolver has said that there is no address, and that answer has not expired.
    case negative(resolver: String, Answer.Outcome)
    case stale(Resolution, expiredFor: Seconds)
    case nothing
  }

  /// RFC 8767 caps any TTL at a week.
  package static let maxTimeToLive = 7 * 86400
  package static let defaultTimeToLive = 60
  private static let maxNegativeTimeToLive = 3600

  private let directory: CacheDirectory
  /// Whatever else the answers depend on: client subnet and interface.
  private let scope: Bytes

  package init(directory: CacheDirectory, scope: Bytes) {
    self.directory = directory
    self.scope = scope
  }

  package func find(_ question: Question, from resolvers: [Resolver], maxStale: Seconds) -> Lookup {
    var stale: (resolution: Resolution, expiredFor: Seconds)?
    var empty = 0
    for resolver in resolvers {
      let stored = question.families.compactMap { read(question.name, $0, resolver) }
      let fresh = stored.filter { $0.remaining > 0 }.map(\.answer)
      if let resolution = Resolution(fresh, resolver: resolver.label) { return .fresh(resolution) }
      if let outcome = Answer.denial(in: fresh, of: question) {
        return .negative(resolver: resolver.label, outcome)
      }
      if fresh.count == question.families.count { empty += 1 }
      let usable = stored.filter { -$0.remaining < maxStale && !$0.answer.addresses.isEmpty }
      if let resolution = Resolution(usable.map(\.answer), resolver: resolver.label),
        let expiredFor = usable.map({ -$0.remaining }).min(),
        expiredFor < stale?.expiredFor ?? .infinity
      {
        stale = (resolution, expiredFor)
      }
    }
    if empty == resolvers.count, let last = resolvers.last {
      return .negative(resolver: last.label, .empty)
    }
    return stale.map { .stale($0.resolution, expiredFor: $0.expiredFor) } ?? .nothing
  }

  package func store(_ answer: Answer, for name: Hostname, from resolver: Resolver) {
    // RFC 2308: a denial without a TTL is not stored. It still removes the earlier answer.
    let lifetime =
      answer.addresses.isEmpty
      ? min(answer.timeToLive ?? 0, Self.maxNegativeTimeToLive)
      : min(answer.timeToLive ?? Self.defaultTimeToLive, Self.maxTimeToLive)
    let key = key(name, answer.family, resolver)
    guard lifetime > 0 else { return directory.remove(key) }
    directory.write(
      key,
      [
        "name": .string(name.description), "outcome": .string(answer.outcome.rawValue),
        "addresses": JSON(answer.addresses), "ttl": .integer(lifetime),
      ])
  }

  package func forget(_ question: Question, from resolver: Resolver) {
    for family in question.families { directory.remove(key(question.name, family, resolver)) }
  }

  private func read(_ name: Hostname, _ family: IPAddress.Family, _ resolver: Resolver)
    -> (answer: Answer, remaining: Seconds)?
  {
    guard let entry = directory.read(key(name, family, resolver)),
      let outcome = entry.value["outcome"].string.flatMap(Answer.Outcome.init),
      let lifetime = entry.value["ttl"].integer, (0...Self.maxTimeToLive).contains(lifetime)
    else { return nil }
    let remaining = Seconds(lifetime) - entry.age
    let answer = Answer(
      family: family, outcome: outcome, addresses: entry.value["addresses"].addresses,
      timeToLive: Int(max(0, remaining).rounded(.up)))
    return (answer, remaining)
  }

  private func key(_ name: Hostname, _ family: IPAddress.Family, _ resolver: Resolver) -> Bytes {
    "answer\n\(name)\n\(family == .v4 ? 4 : 6)\n\(scope)\n\(resolver.identity)"
  }
}

extension Answer {
  /// The outcome, if these answers say that the name has no address of any family asked for.
  package static func denial(in answers: [Answer], of question: Question) -> Outcome? {
    if answers.contains(where: { $0.outcome == .nxdomain }) { return .nxdomain }
    return answers.filter { $0.outcome == .nodata }.count >= question.families.count ? .nodata : nil
  }
}

extension JSON {
  /// The addresses in an array of strings.
  package var addresses: [IPAddress] {
    (array ?? []).compactMap { $0.string.flatMap { IPAddress(Bytes($0)) } }
  }
}
