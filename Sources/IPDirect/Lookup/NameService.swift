import Base
import Curl
import HTTPDNS
import TLS

/// A chain of resolvers with its caches. Transfers to one host share one lookup.
package final class NameService {
  unowned let engine: Engine
  let options: DNSOptions
  let network: NetworkOptions
  let resolveTable: ResolveTable
  private let requestTrust: TrustPolicy
  private var lookups: [Hostname: ChainLookup] = [:]
  package var resolverTrust = ResolverTrust()

  private lazy var directory: CacheDirectory? = {
    guard let path = options.cacheDirectory else { return nil }
    do throws(Failure) {
      return try CacheDirectory(
        path, network: LocalNetwork.identity, isReadOnly: !options.writesCache)
    } catch {
      engine.log.warnOnce(error.message)
      return nil
    }
  }()

  package private(set) lazy var answers = KnownAnswers(
    options: options, directory: directory, interface: network.interface)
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

  var loop: EventLoop { engine.loop }
  var system: SystemLookups { engine.system }

  func recentOutage(limit: Seconds?) -> FallbackState.RecentOutage? {
    resolverHealth.outageWait(
      for: options.resolvers, limit: min(options.timeout, limit ?? .infinity)
    )
    .map { .init(resolvers: options.resolvers.map(\.label), wait: $0) }
  }

  private var healthScope: Bytes {
    let proxy = network.proxy ?? engine.proxyVariables.https
    return "\(network.interface ?? "") \(proxy ?? "")"
  }

  func link(for resolver: Resolver) -> ChainState.Link {
    switch resolver.kind {
    case .system: return .init(label: resolver.label, kind: .system)
    case .hosts: return .init(label: resolver.label, kind: .hostsFile)
    case .network(let provider):
      let endpoint = provider.endpoint
      let url = try? URL("\(endpoint.isSecure ? "https" : "http")://\(endpoint.host)")
      let proxy = url.flatMap { Proxy(for: $0, options: network, variables: engine.proxyVariables) }
      return .init(
        label: resolver.label, kind: .network,
        proxy: endpoint.transport == .udp ? nil : proxy?.label)
    }
  }

  func question(about name: Hostname) -> Question {
    Question(
      name: name, families: family.map { [$0] } ?? [.v4, .v6], clientSubnet: options.clientSubnet)
  }

  func cachedAnswer(for name: Hostname, log: Log) -> CachedAnswer {
    answers.find(question(about: name), at: Clock.now)
  }

  /// Asks the chain, whatever the caches hold. `update` runs from the loop.
  package func lookUp(
    _ name: Hostname, log: Log, awaitedUntil: Seconds = 0, update: @escaping (ChainUpdate) -> Void
  ) {
    let lookup = lookups[name] ?? ChainLookup(question(about: name), names: self, log: log)
    lookups[name] = lookup
    lookup.awaitedUntil = max(lookup.awaitedUntil, awaitedUntil)
    // Wakes the loop, which may then be waiting for this alone.
    if awaitedUntil > 0 { engine.loop.at(awaitedUntil) {} }
    lookup.join(update)
  }

  func abandonLookups() {
    for lookup in lookups.values { lookup.abandon() }
  }

  func lookupEnded(for name: Hostname) { lookups[name] = nil }

  func trust(for resolver: Resolver) throws(Failure) -> TrustPolicy {
    try resolverTrust.policy(for: resolver, options: options, requestTrust: requestTrust)
  }
}
