import Base

/// What is known of a name without asking the network.
package enum CachedAnswer: Equatable {
  /// Addresses within their TTL, or from a hosts file that leads the chain.
  case addresses(Resolution, AddressSource)
  /// The resolvers have said a moment ago, to this command, that there is no address.
  case denied([LookupCause])
  /// Addresses past their TTL, and within `--max-stale`.
  case stale(Resolution, expiredFor: Seconds)
  case nothing
}

/// The answers that one chain has given: those of this process in memory, and all on disk.
///
/// Memory is read first. It saves reading the disk for each request, and is the only cache under
/// `--no-dns-cache`. A `NameService` owns it.
package final class KnownAnswers {
  private static let memoryLimit = 1024
  /// So that a run of many URLs on an intranet name does not ask the whole chain for each.
  private static let denialLifetime: Seconds = 5

  private let options: DNSOptions
  private let leadingHostsFiles: [Resolver]
  private let disk: AnswerCache?
  private var memory: [Hostname: (resolution: Resolution, expiry: Seconds)] = [:]
  private var denials = ExpiringMap<Hostname, [LookupCause]>()
  /// The addresses of a leading hosts file that failed in this run, while a second opinion worked.
  private var overruled: [Hostname: [IPAddress]] = [:]

  /// `interface` is part of each key on disk, because a CDN's answer depends on who asks.
  package init(options: DNSOptions, directory: CacheDirectory?, interface: Bytes?) {
    self.options = options
    leadingHostsFiles = Array(options.resolvers.prefix { $0.hostsFile != nil })
    let scope: Bytes = "\(options.clientSubnet?.description ?? "") \(interface ?? "")"
    disk = directory.map { AnswerCache(directory: $0, scope: scope) }
  }

  /// The answers in memory, whether or not they have expired, since it was last cleared.
  package var remembered: [Hostname: Resolution] {
    memory.filter { $0.value.expiry > -.infinity }.mapValues(\.resolution)
  }

  /// - Parameter isVerified: Whether a second opinion may take the place of a hosts file's answer.
  package func find(_ question: Question, isVerified: Bool, at now: Seconds) -> CachedAnswer {
    guard let listed = findInLeadingHostsFiles(question) else {
      return findInCaches(question, at: now)
    }
    if isVerified, options.fallsBack, isOverruled(listed, for: question.name),
      case .addresses(let preferred, let source) = findInCaches(question, at: now)
    {
      return .addresses(preferred, source)
    }
    return .addresses(listed, .httpdns)
  }

  /// The addresses of the resolvers' last answer, whatever `--max-stale` and `--refresh` say. They are
  /// evidence about system DNS, and are not connected to.
  package func lastAddresses(of name: Hostname) -> [IPAddress] {
    let stored = disk?.lastAddresses(of: name, from: options.resolvers.filter(isCacheable)) ?? []
    return ((memory[name]?.resolution.addresses ?? []) + stored).uniqued
  }

  /// Notes that a second opinion has worked. Until it expires, it comes before the present answer
  /// of a hosts file that leads the chain.
  package func overruleHostsFiles(on question: Question, for lifetime: Int) {
    guard let listed = findInLeadingHostsFiles(question) else { return }
    if overruled.count >= Self.memoryLimit { overruled = [:] }
    overruled[question.name] = listed.addresses
    disk?.store(overruled: listed.addresses, of: question.name, for: lifetime)
  }

  /// Keeps the answer in memory for its TTL; `nil` removes it.
  package func remember(_ resolution: Resolution?, for name: Hostname, at now: Seconds) {
    if memory.count >= Self.memoryLimit { memory = [:] }
    memory[name] = resolution.map {
      ($0, now + Seconds($0.timeToLive ?? AnswerCache.defaultTimeToLive))
    }
  }

  /// The answers in memory then count as expired. They stay for `lastAddresses`.
  package func clearMemory() {
    memory = memory.mapValues { ($0.resolution, -.infinity) }
    denials = ExpiringMap()
  }

  /// Takes the causes for which the chain gave no address, and keeps them if they deny the name.
  package func remember(_ causes: [LookupCause], for name: Hostname, at now: Seconds) {
    guard options.reusesDenials, causes.includeDenial else { return }
    denials.set(causes.map(\.asCached), for: name, until: now + Self.denialLifetime)
  }

  /// Writes the answers to disk, if that resolver's may be kept.
  package func store(_ answers: [Answer], for name: Hostname, from resolver: Resolver) {
    guard isCacheable(resolver) else { return }
    for answer in answers where !answer.lacksClientSubnet {
      disk?.store(answer, for: name, from: resolver)
    }
  }

  /// Removes that resolver's answer from memory and from disk.
  package func forget(_ question: Question, from resolver: Resolver) {
    if memory[question.name]?.resolution.resolver == resolver.label { memory[question.name] = nil }
    removeAnswers(to: question, from: resolver)
  }

  package func removeAnswers(to question: Question, from resolver: Resolver) {
    disk?.forget(question, from: resolver)
  }

  /// Removes the other resolvers' answers from disk, so that none is served in place of the newest.
  package func removeAnswers(to question: Question, except winner: Resolver) {
    guard isCacheable(winner) else { return }
    for other in options.resolvers where other != winner { disk?.forget(question, from: other) }
  }

  private func findInCaches(_ question: Question, at now: Seconds) -> CachedAnswer {
    if let known = memory[question.name], now < known.expiry {
      var resolution = known.resolution
      resolution.timeToLive = Int((known.expiry - now).rounded(.up))
      return .addresses(resolution, .cache)
    }
    guard !options.refreshes else { return .nothing }
    if let causes = denials.value(for: question.name, at: now) { return .denied(causes) }
    let found = disk?.find(
      question, from: options.resolvers.filter(isCacheable), maxStale: options.maxStale)
    if case .addresses(let resolution, _) = found {
      remember(resolution, for: question.name, at: now)
    }
    return found ?? .nothing
  }

  private func isOverruled(_ listed: Resolution, for name: Hostname) -> Bool {
    guard options.resolvers.contains(where: isCacheable) else { return false }
    return (overruled[name] ?? disk?.overruledAddresses(of: name)) == listed.addresses
  }

  /// A hosts file at the head of the chain comes before the cached answers of later resolvers.
  private func findInLeadingHostsFiles(_ question: Question) -> Resolution? {
    for resolver in leadingHostsFiles {
      guard let file = resolver.hostsFile else { continue }
      let answers = question.answers(from: file.addresses(of: question.name))
      guard var found = Resolution(answers, resolver: resolver.label) else { continue }
      found.isFromHostsFile = true
      return found
    }
    return nil
  }

  private func isCacheable(_ resolver: Resolver) -> Bool {
    guard case .network = resolver.kind else { return false }
    return options.verifiesDoH || !resolver.isDoHURL
  }
}
