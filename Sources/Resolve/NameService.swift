import Base
import Connect
import Curl
import HTTPDNS

/// A chain of resolvers with its caches and its health records.
///
/// A `Transport` owns one for each distinct `ResolverAccess.Key`, so it can outlast a command and
/// is handed a `Log` with each call. It owns the lookups that are under way, and all who ask for a
/// name meanwhile share one.
package final class NameService {
  private let access: ResolverAccess
  private let dialer: Dialer
  private let trust: ResolverTrust
  let system: SystemLookups
  private var lookups: [Hostname: ChainLookup] = [:]

  /// It is opened on first use, which a request that needs no resolver never makes.
  private lazy var openedDirectory = Result { () throws(Failure) in
    try options.cacheDirectory.map { path throws(Failure) in
      try CacheDirectory(path, network: LocalNetwork.identity, isReadOnly: !options.writesCache)
    }
  }

  package private(set) lazy var answers = KnownAnswers(
    options: options, directory: directory, interface: access.network.interface)
  /// For the addresses that the resolvers give, and for those of the resolvers themselves.
  package private(set) lazy var addressHealth = AddressHealth(
    directory: directory, scope: access.healthScope)
  /// For addresses from any other source. It is not saved, so the next run keeps the user's order.
  package let transientAddressHealth = AddressHealth(directory: nil, scope: "")
  private(set) lazy var resolverHealth = ResolverHealth(
    directory: directory, scope: access.healthScope)
  private lazy var schedules = ScheduleCache(directory: directory)

  package init(
    _ access: ResolverAccess, dialer: Dialer, system: SystemLookups, trust: ResolverTrust
  ) {
    self.access = access
    self.dialer = dialer
    self.system = system
    self.trust = trust
  }

  var options: DNSOptions { access.options }
  var family: IPAddress.Family? { access.family }
  var loop: EventLoop { dialer.loop }

  /// Whether a refresh under `--allow-expired` is under way, and still worth waiting for.
  package var hasPendingRefresh: Bool { lookups.values.contains { Clock.now < $0.awaitedUntil } }

  /// Asks the chain, whatever the caches hold. `listener` runs from the loop.
  package func lookUp(
    _ name: Hostname, log: Log, awaitedUntil: Seconds = 0, listener: @escaping (ChainUpdate) -> Void
  ) {
    warnIfCacheIsOff(log)
    let lookup = lookups[name] ?? ChainLookup(question(about: name), names: self, log: log)
    lookups[name] = lookup
    lookup.awaitedUntil = max(lookup.awaitedUntil, awaitedUntil)
    // Wakes the loop at that time, because it may then be waiting for this lookup alone.
    if awaitedUntil > 0 { loop.at(awaitedUntil) {} }
    lookup.join(listener)
  }

  /// Ends the lookups that are under way, without telling their listeners.
  package func abandonLookups() {
    for lookup in lookups.values { lookup.abandon() }
  }

  func cachedAnswer(for name: Hostname, log: Log) -> CachedAnswer {
    warnIfCacheIsOff(log)
    return answers.find(question(about: name), at: Clock.now)
  }

  /// `nil` unless all the resolvers were down in a recent lookup. `limit` is the transfer's own.
  func recentOutage(limit: Seconds?) -> FallbackState.RecentOutage? {
    let limit = min(options.timeout, limit ?? .infinity)
    return resolverHealth.outageWait(for: options.resolvers, limit: limit).map {
      FallbackState.RecentOutage(resolvers: options.resolvers.map(\.label), wait: $0)
    }
  }

  // MARK: For ChainLookup

  func link(for resolver: Resolver) -> ChainState.Link {
    switch resolver.kind {
    case .system: return .init(label: resolver.label, kind: .system)
    case .hosts: return .init(label: resolver.label, kind: .hostsFile)
    case .network(let provider):
      let proxy = provider.endpoint.scheme == .udp ? nil : access.proxy(for: provider.endpoint)
      return .init(label: resolver.label, kind: .network, proxy: proxy?.label)
    }
  }

  func makeCall(to resolver: Resolver, question: Question, log: Log) -> ResolverCall {
    let context = ExchangeContext(
      access: access, dialer: dialer, system: system, trust: trust, addressHealth: addressHealth)
    return ResolverCall(
      resolver, question: question, context: context, schedules: schedules, log: log)
  }

  func lookupEnded(for name: Hostname) { lookups[name] = nil }

  // MARK: Private

  private var directory: CacheDirectory? { try? openedDirectory.get() }

  private func warnIfCacheIsOff(_ log: Log) {
    if case .failure(let failure) = openedDirectory { log.warnOnce(failure.message) }
  }

  private func question(about name: Hostname) -> Question {
    Question(
      name: name, families: family.map { [$0] } ?? [.v4, .v6], clientSubnet: options.clientSubnet)
  }
}
