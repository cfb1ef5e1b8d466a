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

  /// A stored denial is never given, because the record may have been made since. It only keeps a stale
  /// answer from being used.
  package func find(_ question: Question, from resolvers: [Resolver], maxStale: Seconds)
    -> CachedAnswer
  {
    var stale: (resolution: Resolution, expiredFor: Seconds)?
    var isDenied = false
    for resolver in resolvers {
      let stored = question.families.compactMap { read(question.name, $0, resolver) }
      let fresh = stored.filter { $0.remaining > 0 }.map(\.answer)
      if let resolution = Resolution(fresh, resolver: resolver.label) {
        return .addresses(resolution, .cache)
      }
      isDenied = isDenied || Answer.verdict(of: fresh, to: question)?.outcome.isDenial == true
      let usable = stored.filter { -$0.remaining < maxStale && !$0.answer.addresses.isEmpty }
      if let resolution = Resolution(usable.map(\.answer), resolver: resolver.label),
        let expiredFor = usable.map({ -$0.remaining }).min(),
        expiredFor < stale?.expiredFor ?? .infinity
      {
        stale = (resolution, expiredFor)
      }
    }
    guard let stale, !isDenied else { return .nothing }
    return .stale(stale.resolution, expiredFor: stale.expiredFor)
  }

  /// All that the resolvers last gave for the name, however long ago.
  func lastAddresses(of name: Hostname, from resolvers: [Resolver]) -> [IPAddress] {
    resolvers.flatMap { resolver in
      IPAddress.Family.allCases.flatMap { read(name, $0, resolver)?.answer.addresses ?? [] }
    }
  }

  package func store(_ answer: Answer, for name: Hostname, from resolver: Resolver) {
    // An empty answer does not say that the earlier addresses are wrong, so they may serve as stale.
    if answer.outcome == .empty, read(name, answer.family, resolver)?.answer.outcome == .addresses {
      return
    }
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
        "cnames": .array(answer.aliases.map(JSON.string)), "detail": JSON(answer.detail),
      ])
  }

  /// The addresses of a hosts file that failed for the name, while a second opinion worked.
  func overruledAddresses(of name: Hostname) -> [IPAddress]? {
    guard let entry = directory.read(overruledKey(name)),
      entry.age < Seconds(entry.value["ttl"].integer ?? 0)
    else { return nil }
    return entry.value["addresses"].addresses
  }

  func store(overruled addresses: [IPAddress], of name: Hostname, for lifetime: Int) {
    directory.write(overruledKey(name), ["addresses": JSON(addresses), "ttl": .integer(lifetime)])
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
    var answer = Answer(
      family: family, outcome: outcome, addresses: entry.value["addresses"].addresses,
      timeToLive: Int(max(0, remaining).rounded(.up)), detail: entry.value["detail"].string)
    answer.aliases = (entry.value["cnames"].array ?? []).compactMap(\.string)
    return (answer, remaining)
  }

  private func key(_ name: Hostname, _ family: IPAddress.Family, _ resolver: Resolver) -> Bytes {
    "answer\n\(name)\n\(family == .v4 ? 4 : 6)\n\(scope)\n\(resolver.identity)"
  }

  private func overruledKey(_ name: Hostname) -> Bytes { "overruled\n\(name)\n\(scope)" }
}

extension JSON {
  /// The addresses in an array of strings.
  package var addresses: [IPAddress] {
    (array ?? []).compactMap { $0.string.flatMap { IPAddress(Bytes($0)) } }
  }
}
