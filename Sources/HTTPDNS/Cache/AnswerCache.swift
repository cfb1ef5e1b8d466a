import Base

/// Answers on disk, one record for each resolver, name and family.
package struct AnswerCache {
  /// For an answer without a TTL.
  package static let defaultTimeToLive = 60
  private static let maxNegativeTimeToLive = 3600

  private let directory: CacheDirectory
  /// Whatever else the answers depend on: client subnet and interface.
  private let scope: Bytes

  package init(directory: CacheDirectory, scope: Bytes) {
    self.directory = directory
    self.scope = scope
  }

  package func find(_ question: Question, from resolvers: [Resolver], maxStale: Seconds)
    -> CachedAnswer
  {
    var stale: (resolution: Resolution, expiredFor: Seconds)?
    var empty = 0
    for resolver in resolvers {
      let stored = question.families.compactMap { read(question.name, $0, resolver) }
      let fresh = stored.filter { $0.remaining > 0 }.map(\.answer)
      if let resolution = Resolution(fresh, resolver: resolver.label) {
        return .addresses(resolution, .cache)
      }
      if let outcome = Answer.denial(in: fresh, of: question) {
        return .denied(resolver: resolver.label, outcome)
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
      return .denied(resolver: last.label, .empty)
    }
    return stale.map { .stale($0.resolution, expiredFor: $0.expiredFor) } ?? .nothing
  }

  package func store(_ answer: Answer, for name: Hostname, from resolver: Resolver) {
    // RFC 2308: a denial without a TTL is not stored. It still removes the earlier answer.
    let lifetime =
      answer.addresses.isEmpty
      ? min(answer.timeToLive ?? 0, Self.maxNegativeTimeToLive)
      : min(answer.timeToLive ?? Self.defaultTimeToLive, Resolution.maxTimeToLive)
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
      let lifetime = entry.value["ttl"].integer, (0...Resolution.maxTimeToLive).contains(lifetime)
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

extension JSON {
  /// The addresses in an array of strings.
  package var addresses: [IPAddress] {
    (array ?? []).compactMap { $0.string.flatMap { IPAddress(Bytes($0)) } }
  }
}
