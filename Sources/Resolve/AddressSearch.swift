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
    /// No source is left. This is the last update.
    case gaveUp([LookupCause])
  }

  /// The time limits of the search's owner.
  package struct Limits {
    /// The time that a transfer has for connecting, if it has a limit.
    package var connect: Seconds?
    /// After this long, a call to system DNS counts as failed.
    package var system: Seconds?
    /// Whether resolvers that were all down in a recent lookup get only a short wait.
    package var shortensWaitAfterOutage: Bool

    package init(connect: Seconds? = nil, system: Seconds? = nil, shortensWaitAfterOutage: Bool) {
      self.connect = connect
      self.system = system
      self.shortensWaitAfterOutage = shortensWaitAfterOutage
    }
  }

  private let names: NameService
  private let log: Log
  private let route: Route
  /// As system DNS is asked for it.
  private let host: Bytes
  private let limits: Limits
  private var state: FallbackState
  private var listener: ((Update) -> Void)?
  private var timer: EventLoop.Token?

  /// - Parameter started: The time from which `lookupTime` counts.
  package init(
    for host: Bytes, route: Route, rules: FallbackState.Rules, limits: Limits, names: NameService,
    log: Log, started: Seconds
  ) {
    if case .system(let spelled, _) = route { self.host = spelled } else { self.host = host }
    self.route = route
    self.limits = limits
    self.names = names
    self.log = log
    state = FallbackState(rules, at: started)
  }

  package var offered: [IPAddress] { state.offered }
  package var lookupTime: Seconds { state.lookupTime }

  /// `listener` may run before this returns.
  package func start(_ listener: @escaping (Update) -> Void) {
    self.listener = listener
    switch route {
    case .known(let addresses, let source): handle(.routedToKnown(addresses, source))
    case .system: handle(.routedToSystem)
    case .httpdns(let name):
      let cached = names.cachedAnswer(for: name, log: log)
      handle(.routedToHTTPDNS(cached, recentOutage(given: cached)))
    }
  }

  package func handshakeFailed() { handle(.handshakeFailed) }

  package func allAttemptsFailed() { handle(.allAttemptsFailed) }

  /// No update follows. A lookup that is under way goes on, for the cache.
  package func stop() {
    listener = nil
    handle(.stopped)
  }

  /// Reading the resolvers' health takes a file each, so it is left out if none will be asked.
  private func recentOutage(given cached: CachedAnswer) -> FallbackState.RecentOutage? {
    switch cached {
    case .addresses, .denied: nil
    case .stale, .nothing:
      limits.shortensWaitAfterOutage ? names.recentOutage(limit: limits.connect) : nil
    }
  }

  private func handle(_ event: FallbackState.Event) {
    let actions = state.handle(event, at: Clock.now)
    names.loop.cancel(timer)
    timer = state.timer.map { names.loop.at($0) { [weak self] in self?.handle(.timerFired) } }
    for action in actions { perform(action) }
  }

  private func perform(_ action: FallbackState.Action) {
    switch action {
    case .askChain(let purpose): askChain(for: purpose)
    case .askSystem: askSystem()
    case .race(let candidates): listener?(.candidates(candidates))
    case .warn(let warning): warn(warning)
    case .giveUp(let causes): listener?(.gaveUp(causes))
    }
  }

  private func askChain(for purpose: FallbackState.Purpose) {
    guard case .httpdns(let name) = route else { return }
    var awaitedUntil: Seconds = 0
    switch purpose {
    case .cacheMiss: break
    case .cachedAddressesFailed:
      log.note("No cached address of \(name) connects: looking it up again")
    case .refresh: awaitedUntil = Clock.now + (limits.connect ?? names.options.timeout)
    }
    names.lookUp(name, log: log, awaitedUntil: awaitedUntil) { self.handle(.chain($0)) }
  }

  private func askSystem() {
    names.system.lookUp(host, family: names.family, timeout: limits.system) { result in
      switch result {
      case .success(let addresses): self.handle(.systemAnswered(addresses))
      case .failure(let failure): self.handle(.systemFailed(failure.message))
      }
    }
  }

  private func warn(_ warning: FallbackState.Warning) {
    switch warning {
    case .staleInOutage(let expiredFor, let causes): warnOfStale(expiredFor, because: causes.listed)
    case .staleAllowed(let expiredFor): warnOfStale(expiredFor, because: "--allow-expired")
    case .fallbackWithoutAddress(let causes): warnOfFallback(because: causes.listed)
    case .fallbackFromUnreachable(let addresses):
      warnOfFallback(because: "cannot connect to \(addresses.listed)")
    }
  }

  private func warnOfStale(_ expiredFor: Seconds, because cause: String) {
    log.warnOnce(
      "using a stale answer for \(host), expired \(Int(expiredFor)) s ago (\(cause))",
      topic: "stale \(host)")
  }

  private func warnOfFallback(because cause: String) {
    log.warnOnce("falling back to system DNS for \(host) (\(cause))", topic: "fallback \(host)")
  }
}
