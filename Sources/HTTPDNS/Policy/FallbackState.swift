import Base

/// Decides where the next addresses for one connection come from: the cache, the chain of
/// resolvers, a stale answer, or system DNS.
///
/// Its rules, for a name that is routed to HTTPDNS:
/// - Fresh cached addresses are used first. If they all fail or stall, the chain is asked once.
/// - A stale answer is used for verified HTTPS only: when the chain has an outage and gave no
///   address, or at once under `--allow-expired`.
/// - System DNS is the fallback. It is asked once, when the chain has ended without an address or
///   the offered addresses have all failed or stalled. That needs `Rules.fallsBack` and
///   `permitsFallback`.
///
/// These rules cover the fallback only. `SystemLookups` lists the other uses of system DNS, such as
/// a `system` resolver in the chain, which `Rules.fallsBack` does not turn off.
///
/// It does no I/O and reads no clock. The `AddressSearch` that owns it, for a transfer and for
/// `--lookup` alike, passes it each `Event` with the time, carries out the `Action`s that it
/// returns, and sends `timerFired` at the time in `timer`. The race, the chain and system DNS can
/// be under way together, so each has a state of its own: `Race`, `Chain` and `System`.
package struct FallbackState {
  /// What the request permits.
  package struct Rules {
    /// HTTPS with certificate verification on, so that a wrong address fails the handshake.
    package var isVerified: Bool
    /// False under `--no-fallback`, and under `--doh-url` unless `--fallback` is given.
    package var fallsBack: Bool
    /// `--allow-expired`.
    package var allowsExpired: Bool
    /// The only family that can be used, if there is just one.
    package var family: IPAddress.Family?
    /// Whether to wait for the answers of both families, as `--lookup` does.
    package var waitsForAllFamilies = false

    package init(
      isVerified: Bool, fallsBack: Bool, allowsExpired: Bool = false,
      family: IPAddress.Family? = nil
    ) {
      self.isVerified = isVerified
      self.fallsBack = fallsBack
      self.allowsExpired = allowsExpired
      self.family = family
    }
  }

  /// All the resolvers were down in a recent lookup, so they get only a short wait in this one.
  package struct RecentOutage {
    let resolvers: [String]
    let wait: Seconds

    package init(resolvers: [String], wait: Seconds) {
      self.resolvers = resolvers
      self.wait = wait
    }
  }

  /// The first event is one of the three `routed` cases, which match those of `Route`.
  package enum Event {
    case routedToKnown([IPAddress], AddressSource)
    case routedToSystem
    case routedToHTTPDNS(CachedAnswer, RecentOutage?)
    case chain(ChainUpdate)
    case systemAnswered([IPAddress])
    case systemFailed(String)
    /// One address was reached, and its certificate or its TLS handshake failed.
    case handshakeFailed
    /// Every address offered so far has failed, and nothing was sent.
    case allAttemptsFailed
    case timerFired
    /// An address has connected, or the connection is no longer wanted.
    case stopped
  }

  package enum Action: Equatable {
    case askChain(Purpose)
    case askSystem
    /// Add these addresses to the race. None of them was offered before.
    case race([Candidate])
    case warn(Warning)
    /// No source is left. The causes are those of the sources that gave no address.
    case giveUp([LookupCause])
  }

  /// Why the chain is asked.
  package enum Purpose {
    case cacheMiss
    case cachedAddressesFailed
    /// A stale answer is in use under `--allow-expired`, and the new one is for the next run.
    case refresh
  }

  package enum Warning: Equatable {
    case staleInOutage(expiredFor: Seconds, [LookupCause])
    case staleAllowed(expiredFor: Seconds)
    case fallbackWithoutAddress([LookupCause])
    case fallbackFromUnreachable([IPAddress])
  }

  private enum Race: Equatable {
    /// No address is being tried. Leads to `connecting` or `finished`.
    case idle(since: Seconds)
    /// Leads to `idle` if all the addresses fail, or to `finished`.
    case connecting
    case finished
  }

  private enum Chain {
    /// The cache had addresses. Leads to `waiting` if they fail or stall.
    case skipped
    /// Leads to `exhausted`.
    case waiting
    /// It has given all it will, or the route does not use it.
    case exhausted
  }

  private enum System: Equatable {
    /// A fallback may still be made. Leads to `waitingAsFallback`.
    case available
    /// Leads to `exhausted`. If no address had been offered, the warning is given only once system
    /// DNS has one, because otherwise the error names it.
    case waitingAsFallback(hasWarned: Bool)
    /// The route is system DNS. Leads to `exhausted`.
    case waitingAsRoute
    /// It has answered.
    case exhausted
    /// The route or the rules allow no fallback.
    case forbidden

    var isWaiting: Bool {
      switch self {
      case .waitingAsFallback, .waitingAsRoute: true
      case .available, .exhausted, .forbidden: false
      }
    }
  }

  private enum Timer {
    /// Ends the short wait for resolvers that were down.
    case outage(due: Seconds, resolvers: [String])
    /// Declares the addresses on offer stalled.
    case stall(due: Seconds)
  }

  /// How long the addresses on offer may take to connect before the next source is asked as well.
  package static let stallTimeout: Seconds = 2

  /// Every address that has been given to the race.
  package private(set) var offered: [IPAddress] = []
  /// The time in which no address was being tried, because none was left or known yet.
  package private(set) var lookupTime: Seconds = 0

  private let rules: Rules
  private var race: Race
  private var chain = Chain.exhausted
  private var system = System.forbidden
  private var pendingTimer: Timer?
  /// The stall timer has fired since the last new address.
  private var isStalled = false
  private var hasFailedHandshake = false
  /// Only ever set for verified HTTPS.
  private var stale: (resolution: Resolution, expiredFor: Seconds)?
  private var causes: [LookupCause] = []

  package init(_ rules: Rules, at now: Seconds) {
    self.rules = rules
    race = .idle(since: now)
  }

  /// When to send `timerFired`, if at all.
  package var timer: Seconds? {
    switch pendingTimer {
    case .outage(let due, _), .stall(let due): due
    case nil: nil
    }
  }

  package mutating func handle(_ event: Event, at now: Seconds) -> [Action] {
    guard race != .finished else { return [] }
    switch event {
    case .routedToKnown(let addresses, let source):
      return start(withKnown: addresses, source, at: now)
    case .routedToSystem:
      system = .waitingAsRoute
      return [.askSystem]
    case .routedToHTTPDNS(let cached, let outage): return start(with: cached, outage, at: now)
    case .chain(let update): return receive(update, at: now)
    case .systemAnswered(let addresses): return receive(fromSystem: addresses, at: now)
    case .systemFailed(let message):
      system = .exhausted
      causes.append(.system(message))
      return tryNextSource(at: now)
    case .handshakeFailed:
      hasFailedHandshake = true
      return []
    case .allAttemptsFailed:
      if race == .connecting { race = .idle(since: now) }
      return tryNextSource(at: now)
    case .timerFired: return fireTimer(at: now)
    case .stopped:
      finish()
      return []
    }
  }

  // MARK: Rules

  /// Whether the addresses of system DNS may be used for a name that was routed to HTTPDNS.
  ///
  /// If no address has been offered to the race, they may, over plain HTTP too. Cached and stale
  /// addresses count as offered, and those of an unusable family do not. Otherwise they may only
  /// for verified HTTPS, because over plain HTTP nothing would detect a hijacker's address. And
  /// they may only while no address has failed in TLS, because a server was then reached, and the
  /// user must see that error.
  private var permitsFallback: Bool {
    offered.isEmpty || (rules.isVerified && !hasFailedHandshake)
  }

  /// Asks the next source, or gives up if none is left and nothing is under way.
  private mutating func tryNextSource(at now: Seconds) -> [Action] {
    if chain == .skipped {
      chain = .waiting
      // `isStalled` is not reset. If the chain gives the same stalled addresses, the fallback then
      // starts at once.
      pendingTimer = .stall(due: now + Self.stallTimeout)
      return [.askChain(.cachedAddressesFailed)]
    }
    guard chain == .exhausted || isStalled else { return [] }
    if system == .available, permitsFallback {
      system = .waitingAsFallback(hasWarned: !offered.isEmpty)
      return (offered.isEmpty ? [] : [.warn(.fallbackFromUnreachable(offered))]) + [.askSystem]
    }
    guard race != .connecting, chain == .exhausted, !system.isWaiting else { return [] }
    finish()
    return [.giveUp(causes)]
  }

  // MARK: Events

  private mutating func start(
    withKnown addresses: [IPAddress], _ source: AddressSource, at now: Seconds
  )
    -> [Action]
  {
    // libcurl itself reports an address in the URL that is of the wrong family.
    if addresses.isEmpty || (source == .literal && addresses.count == 1) {
      return [enter([Candidate(address: addresses.first, source: source)], at: now)]
    }
    if let race = offer(addresses.map { Candidate(address: $0, source: source) }, at: now) {
      return [race]
    }
    causes = [.wrongFamily(addresses)]
    return tryNextSource(at: now)
  }

  private mutating func start(with cached: CachedAnswer, _ outage: RecentOutage?, at now: Seconds)
    -> [Action]
  {
    system = rules.fallsBack ? .available : .forbidden
    switch cached {
    case .addresses(let resolution, let source):
      if source == .cache { chain = .skipped }
      if let race = offer(resolution, as: source, at: now) { return [race] }
      return tryNextSource(at: now)
    case .denied(let resolver, let outcome):
      causes = [.noAddress(resolver: resolver, outcome, isCached: true)]
      return tryNextSource(at: now)
    case .stale(let resolution, let expiredFor) where rules.isVerified:
      stale = (resolution, expiredFor)
    case .stale, .nothing: break
    }
    chain = .waiting
    if rules.allowsExpired, let stale {
      guard let race = offer(stale.resolution, as: .stale, at: now) else {
        return [.askChain(.refresh)]
      }
      return [.askChain(.refresh), .warn(.staleAllowed(expiredFor: stale.expiredFor)), race]
    }
    // Without another source, the chain gets its whole timeout.
    if let outage, stale != nil || system == .available {
      pendingTimer = .outage(due: now + outage.wait, resolvers: outage.resolvers)
    }
    return [.askChain(.cacheMiss)]
  }

  private mutating func receive(_ update: ChainUpdate, at now: Seconds) -> [Action] {
    guard chain == .waiting, update.isLast || !rules.waitsForAllFamilies else { return [] }
    if update.isLast { chain = .exhausted }
    if case .outage = pendingTimer { pendingTimer = nil }
    switch update {
    case .addresses(let resolution, let source, _):
      if let race = offer(resolution, as: source, at: now) { return [race] }
    case .failed(let causes, let isOutage):
      self.causes = causes
      if isOutage, offered.isEmpty, let stale,
        let race = offer(stale.resolution, as: .stale, at: now)
      {
        return [.warn(.staleInOutage(expiredFor: stale.expiredFor, causes)), race]
      }
    }
    return race != .connecting || isStalled ? tryNextSource(at: now) : []
  }

  private mutating func receive(fromSystem addresses: [IPAddress], at now: Seconds) -> [Action] {
    let asked = system
    system = .exhausted
    let resolution = Resolution(addresses: addresses, resolver: "system", timeToLive: nil)
    var warnings: [Action] = []
    switch asked {
    case .waitingAsRoute:
      if let race = offer(resolution, as: .system, at: now) { return [race] }
    // The rule is applied again, because the race went on while system DNS was being asked.
    case .waitingAsFallback(let hasWarned) where permitsFallback:
      let warning: Warning =
        offered.isEmpty ? .fallbackWithoutAddress(causes) : .fallbackFromUnreachable(offered)
      if !hasWarned { warnings = [.warn(warning)] }
      if let race = offer(resolution, as: .fallback, at: now) { return warnings + [race] }
    case .waitingAsFallback, .available, .exhausted, .forbidden: break
    }
    return warnings + tryNextSource(at: now)
  }

  private mutating func fireTimer(at now: Seconds) -> [Action] {
    guard let fired = pendingTimer else { return [] }
    pendingTimer = nil
    switch fired {
    case .outage(_, let resolvers):
      return receive(.failed([.stillDown(resolvers: resolvers)], isOutage: true), at: now)
    case .stall:
      isStalled = true
      return tryNextSource(at: now)
    }
  }

  // MARK: Steps

  private mutating func offer(_ resolution: Resolution, as source: AddressSource, at now: Seconds)
    -> Action?
  {
    let candidates = resolution.addresses.map {
      Candidate(
        address: $0, source: source, resolver: resolution.resolver,
        timeToLive: resolution.timeToLive)
    }
    return offer(candidates, at: now)
  }

  /// Races those that are new and of a usable family; `nil` if there are none.
  private mutating func offer(_ candidates: [Candidate], at now: Seconds) -> Action? {
    let new = candidates.filter { candidate in
      guard let address = candidate.address, !offered.contains(address) else { return false }
      return rules.family == nil || rules.family == address.family
    }
    guard !new.isEmpty else { return nil }
    isStalled = false
    let hasNextSource = chain == .skipped || system == .available
    pendingTimer = hasNextSource ? .stall(due: now + Self.stallTimeout) : nil
    return enter(new, at: now)
  }

  private mutating func enter(_ candidates: [Candidate], at now: Seconds) -> Action {
    if case .idle(let since) = race { lookupTime += now - since }
    race = .connecting
    offered += candidates.compactMap(\.address)
    return .race(candidates)
  }

  private mutating func finish() {
    race = .finished
    pendingTimer = nil
  }
}
