import Base
import Curl
import HTTPDNS
import TLS

/// Why a chain gave no address.
package struct ChainFailure: Sendable {
  /// One for each resolver, naming it.
  package var causes: [String]
  /// No resolver gave a usable reply, so the name may well exist.
  package var isOutage: Bool
}

/// News of a lookup. `none` and a complete answer are the last.
package enum ChainUpdate {
  /// All the addresses so far. One family comes first if the other is late.
  case addresses(Resolution, AddressSource, isComplete: Bool)
  case none(ChainFailure)
}

/// A chain of resolvers with its caches. Transfers to one host share one lookup.
package final class NameService {
  /// What is known without asking the network.
  package enum CachedAnswer {
    case addresses(Resolution, AddressSource)
    case denied(String)
    case stale(Resolution, expiredFor: Seconds)
    case nothing
  }

  unowned let engine: Engine
  let options: DNSOptions
  let network: NetworkOptions
  let resolveTable: ResolveTable
  private let requestTrust: TrustPolicy
  private var lookups: [Hostname: ChainLookup] = [:]
  /// This run's answers, which spare the disk and serve where there is no cache.
  private var recent: [Hostname: (resolution: Resolution, until: Seconds)] = [:]
  package var resolverTrust = ResolverTrust()

  private lazy var directory: CacheDirectory? = {
    guard let path = options.cacheDirectory else { return nil }
    do throws(Failure) {
      return try CacheDirectory(
        path, network: LocalNetwork.identity, isReadOnly: !options.writesCache)
    } catch {
      engine.warn(error.message)
      return nil
    }
  }()

  private lazy var answers = directory.map {
    AnswerCache(
      directory: $0, scope: "\(options.clientSubnet?.description ?? "") \(network.interface ?? "")")
  }
  private(set) lazy var resolverHealth = ResolverHealth(directory: directory, scope: healthScope)
  private(set) lazy var addressHealth = AddressHealth(directory: directory, scope: healthScope)
  /// For addresses that did not come from HTTPDNS: this run's notes, in the user's order next time.
  let transientAddressHealth = AddressHealth(directory: nil, scope: "")
  private(set) lazy var schedules = ScheduleCache(directory: directory)

  init(engine: Engine, options: RequestOptions, requestTrust: TrustPolicy) {
    self.engine = engine
    self.options = options.dns
    self.network = options.network
    self.requestTrust = requestTrust
    resolveTable = options.resolveTable
  }

  func serves(_ other: RequestOptions, trust: TrustPolicy) -> Bool {
    options == other.dns && network == other.network && resolveTable == other.resolveTable
      && (trust === requestTrust || !options.resolvers.contains(where: \.isDoHURL))
  }

  var family: IPAddress.Family? { network.family }
  var hasPendingRefresh: Bool { lookups.values.contains { Clock.now < $0.awaitedUntil } }

  /// See `ResolverHealth.outageWait`. `limit` is a transfer's own, if it has one.
  func outageWait(limit: Seconds? = nil) -> Seconds? {
    resolverHealth.outageWait(
      for: options.resolvers, limit: min(options.timeout, limit ?? .infinity))
  }

  private var healthScope: Bytes {
    let proxy = network.proxy ?? engine.proxyVariables.https
    return "\(network.interface ?? "") \(proxy ?? "")"
  }

  /// For a message: a resolver that cannot be reached through a proxy may not be at fault.
  func proxySuffix(to resolver: Resolver) -> String {
    guard case .network(let provider) = resolver.kind, case let endpoint = provider.endpoint,
      endpoint.transport != .udp,
      let url = try? URL("\(endpoint.isSecure ? "https" : "http")://\(endpoint.host)"),
      let proxy = Proxy(for: url, options: network, variables: engine.proxyVariables)
    else { return "" }
    return " through the proxy \(proxy.label)"
  }

  func question(about name: Hostname) -> Question {
    Question(
      name: name, families: family.map { [$0] } ?? [.v4, .v6], clientSubnet: options.clientSubnet)
  }

  package func recall(_ name: Hostname) -> CachedAnswer {
    let question = question(about: name)
    // A hosts file at the head of the chain outranks whatever later resolvers once said.
    for resolver in options.resolvers {
      guard case .hosts(let file) = resolver.kind else { break }
      if let found = Resolution(
        question.answers(from: file.addresses(of: name)), resolver: resolver.label)
      {
        return .addresses(found, .httpdns)
      }
    }
    if var (resolution, until) = recent[name], Clock.now < until {
      until -= Clock.now
      resolution.timeToLive = Int(until.rounded(.up))
      return .addresses(resolution, .cache)
    }
    guard !options.refreshes, let answers else { return .nothing }
    switch answers.find(
      question, from: options.resolvers.filter(isCacheable), maxStale: options.maxStale)
    {
    case .fresh(let resolution):
      remember(resolution, for: name)
      return .addresses(resolution, .cache)
    case .negative(_, .empty) where !options.resolvers.allSatisfy(isCacheable): return .nothing
    case .negative(let resolver, let outcome):
      return .denied("\(resolver): \(outcome.meaning), cached")
    case .stale(let resolution, let expiredFor): return .stale(resolution, expiredFor: expiredFor)
    case .nothing: return .nothing
    }
  }

  /// Asks the chain, whatever the caches hold. `update` runs from the loop.
  package func lookUp(
    _ name: Hostname, awaitedUntil: Seconds = 0, update: @escaping (ChainUpdate) -> Void
  ) {
    let lookup = lookups[name] ?? ChainLookup(question(about: name), names: self)
    lookups[name] = lookup
    lookup.awaitedUntil = max(lookup.awaitedUntil, awaitedUntil)
    // Wakes the loop, which may then be waiting for this alone.
    if awaitedUntil > 0 { engine.loop.at(awaitedUntil) {} }
    lookup.join(update)
  }

  func abandonLookups() {
    for lookup in lookups.values { lookup.abandon() }
  }

  func forgetRecent() { recent = [:] }

  func lookupEnded(for name: Hostname) { lookups[name] = nil }

  /// The answers of this run, whether or not they have expired since.
  package var remembered: [Hostname: Resolution] { recent.mapValues(\.resolution) }

  /// Keeps the answer in memory for its TTL, from now.
  package func remember(_ resolution: Resolution?, for name: Hostname) {
    if recent.count >= 1024 { recent = [:] }
    recent[name] = resolution.map {
      ($0, Clock.now + Seconds($0.timeToLive ?? AnswerCache.defaultTimeToLive))
    }
  }

  func store(_ new: [Answer], for name: Hostname, from resolver: Resolver) {
    guard isCacheable(resolver) else { return }
    for answer in new { answers?.store(answer, for: name, from: resolver) }
  }

  /// What the others said earlier must not outrank, or outlive, the newest word.
  func forgetAnswers(to question: Question, except winner: Resolver) {
    guard isCacheable(winner) else { return }
    for other in options.resolvers where other != winner { answers?.forget(question, from: other) }
  }

  private func isCacheable(_ resolver: Resolver) -> Bool {
    guard case .network = resolver.kind else { return false }
    return options.verifiesDoH || !resolver.isDoHURL
  }

  func trust(for resolver: Resolver) throws(Failure) -> TrustPolicy {
    try resolverTrust.policy(for: resolver, options: options, requestTrust: requestTrust)
  }
}

extension Question {
  /// Answers from a source that knows addresses and nothing else.
  func answers(from addresses: [IPAddress]) -> [Answer] {
    families.map { family in
      let found = addresses.filter { $0.family == family }
      return Answer(
        family: family, outcome: found.isEmpty ? .empty : .addresses, addresses: found,
        timeToLive: nil)
    }
  }
}

extension Answer.Outcome {
  var meaning: String {
    switch self {
    case .nxdomain: "no such name (NXDOMAIN)"
    case .nodata: "the name has no address of the family asked for"
    case .empty, .addresses: "no address for the name"
    }
  }
}
