import Base

/// Decides where the next addresses for one connection come from: a local search domain, the cache,
/// the chain of resolvers, a stale answer, a second opinion, or system DNS.
///
/// Its rules, for a name that is routed to HTTPDNS:
/// - An address under a local search domain comes first, and is final unless it fails verification.
/// - Fresh cached addresses are next. If they all fail or stall, the chain is asked once.
/// - A stale answer is used for verified HTTPS only: when the chain gave no address and no resolver
///   denied or blocked the name, or at once under `--allow-expired`.
/// - While the chain is asked, a handshake with a stale address is made and held. That changes none of the
///   other decisions. It is dropped once the chain has ended without that address, or has taken too long.
/// - A second opinion is asked for verified HTTPS only, once: when the addresses of the chain have
///   all failed, or none has connected after `secondOpinionDelay`.
/// - If one of its addresses connects, the resolvers that gave one with a wrong certificate are distrusted.
/// - System DNS is the fallback. It is asked once, when the chain and the second opinions have ended
///   without an address or their addresses have all failed or stalled. That needs `Rules.fallsBack`
///   and `permitsFallback`.
/// - An unverified request goes to an address of the fallback only once that has proof.
///
/// These rules cover the fallback only. `SystemLookups` lists the other uses of system DNS, such as
/// a `system` resolver in the chain, which `Rules.fallsBack` does not turn off.
///
/// It does no I/O and reads no clock. The `AddressSearch` that owns it, for a transfer and for
/// `--lookup` alike, passes it each `Event` with the time, carries out the `Action`s that it returns, and
/// sends `timerFired` at the time in `timer`. A further source is asked by the running clock, and one
/// is given up by the listening clock. Its parts can be under way
/// together, so each has a state of its own: `Race`, `Chain`, `Others`, `System` and `HeldHandshake`.
package struct FallbackState {
  private enum Race {
    /// No address is being tried. Leads to `connecting` or `finished`.
    case idle
    /// Leads to `idle` if all the addresses fail, or to `finished`.
    case connecting
    case finished
  }

  private enum Chain {
    /// A search domain had the name. Leads to any other state if that address fails verification.
    case deferred
    /// The cache had addresses. Leads to `waiting` if they fail or stall, or to `exhausted` if the
    /// second opinion asks every resolver first.
    case skipped
    /// Leads to `overdue` or `exhausted`.
    case waiting
    /// The short wait after an outage is over, and a late answer is still used. Leads to
    /// `exhausted`.
    case overdue
    /// It has given all it will, or the route does not use it.
    case exhausted
  }

  /// The resolvers that can give a second opinion.
  private enum Others: Equatable {
    /// No resolver's address has been offered, or the rules allow no second opinion.
    case unneeded
    /// They are asked at this time at the latest. Leads to `waiting`.
    case available(due: Seconds)
    /// Leads to `exhausted`.
    case waiting
    case exhausted
  }

  private enum System: Equatable {
    /// A fallback may still be made. Leads to `waitingAsFallback`.
    case available
    /// Leads to `proving` or `exhausted`. If no address had been offered, the warning is given only
    /// once system DNS has one, because otherwise the error names it.
    case waitingAsFallback(hasWarned: Bool)
    /// It has given these addresses, and they need proof. Leads to `exhausted` or `unproven`.
    case proving([IPAddress])
    /// None of its addresses has proof.
    case unproven
    /// The route is system DNS. Leads to `exhausted`.
    case waitingAsRoute
    /// It has answered.
    case exhausted
    /// The route or the rules allow no fallback.
    case forbidden

    var isWaiting: Bool {
      switch self {
      case .waitingAsFallback, .proving, .waitingAsRoute: true
      case .available, .unproven, .exhausted, .forbidden: false
      }
    }
  }

  /// How long the first addresses may take to connect before the other resolvers are asked.
  package static let secondOpinionDelay: Seconds = 1
  /// The same, for addresses that failed lately. It matters where the second opinion that worked
  /// then is not cached: that of a hosts file or the `system` resolver, or one with a short TTL.
  package static let secondOpinionDelayAfterFailure: Seconds = 0.1
  /// How long a second opinion's addresses may take, when the first ones have already failed and no
  /// fallback can follow. Otherwise a silent one would hold back an error that is known.
  package static let secondOpinionLimit: Seconds = 5
  /// How long the addresses on offer may take to connect before the next source is asked as well.
  package static let stallTimeout: Seconds = 2

  /// Every address that has been given to the race.
  package private(set) var offered: [IPAddress] = []
  /// When to send `timerFired`, if at all.
  package private(set) var timer: LoopTime?

  package let rules: Rules
  private var race = Race.idle
  private var chain = Chain.exhausted
  private var others = Others.unneeded
  private var system = System.forbidden
  private var handshake = HeldHandshake.none
  /// The end of the short wait for resolvers that were down.
  private var outage: (due: Seconds, resolvers: [String])?
  /// When to declare the addresses on offer stalled.
  private var stallDue: Seconds?
  /// The end of `secondOpinionLimit`.
  private var giveUpDue: Seconds?
  /// The stall timer has fired since the last new address.
  private var isStalled = false
  /// A server or a proxy was reached, and refused the connection in a way that the user must see.
  private var wasRefused = false
  /// An address accepted TCP and closed it in the handshake, as a proxy does that routes by name.
  private var wasCut = false
  /// The resolvers that gave an address with a wrong certificate.
  private var misled: [String] = []
  private var wrongAddresses: [IPAddress] = []
  /// Those of the second opinions, also if they had been offered before. Two resolvers can tell one lie.
  private var opinionCandidates: [Candidate] = []
  /// A resolver's address has been offered, whether new, cached or stale.
  private var hasResolverAddress = false
  /// Only ever set for verified HTTPS.
  private var stale: (resolution: Resolution, expiredFor: Seconds)?
  /// Which second opinion each of its addresses came from.
  private var opinions: [IPAddress: Int] = [:]
  private var causes: [LookupCause] = []

  package init(_ rules: Rules) { self.rules = rules }

  private var nextDue: LoopTime? {
    guard race != .finished else { return nil }
    var timer = LoopTime(
      running: stallDue ?? .infinity,
      listening: min(outage?.due ?? .infinity, giveUpDue ?? .infinity))
    if case .available(let due) = others { timer.running = min(timer.running, due) }
    timer.running = min(timer.running, handshake.due ?? .infinity)
    return timer == LoopTime() ? nil : timer
  }

  /// Whether a resolver has said that the name has no address at all.
  package var wasDenied: Bool { causes.denyName(askedFor: rules.family) }

  /// Whether the timer ends the short wait of a `RecentOutage`.
  package var isWaitingOutOutage: Bool { outage != nil }

  package mutating func handle(_ event: Event, at now: LoopTime) -> [Action] {
    guard race != .finished else { return [] }
    defer { timer = nextDue }
    let actions = decide(on: event, at: now)
    // The race closes the handshake itself when it ends.
    guard race != .finished,
      let step = handshake.advance(
        offered: offered, hasChainEnded: chain == .exhausted, at: now.running)
    else { return actions }
    return [step] + actions
  }

  private mutating func decide(on event: Event, at now: LoopTime) -> [Action] {
    switch event {
    case .routedToKnown(let addresses, let source):
      return start(withKnown: addresses, source, at: now)
    case .routedToSystem:
      system = .waitingAsRoute
      return [.askSystem]
    case .routedToSearchDomains:
      chain = .deferred
      return [.askSearchDomains]
    case .routedToHTTPDNS(let cached, let outage): return start(with: cached, outage, at: now)
    case .searchDomainsAnswered(let addresses):
      return [offer(Resolution(fromSystem: addresses), as: .system, at: now) ?? .routeToHTTPDNS]
    case .chain(let update): return receive(update, at: now)
    case .handshakeHeld(let address):
      handshake = HeldHandshake(holding: address, isRepeatable: rules.isRepeatable, at: now.running)
    case .outageEnded: outage = nil
    case .secondOpinion(let number, let resolution, let source):
      return receive(opinion: number, resolution, source, at: now)
    case .secondOpinionsEnded(let more):
      others = .exhausted
      causes += more
      return tryNextSource(at: now)
    case .addressesFailedLately:
      guard case .available(let due) = others else { break }
      others = .available(due: min(due, now.running + Self.secondOpinionDelayAfterFailure))
    case .systemAnswered(let addresses): return receive(fromSystem: addresses, at: now)
    case .systemFailed(let message):
      system = .exhausted
      causes.append(.system(message))
      return tryNextSource(at: now)
    case .proofEnded(let proven): return receive(proven: proven, at: now)
    case .handshakeFailed, .proxyRefused: wasRefused = true
    case .handshakeCut: wasCut = true
    case .wrongCertificate(let candidate):
      wasRefused = true
      if let address = candidate.address { wrongAddresses.append(address) }
      // A stale address may have been right in its time.
      if candidate.source != .stale, let resolver = candidate.resolver { misled.append(resolver) }
    case .allAttemptsFailed:
      race = .idle
      return tryNextSource(at: now)
    case .timerFired: return fireTimer(at: now)
    case .connected(let address):
      race = .finished
      guard let opinion = opinions[address] else { break }
      let echoes = opinionCandidates.filter { $0.address.map(wrongAddresses.contains) == true }
      let labels = (misled + echoes.compactMap(\.resolver)).uniqued
      return [.prefer(opinion, distrusting: labels)]
    case .stopped: race = .finished
    }
    return []
  }

  // MARK: Rules

  /// Whether the addresses of system DNS may be used for a name that was routed to HTTPDNS.
  ///
  /// They may not if a resolver that the user chose has blocked the name. Otherwise, if no address
  /// has been offered to the race, they may, with proof over plain HTTP too. Cached and stale
  /// addresses count as offered, and those of an unusable family do not. Once one has been offered,
  /// they may only for verified HTTPS, because over plain HTTP nothing would detect a hijacker's
  /// address. And they may only while no server has refused the handshake or shown a bad certificate, and
  /// no proxy has refused an address.
  private var permitsFallback: Bool {
    guard rules.isDefaultChain || !causes.includeBlock else { return false }
    return offered.isEmpty || (rules.isVerified && !wasRefused)
  }

  /// Under a short time limit the delay shrinks, so that a second opinion can still connect.
  private var secondOpinionDelay: Seconds {
    min(Self.secondOpinionDelay, (rules.connectLimit ?? .infinity) / 2)
  }

  /// Does nothing while addresses are connecting and have not stalled. Otherwise it asks the next
  /// source, or gives up if none is left and nothing is under way.
  private mutating func tryNextSource(at now: LoopTime) -> [Action] {
    guard race == .idle || isStalled else { return [] }
    switch chain {
    case .deferred where rules.isVerified && (wasRefused || wasCut): return [.routeToHTTPDNS]
    case .skipped:
      chain = .waiting
      // `isStalled` is not reset. If the chain gives the same stalled addresses, the fallback then
      // starts at once.
      stallDue = now.running + Self.stallTimeout
      return [.askChain(.cachedAddressesFailed)]
    case .waiting where !isStalled: return []
    case .deferred, .waiting, .overdue, .exhausted: break
    }
    if case .available = others { return askOthers() }
    guard others != .waiting else { return [] }
    if system == .available, permitsFallback {
      system = .waitingAsFallback(hasWarned: !offered.isEmpty)
      return (offered.isEmpty ? [] : [.warn(.fallbackFromUnreachable(offered))]) + [.askSystem]
    }
    // If an address has failed or lacks proof, a late answer may be the only honest one, so it is
    // awaited.
    let hasDoubt = !offered.isEmpty || system == .unproven
    let awaitsChain = chain == .waiting || (chain == .overdue && hasDoubt)
    guard race == .idle, !awaitsChain, !system.isWaiting else { return [] }
    race = .finished
    return [.giveUp(causes)]
  }

  // MARK: Events

  private mutating func start(
    withKnown addresses: [IPAddress], _ source: AddressSource, at now: LoopTime
  ) -> [Action] {
    // libcurl itself reports an address in the URL that is of the wrong family.
    if addresses.isEmpty || (source == .literal && addresses.count == 1) {
      return [enter([Candidate(address: addresses.first, source: source)])]
    }
    if let race = offer(addresses.map { Candidate(address: $0, source: source) }, at: now) {
      return [race]
    }
    causes = [.wrongFamily(addresses)]
    return tryNextSource(at: now)
  }

  private mutating func start(with cached: CachedAnswer, _ recent: RecentOutage?, at now: LoopTime)
    -> [Action]
  {
    system = rules.fallsBack ? .available : .forbidden
    chain = .exhausted
    switch cached {
    case .addresses(let resolution, let source):
      if source == .cache { chain = .skipped }
      if let race = offer(fromResolver: resolution, as: source, at: now) { return [race] }
      return tryNextSource(at: now)
    case .denied(let cachedCauses):
      causes = cachedCauses
      return tryNextSource(at: now)
    case .stale(let resolution, let expiredFor) where rules.isVerified:
      stale = (resolution, expiredFor)
    case .stale, .nothing: break
    }
    chain = .waiting
    if rules.allowsExpired, let stale {
      guard let race = offer(fromResolver: stale.resolution, as: .stale, at: now) else {
        return [.askChain(.refresh)]
      }
      return [.askChain(.refresh), .warn(.staleAllowed(expiredFor: stale.expiredFor)), race]
    }
    // Without another source, the chain gets its whole timeout.
    if let recent, stale != nil || system == .available {
      outage = (now.listening + recent.wait, recent.resolvers)
    }
    if rules.holdsHandshake, let addresses = stale?.resolution.addresses {
      handshake = HeldHandshake(planning: addresses.filter(isOfUsableFamily), at: now.running)
    }
    return [.askChain(.cacheMiss)]
  }

  private mutating func receive(_ update: ChainUpdate, at now: LoopTime) -> [Action] {
    guard chain == .waiting || chain == .overdue, update.isLast || !rules.waitsForAllFamilies else {
      return []
    }
    chain = update.isLast ? .exhausted : .waiting
    outage = nil
    switch update {
    case .addresses(let resolution, let source, _):
      if let race = offer(fromResolver: resolution, as: source, at: now) { return [race] }
      return tryNextSource(at: now)
    case .failed(let chainCauses):
      causes.removeAll { if case .stillDown = $0 { true } else { false } }
      causes = chainCauses + causes
      return useStaleOrNextSource(at: now)
    }
  }

  private mutating func receive(
    opinion number: Int, _ resolution: Resolution, _ source: AddressSource, at now: LoopTime
  ) -> [Action] {
    var candidates = resolution.candidates(as: source)
    for index in candidates.indices { candidates[index].isSecondOpinion = true }
    opinionCandidates += candidates
    let known = offered.count
    let isLastHope = race == .idle && !(system == .available && permitsFallback)
    guard let race = offer(candidates, at: now) else { return [] }
    if isLastHope || giveUpDue != nil { giveUpDue = now.listening + Self.secondOpinionLimit }
    for address in offered[known...] { opinions[address] = number }
    return [race]
  }

  private mutating func receive(fromSystem addresses: [IPAddress], at now: LoopTime) -> [Action] {
    let asked = system
    system = .exhausted
    switch asked {
    case .waitingAsRoute:
      if let race = offer(Resolution(fromSystem: addresses), as: .system, at: now) { return [race] }
    // The rule is applied again, because the race and the chain went on while system DNS was being
    // asked.
    case .waitingAsFallback(let hasWarned) where permitsFallback:
      guard !rules.isVerified, !rules.believesSystem else {
        return fallBack(to: addresses, hasWarned: hasWarned, at: now)
      }
      system = .proving(addresses)
      return [.prove(addresses, wasDenied: wasDenied)]
    case .waitingAsFallback, .available, .proving, .unproven, .exhausted, .forbidden: break
    }
    return tryNextSource(at: now)
  }

  private mutating func receive(proven: [IPAddress], at now: LoopTime) -> [Action] {
    guard case .proving(let addresses) = system else { return [] }
    system = .exhausted
    // A late answer of the chain may have come meanwhile.
    guard permitsFallback else { return tryNextSource(at: now) }
    guard proven.isEmpty else { return fallBack(to: proven, hasWarned: false, at: now) }
    system = .unproven
    causes.append(.unproven(addresses))
    return tryNextSource(at: now)
  }

  /// Handles one timer that is due. If another is due too, `timer` still says so.
  private mutating func fireTimer(at now: LoopTime) -> [Action] {
    if let (due, resolvers) = outage, due <= now.listening {
      outage = nil
      chain = .overdue
      causes = [.stillDown(resolvers: resolvers)]
      return useStaleOrNextSource(at: now)
    }
    if case .available(let due) = others, due <= now.running { return askOthers() }
    if let due = giveUpDue, due <= now.listening {
      giveUpDue = nil
      guard others != .waiting, chain != .waiting, !system.isWaiting else { return [] }
      race = .finished
      return [.giveUp(causes)]
    }
    guard let due = stallDue, due <= now.running else { return [] }
    stallDue = nil
    isStalled = true
    return tryNextSource(at: now)
  }

  // MARK: Steps

  private mutating func fallBack(to addresses: [IPAddress], hasWarned: Bool, at now: LoopTime)
    -> [Action]
  {
    let warning: Warning =
      offered.isEmpty ? .fallbackWithoutAddress(causes) : .fallbackFromUnreachable(offered)
    let warnings: [Action] = hasWarned ? [] : [.warn(warning)]
    let race = offer(Resolution(fromSystem: addresses), as: .fallback, at: now)
    return warnings + (race.map { [$0] } ?? tryNextSource(at: now))
  }

  private mutating func useStaleOrNextSource(at now: LoopTime) -> [Action] {
    guard let stale, !hasResolverAddress, !causes.includeDenial, !causes.includeBlock,
      let race = offer(fromResolver: stale.resolution, as: .stale, at: now)
    else { return tryNextSource(at: now) }
    return [.warn(.staleInOutage(expiredFor: stale.expiredFor, causes)), race]
  }

  private mutating func askOthers() -> [Action] {
    others = .waiting
    // No resolver has been heard in this search, so all are asked, and the chain has nothing to add.
    if chain == .skipped { chain = .exhausted }
    return [.askOtherResolvers]
  }

  /// Offers the addresses of the chain or its cache, which a second opinion may then replace.
  private mutating func offer(
    fromResolver resolution: Resolution, as source: AddressSource, at now: LoopTime
  ) -> Action? {
    guard let race = offer(resolution, as: source, at: now) else { return nil }
    hasResolverAddress = true
    let isFinal = resolution.isFromHostsFile && !rules.fallsBack
    // While the chain is overdue, every resolver is being asked already.
    if others == .unneeded, rules.isVerified, !isFinal, chain != .overdue {
      others = .available(due: now.running + secondOpinionDelay)
    }
    return race
  }

  private mutating func offer(_ resolution: Resolution, as source: AddressSource, at now: LoopTime)
    -> Action?
  {
    offer(resolution.candidates(as: source), at: now)
  }

  /// Races those that are new and of a usable family; `nil` if there are none.
  private mutating func offer(_ candidates: [Candidate], at now: LoopTime) -> Action? {
    let new = candidates.filter { candidate in
      guard let address = candidate.address, !offered.contains(address) else { return false }
      return isOfUsableFamily(address)
    }
    guard !new.isEmpty else { return nil }
    isStalled = false
    stallDue = chain == .skipped || system == .available ? now.running + Self.stallTimeout : nil
    return enter(new)
  }

  private func isOfUsableFamily(_ address: IPAddress) -> Bool {
    rules.family == nil || rules.family == address.family
  }

  private mutating func enter(_ candidates: [Candidate]) -> Action {
    race = .connecting
    offered += candidates.compactMap(\.address)
    return .race(candidates)
  }
}

extension Resolution {
  fileprivate init(fromSystem addresses: [IPAddress]) {
    self.init(addresses: addresses, resolver: "system", timeToLive: nil)
  }

  fileprivate func candidates(as source: AddressSource) -> [Candidate] {
    addresses.map { address in
      var candidate = Candidate(
        address: address, source: source, resolver: resolver, timeToLive: timeToLive)
      candidate.aliases = aliases
      candidate.lacksClientSubnet = lacksClientSubnet
      return candidate
    }
  }
}
