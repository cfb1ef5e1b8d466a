import Base
import Connect
import Curl
import HTTPDNS

/// Carries out one host's `FallbackState`: it reads the cache, asks the chain and system DNS, sets
/// the timer and prints the warnings. It makes no decision of its own.
///
/// A `Connector` owns one for each connection, and `--lookup` runs one for each name. A lookup that
/// is under way retains the search until it answers.
package final class AddressSearch {
  /// What the search tells its owner.
  package enum Update {
    /// New addresses to try.
    case candidates([Candidate])
    /// These addresses of system DNS need proof. The owner answers with the event `proofEnded`.
    case needsProof([IPAddress], for: Hostname, ProofState.Evidence)
    /// A handshake with one of these may start. The owner then sends the event `handshakeHeld`.
    case expired([IPAddress])
    /// That handshake is of no more use.
    case dropHandshake
    /// No source is left. This is the last update.
    case gaveUp([LookupCause])
  }

  /// One source that has been asked.
  private enum AskedSource {
    case resolvers(ChainLookup)
    case system(asked: Seconds, LookupRecord?)
    case pinnedName(AddressSearch)
  }

  /// The time in which no address was being tried, because none was left or known yet.
  package private(set) var lookupTime: Seconds = 0
  /// Why system DNS was used for a name that is routed to HTTPDNS, once it has been.
  package private(set) var reasonForSystem: String?

  private let names: NameService
  private let log: Log
  private let route: Route
  /// As system DNS is asked for it.
  private let host: Bytes
  private var state: FallbackState
  private var sources: [AskedSource] = []
  private var chain: ChainLookup?
  private var secondOpinions: [ChainLookup] = []
  /// The first addresses of each name of `--ip` that has some so far.
  private var pinned: [Hostname: [Candidate]] = [:]
  /// `nil` while an address is being tried.
  private var idleSince: Seconds?
  private var listener: ((Update) -> Void)?
  private var timer: EventLoop.Timer?

  /// - Parameter started: The time from which `lookupTime` counts.
  package init(
    for host: Bytes, route: Route, rules: FallbackState.Rules, names: NameService,
    log: Log, started: Seconds
  ) {
    if case .system(let spelled, _) = route { self.host = spelled } else { self.host = host }
    self.route = route
    self.names = names
    self.log = log
    idleSince = started
    var rules = rules
    rules.isDefaultChain = names.options.isDefaultChain
    state = FallbackState(rules)
  }

  package var offered: [IPAddress] { state.offered }

  package var wasDenied: Bool { state.wasDenied }

  /// Every question to a resolver or to system DNS so far.
  package var lookups: [LookupRecord] {
    sources.flatMap { source in
      switch source {
      case .resolvers(let lookup): lookup.records
      case .system(let asked, let record):
        [record ?? LookupRecord(resolver: "system", time: Clock.now - asked, ending: .cancelled)]
      case .pinnedName(let search): search.lookups
      }
    }
  }

  /// Addresses that are known already reach `listener` before this returns, which saves a turn of the
  /// loop for each cached URL. Its last update comes from the loop.
  package func start(_ listener: @escaping (Update) -> Void) {
    self.listener = listener
    switch route {
    case .known(let addresses, let source): handle(.routedToKnown(addresses, source))
    case .system: handle(.routedToSystem)
    case .httpdns(_, let domains):
      domains.isEmpty ? routeToHTTPDNS() : handle(.routedToSearchDomains)
    case .pinnedNames(let all, let addresses): lookUp(all, beside: addresses)
    }
  }

  package func allAttemptsFailed() {
    idleSince = idleSince ?? Clock.now
    handle(.allAttemptsFailed)
  }

  /// No update follows. A lookup that is under way goes on, for the cache.
  ///
  /// - Parameter address: The one that has connected, if one has.
  package func stop(connectedTo address: IPAddress? = nil) {
    guard listener.take() != nil else { return }
    for case .pinnedName(let search) in sources { search.stop() }
    handle(address.map { .connected($0) } ?? .stopped)
  }

  /// Reading the resolvers' health takes a file each, so it is left out if none will be asked.
  private func recentOutage(given cached: CachedAnswer) -> FallbackState.RecentOutage? {
    switch cached {
    case .addresses, .denied: nil
    case .stale, .nothing:
      state.rules.shortensWaitAfterOutage
        ? names.recentOutage(limit: state.rules.connectLimit, isVerified: state.rules.isVerified)
        : nil
    }
  }

  package func handle(_ event: FallbackState.Event) {
    let loop = names.loop
    let actions = state.handle(event, at: loop.time)
    timer = state.timer.map { loop.at($0) { [weak self] in self?.timerFired() } }
    for action in actions { perform(action) }
  }

  private func timerFired() {
    if state.isWaitingOutOutage, names.recentOutage(limit: state.rules.connectLimit) == nil {
      handle(.outageEnded)
    }
    handle(.timerFired)
  }

  private func perform(_ action: FallbackState.Action) {
    switch action {
    case .askSearchDomains: askSearchDomains()
    case .routeToHTTPDNS: routeToHTTPDNS()
    case .askChain(let purpose): askChain(for: purpose)
    case .holdHandshake(let addresses): listener?(.expired(addresses))
    case .dropHandshake: listener?(.dropHandshake)
    case .askOtherResolvers: askOtherResolvers()
    case .askSystem: askSystem()
    case .prove(let addresses, let wasDenied): prove(addresses, wasDenied: wasDenied)
    case .race(let candidates): race(candidates)
    case .prefer(let number, let labels): names.prefer(secondOpinions[number], distrusting: labels)
    case .warn(let warning): warn(warning)
    case .giveUp(let causes): names.loop.post { [self] in listener?(.gaveUp(causes)) }
    }
  }

  private func race(_ candidates: [Candidate]) {
    if let idleSince { lookupTime += Clock.now - idleSince }
    idleSince = nil
    var candidates = candidates
    if case .system(_, .hostsFile) = route {
      for index in candidates.indices { candidates[index].isInEtcHosts = true }
    }
    if case .pinnedNames(let all, _) = route {
      let named = all.flatMap { pinned[$0.name] ?? [] }
      candidates = candidates.map { given in named.first { $0.address == given.address } ?? given }
    }
    listener?(.candidates(candidates))
  }

  // MARK: The sources

  /// Each name has a search of its own, which ends at its first addresses.
  private func lookUp(_ all: [Route.PinnedName], beside addresses: [IPAddress]) {
    var rules = state.rules
    rules.waitsForAllFamilies = true
    rules.holdsHandshake = false
    // Proof is a handshake for the name that was looked up, which need not be one that its servers have.
    rules.fallsBack = rules.fallsBack && (rules.isVerified || rules.believesSystem)
    for entry in all {
      let search = AddressSearch(
        for: entry.name.bytes, route: entry.route, rules: rules, names: names, log: log,
        started: Clock.now)
      sources.append(.pinnedName(search))
      search.start { [weak self, unowned search] update in
        search.stop()
        guard let self else { return }
        switch update {
        case .candidates(let found): pinned[entry.name] = found.map { $0.pinned(by: entry.name) }
        case .needsProof, .expired, .dropHandshake:
          preconditionFailure("The rules allow no proof and no handshake")
        case .gaveUp(let causes): listener?(.gaveUp([.pinnedName(entry.name, causes)]))
        }
        guard pinned.count == all.count else { return }
        let named = all.flatMap { pinned[$0.name] ?? [] }.compactMap(\.address)
        handle(.routedToKnown((addresses + named).uniqued, .pinned))
      }
    }
  }

  private func askSearchDomains() {
    guard case .httpdns(let name, let domains) = route else { return }
    let record = beginSystemRecord()
    names.lookUp(name, under: domains, log: log) { [self] addresses in
      record(addresses.isEmpty ? .failed(.system("no search domain has the name")) : .answered)
      if !addresses.isEmpty {
        reasonForSystem = "a local search domain has the name"
        log.note("A local search domain has \(name)")
      }
      handle(.searchDomainsAnswered(addresses))
    }
  }

  private func routeToHTTPDNS() {
    guard case .httpdns(let name, _) = route else { return }
    let cached = names.cachedAnswer(for: name, isVerified: state.rules.isVerified, log: log)
    handle(.routedToHTTPDNS(cached, recentOutage(given: cached)))
  }

  private func askChain(for purpose: FallbackState.Purpose) {
    guard case .httpdns(let name, _) = route else { return }
    var awaitedUntil: Seconds = 0
    switch purpose {
    case .cacheMiss: break
    case .cachedAddressesFailed:
      log.note("No cached address of \(name) connects: looking it up again")
    case .refresh: awaitedUntil = Clock.now + (state.rules.connectLimit ?? names.options.timeout)
    }
    let lookup = names.lookup(of: name, log: log, awaitedUntil: awaitedUntil)
    chain = lookup
    sources.append(.resolvers(lookup))
    lookup.join { self.handle(.chain($0)) }
  }

  private func askOtherResolvers() {
    guard case .httpdns(let name, _) = route else { return }
    let others = names.options.resolvers.filter { chain?.hasHeard($0) != true }
    guard !others.isEmpty else { return handle(.secondOpinionsEnded([])) }
    log.note("No address of \(name) has connected: asking for a second opinion")
    secondOpinions = others.map { names.secondOpinion(on: name, from: $0, log: log) }
    sources += secondOpinions.map(AskedSource.resolvers)
    var pending = others.count
    var causes: [LookupCause] = []
    for (number, lookup) in secondOpinions.enumerated() {
      lookup.join { [self] update in
        switch update {
        case .addresses(let found, let source, _): handle(.secondOpinion(number, found, source))
        case .failed(let more): causes += more
        }
        if update.isLast { pending -= 1 }
        if update.isLast, pending == 0 { handle(.secondOpinionsEnded(causes)) }
      }
    }
  }

  private func askSystem() {
    let record = beginSystemRecord()
    names.system.lookUp(
      host, family: names.family, skipsEtcHosts: names.options.skipsEtcHosts,
      timeout: state.rules.systemLimit
    ) { [self] result in
      switch result {
      case .success(let addresses):
        record(.answered)
        handle(.systemAnswered(addresses))
      case .failure(let failure):
        record(.failed(.system(failure.message)))
        handle(.systemFailed(failure.message))
      }
    }
  }

  private func prove(_ addresses: [IPAddress], wasDenied: Bool) {
    guard case .httpdns(let name, _) = route else { return }
    let evidence = ProofState.Evidence(
      lastAnswer: names.answers.lastAddresses(of: name), wasDenied: wasDenied)
    listener?(.needsProof(addresses, for: name, evidence))
  }

  /// Adds system DNS to the sources, and returns what records its ending.
  private func beginSystemRecord() -> (LookupRecord.Ending) -> Void {
    let asked = Clock.now
    let index = sources.count
    sources.append(.system(asked: asked, nil))
    return { [self] ending in
      let record = LookupRecord(resolver: "system", time: Clock.now - asked, ending: ending)
      sources[index] = .system(asked: asked, record)
    }
  }

  // MARK: Warnings

  private func warn(_ warning: FallbackState.Warning) {
    switch warning {
    case .staleInOutage(let expiredFor, let causes): warnOfStale(expiredFor, because: causes.listed)
    case .staleAllowed(let expiredFor): warnOfStale(expiredFor, because: "--allow-expired")
    case .fallbackWithoutAddress(let causes): warnOfFallback(because: causes.listed)
    case .fallbackFromUnreachable(let addresses):
      warnOfFallback(because: "cannot connect to \(addresses.listed)")
    }
  }

  /// Those of the warnings that say that the resolvers' first answer did not serve the host.
  package var warningTopics: [String] {
    ["stale", "fallback", "second opinion"].map { "\($0) \(host)" }
  }

  private func warnOfStale(_ expiredFor: Seconds, because cause: String) {
    log.warnOnce(
      "using a stale answer for \(host), expired \(Int(expiredFor)) s ago (\(cause))",
      topic: "stale \(host)")
  }

  private func warnOfFallback(because cause: String) {
    reasonForSystem = "HTTPDNS gave no address that works (\(cause))"
    log.warnOnce("falling back to system DNS for \(host) (\(cause))", topic: "fallback \(host)")
  }
}

extension Candidate {
  fileprivate func pinned(by name: Hostname) -> Candidate {
    var candidate = self
    candidate.source = .pinned
    candidate.pinnedName = name
    return candidate
  }
}
