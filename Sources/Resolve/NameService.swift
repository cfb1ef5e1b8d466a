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
  private let network: String?
  let system: SystemLookups
  private var lookups: [Hostname: ChainLookup] = [:]
  private var secondOpinions: [Hostname: [(resolver: Resolver, lookup: ChainLookup)]] = [:]
  private var channels: [Bytes: ResolverChannel] = [:]

  /// It is opened on first use, which a request that needs no resolver never makes.
  private lazy var openedDirectory = Result { () throws(Failure) in
    try options.cacheDirectory.map { path throws(Failure) in
      try CacheDirectory(
        path, network: network ?? MachineState.network, isReadOnly: !options.writesCache)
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
  private lazy var distrusted = DistrustedResolvers(directory: directory)
  private lazy var schedules = ScheduleCache(directory: directory)
  private lazy var searchDomains = SearchDomains(
    system: system, options: options, family: family)

  /// - Parameter network: `MachineState.network`, if that is known already.
  package init(
    _ access: ResolverAccess, dialer: Dialer, system: SystemLookups, trust: ResolverTrust,
    network: String?
  ) {
    self.access = access
    self.dialer = dialer
    self.system = system
    self.trust = trust
    self.network = network
  }

  var options: DNSOptions { access.options }
  var family: IPAddress.Family? { access.family }
  var loop: EventLoop { dialer.loop }

  /// Whether a refresh under `--allow-expired` is under way, and still worth waiting for.
  package var hasPendingRefresh: Bool { lookups.values.contains { Clock.now < $0.awaitedUntil } }

  /// Asks the chain, whatever the caches hold. `listener` runs from the loop.
  package func lookUp(_ name: Hostname, log: Log, listener: @escaping (ChainUpdate) -> Void) {
    lookup(of: name, log: log).join(listener)
  }

  /// Asks system DNS for the name under the local search domains. `completion` gets no address if
  /// none has it.
  package func lookUp(
    _ name: Hostname, under domains: [Hostname], log: Log,
    completion: @escaping ([IPAddress]) -> Void
  ) {
    guard !domains.isEmpty else { return loop.post { completion([]) } }
    searchDomains.lookUp(name, under: domains, log: log, completion: completion)
  }

  /// Asks system DNS alone. `completion` runs from the loop, and gets no address on a failure.
  package func askSystem(about host: Bytes, completion: @escaping ([IPAddress]) -> Void) {
    system.lookUp(host, family: family) { completion((try? $0.get()) ?? []) }
  }

  /// Drops the answers in memory, so that the next request reads the disk or asks again.
  package func forgetAnswers() {
    answers.clearMemory()
    searchDomains.forgetAnswers()
  }

  /// Ends the lookups that are under way, without telling their listeners.
  package func abandonLookups() {
    for lookup in lookups.values { lookup.abandon() }
    for opinion in secondOpinions.values.joined() { opinion.lookup.abandon() }
    for channel in channels.values { channel.abandon() }
  }

  /// The same, and closes the TCP and TLS streams to the resolvers.
  package func close() {
    abandonLookups()
    for channel in channels.values { channel.closeStreams() }
  }

  // MARK: For AddressSearch

  /// The lookup in the chain that is under way for the name, or a new one.
  func lookup(of name: Hostname, log: Log, awaitedUntil: Seconds = 0) -> ChainLookup {
    warnIfCacheIsOff(log)
    let lookup =
      lookups[name]
      ?? ChainLookup(
        question(about: name), at: chain(for: name, log: log), caching: .atOnce, names: self,
        log: log)
    lookups[name] = lookup
    lookup.awaitedUntil = max(lookup.awaitedUntil, awaitedUntil)
    // Wakes the loop at that time, because it may then be waiting for this lookup alone.
    if awaitedUntil > 0 { lookup.wakeUp = loop.at(lookup.awaitedUntil) {} }
    return lookup
  }

  private func chain(for name: Hostname, log: Log) -> [Resolver] {
    let trusted = distrusted.removed(from: options.resolvers, for: name)
    for resolver in options.resolvers where !trusted.contains(resolver) {
      log.note("\(resolver.label) is not asked: a certificate has proved it wrong about \(name)")
    }
    return resolverHealth.order(trusted, fastestFirst: options.isDefaultChain)
  }

  /// The same for one resolver alone. Its answer is cached only by `prefer`.
  func secondOpinion(on name: Hostname, from resolver: Resolver, log: Log) -> ChainLookup {
    if let known = secondOpinions[name]?.first(where: { $0.resolver == resolver }) {
      return known.lookup
    }
    let lookup = ChainLookup(
      question(about: name), at: [resolver], caching: .ifPreferred, names: self, log: log)
    secondOpinions[name, default: []].append((resolver, lookup))
    return lookup
  }

  /// One of the second opinion's addresses has connected, so it is the name's answer for its TTL.
  ///
  /// - Parameter labels: Those of the resolvers whose address showed a wrong certificate.
  func prefer(_ opinion: ChainLookup, distrusting labels: [String]) {
    let question = opinion.question
    distrusted.remove(opinion.firstResolver, for: question.name)
    for resolver in options.resolvers
    where labels.contains(resolver.label) && resolver != opinion.firstResolver {
      // The user wrote a hosts file's lines.
      guard resolver.hostsFile == nil else { continue }
      distrusted.add(resolver, for: question.name)
      answers.forget(question, from: resolver)
    }
    guard let resolution = opinion.prefer() else { return }
    lookups[opinion.question.name]?.stopCaching()
    answers.overruleHostsFiles(
      on: opinion.question, for: resolution.timeToLive ?? AnswerCache.defaultTimeToLive)
  }

  func cachedAnswer(for name: Hostname, isVerified: Bool, log: Log) -> CachedAnswer {
    warnIfCacheIsOff(log)
    return answers.find(question(about: name), isVerified: isVerified, at: Clock.now)
  }

  /// `nil` unless all the resolvers were down in a recent lookup. `limit` is the transfer's own.
  func recentOutage(limit: Seconds?, isVerified: Bool = true) -> FallbackState.RecentOutage? {
    let limit = min(options.timeout, limit ?? .infinity)
    return resolverHealth.outageWait(for: options.resolvers, limit: limit, isVerified: isVerified)
      .map { (options.resolvers.map(\.label), $0) }
  }

  // MARK: For ChainLookup

  func link(for resolver: Resolver) -> ChainState.Link {
    switch resolver.kind {
    case .system: return .init(label: resolver.label, kind: .system)
    case .hosts: return .init(label: resolver.label, kind: .hostsFile)
    case .network(let provider):
      let proxy = provider.endpoint.scheme == .udp ? nil : access.proxy(for: provider.endpoint)
      return .init(
        label: resolver.label, kind: .network, proxy: proxy?.description,
        shortWait: resolverHealth.outageWait(for: [resolver], limit: options.timeout))
    }
  }

  func lookupEnded(_ lookup: ChainLookup) {
    let name = lookup.question.name
    if lookups[name] === lookup { lookups[name] = nil }
    secondOpinions[name]?.removeAll { $0.lookup === lookup }
    if secondOpinions[name]?.isEmpty == true { secondOpinions[name] = nil }
  }

  private var directory: CacheDirectory? { try? openedDirectory.get() }

  func channel(to resolver: Resolver, provider: any Provider) -> ResolverChannel {
    // The same URL is trusted by other rules as `--doh-url`, so it gets connections of its own.
    let key = resolver.identity + (resolver.isDoHURL ? "\0doh-url" : "")
    if let known = channels[key] { return known }
    let context = ExchangeContext(
      access: access, dialer: dialer, system: system, trust: trust, addressHealth: addressHealth)
    let channel = ResolverChannel(
      resolver, provider: provider, context: context, schedules: schedules, health: resolverHealth)
    channels[key] = channel
    return channel
  }

  private func warnIfCacheIsOff(_ log: Log) {
    if case .failure(let failure) = openedDirectory { log.warnOnce(failure.message) }
  }

  private func question(about name: Hostname) -> Question {
    Question(
      name: name, families: family.map { [$0] } ?? [.v4, .v6], clientSubnet: options.clientSubnet)
  }
}
