import Base

/// What is known of a name without asking the network.
package enum CachedAnswer: Equatable {
  /// Addresses within their TTL, or from a hosts file that leads the chain.
  case addresses(Resolution, AddressSource)
  /// A resolver has said that there is no address, and that answer has not expired.
  case denied(resolver: String, Answer.Outcome)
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

  private let options: DNSOptions
  private let disk: AnswerCache?
  private var memory: [Hostname: (resolution: Resolution, expiry: Seconds)] = [:]

  /// `interface` is part of each key on disk, because a CDN's answer depends on who asks.
  package init(options: DNSOptions, directory: CacheDirectory?, interface: Bytes?) {
    self.options = options
    let scope: Bytes = "\(options.clientSubnet?.description ?? "") \(interface ?? "")"
    disk = directory.map { AnswerCache(directory: $0, scope: scope) }
  }

  /// The answers in memory, whether or not they have expired.
  package var remembered: [Hostname: Resolution] { memory.mapValues(\.resolution) }

  package func find(_ question: Question, at now: Seconds) -> CachedAnswer {
    if let listed = findInLeadingHostsFiles(question) { return .addresses(listed, .httpdns) }
    if let known = memory[question.name], now < known.expiry {
      var resolution = known.resolution
      resolution.timeToLive = Int((known.expiry - now).rounded(.up))
      return .addresses(resolution, .cache)
    }
    guard !options.refreshes, let disk else { return .nothing }
    let cacheable = options.resolvers.filter(isCacheable)
    let found = disk.find(question, from: cacheable, maxStale: options.maxStale)
    switch found {
    case .addresses(let resolution, _): remember(resolution, for: question.name, at: now)
    // An empty answer is not a denial, so the resolvers that are never cached must still be asked.
    case .denied(_, .empty) where cacheable.count < options.resolvers.count: return .nothing
    case .denied, .stale, .nothing: break
    }
    return found
  }

  /// Keeps the answer in memory for its TTL; `nil` removes it.
  package func remember(_ resolution: Resolution?, for name: Hostname, at now: Seconds) {
    if memory.count >= Self.memoryLimit { memory = [:] }
    memory[name] = resolution.map {
      ($0, now + Seconds($0.timeToLive ?? AnswerCache.defaultTimeToLive))
    }
  }

  package func clearMemory() { memory = [:] }

  /// Writes the answers to disk, if that resolver's may be kept.
  package func store(_ answers: [Answer], for name: Hostname, from resolver: Resolver) {
    guard isCacheable(resolver) else { return }
    for answer in answers { disk?.store(answer, for: name, from: resolver) }
  }

  /// Removes the other resolvers' answers from disk, so that none is served in place of the newest.
  package func removeAnswers(to question: Question, except winner: Resolver) {
    guard isCacheable(winner) else { return }
    for other in options.resolvers where other != winner { disk?.forget(question, from: other) }
  }

  /// A hosts file at the head of the chain comes before the cached answers of later resolvers.
  private func findInLeadingHostsFiles(_ question: Question) -> Resolution? {
    for resolver in options.resolvers {
      guard case .hosts(let file) = resolver.kind else { break }
      let answers = question.answers(from: file.addresses(of: question.name))
      if let found = Resolution(answers, resolver: resolver.label) { return found }
    }
    return nil
  }

  private func isCacheable(_ resolver: Resolver) -> Bool {
    guard case .network = resolver.kind else { return false }
    return options.verifiesDoH || !resolver.isDoHURL
  }
}
