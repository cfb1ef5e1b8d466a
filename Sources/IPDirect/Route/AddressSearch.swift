import Base
import Curl
import HTTPDNS

/// Keeps a race supplied with addresses: from the cache or a lookup, then from a second lookup,
/// a stale answer or system DNS.
final class AddressSearch {
  /// How long the addresses on hand may be silent before others are looked for.
  private static let stallTimeout: Seconds = 2

  private let engine: Engine
  private let names: NameService
  private let race: AddressRace
  private let host: Bytes
  /// A stranger at an address would be noticed.
  private let isVerified: Bool
  /// The time that the transfer has for connecting.
  private let limit: Seconds?
  /// Called when no address is left. It gets the failure if there never was one.
  private let giveUp: (Failure?) -> Void

  private var name: Hostname?
  private var stale: (resolution: Resolution, expiredFor: Seconds)?
  private var mayLookAgain = false
  private var mayFallBack = false
  private var isAskingChain = false
  private var isAskingSystem = false
  private var isStalled = false
  private var isOver = false
  /// Why HTTPDNS gave no address.
  private var causes: [String] = []
  private var timer: EventLoop.Token?
  private var idleSince: Seconds?

  private(set) var offered: [IPAddress] = []
  /// The time in which no connection was being tried, for want of an address.
  private(set) var waited: Seconds = 0

  init(
    engine: Engine, names: NameService, race: AddressRace, since start: Seconds, limit: Seconds?,
    giveUp: @escaping (Failure?) -> Void
  ) {
    self.engine = engine
    self.names = names
    self.race = race
    self.giveUp = giveUp
    host = race.destination.host
    isVerified = race.destination.url.isHTTPS && race.destination.trust.options.verifies
    idleSince = start
    self.limit = limit
  }

  func start(_ route: Route) {
    switch route {
    case .known(let addresses, let source)
    where addresses.isEmpty || source == .literal && addresses.count == 1:
      offered = addresses
      enter([Candidate(address: addresses.first, source: source)])
    case .known(let addresses, let source):
      if !offer(Resolution(addresses: addresses, resolver: "", timeToLive: nil), as: source) {
        causes = ["none of \(addresses.listed) is of the address family asked for"]
        tryNextSource()
      }
    case .system(let host, let reason):
      if let reason { engine.log.note("\(host) is left to system DNS: \(reason)") }
      askSystem(for: host, as: .system)
    case .httpdns(let name): start(name)
    }
  }

  func stop() {
    isOver = true
    engine.loop.cancel(timer)
  }

  /// Every address so far has failed.
  func allAttemptsFailed() {
    idleSince = idleSince ?? Clock.now
    tryNextSource()
  }

  private func start(_ name: Hostname) {
    self.name = name
    mayFallBack = names.options.fallsBack
    switch names.recall(name) {
    case .addresses(let resolution, let source):
      mayLookAgain = source == .cache
      if !offer(resolution, as: source) { tryNextSource() }
      return
    case .denied(let cause):
      causes = [cause]
      return tryNextSource()
    case .stale(let resolution, let expiredFor): if isVerified { stale = (resolution, expiredFor) }
    case .nothing: break
    }
    let startsStale = names.options.allowsExpired && stale != nil
    let hasAlternative = stale != nil || mayFallBack
    askChain(name, isRefresh: startsStale)
    if startsStale {
      offerStale(because: "--allow-expired")
    } else if hasAlternative, let grace = names.outageWait(limit: limit) {
      timer = engine.loop.after(grace) { [weak self] in
        guard let self else { return }
        let labels = names.options.resolvers.map(\.label).joined(separator: ", ")
        chainFailed(
          ChainFailure(causes: ["\(labels): no answer a moment ago either"], isOutage: true))
      }
    }
  }

  private func askChain(_ name: Hostname, isRefresh: Bool = false) {
    isAskingChain = true
    let awaitedUntil = isRefresh ? Clock.now + (limit ?? names.options.timeout) : 0
    names.lookUp(name, awaitedUntil: awaitedUntil) { [weak self] update in
      guard let self, !isOver, isAskingChain else { return }
      switch update {
      case .addresses(let resolution, let source, let isComplete):
        isAskingChain = !isComplete
        if !offer(resolution, as: source), race.isIdle || isStalled { tryNextSource() }
      case .none(let reason): chainFailed(reason)
      }
    }
  }

  private func chainFailed(_ reason: ChainFailure) {
    isAskingChain = false
    causes = reason.causes
    if offered.isEmpty, reason.isOutage, offerStale(because: causes.joined(separator: "; ")) {
      return
    }
    if race.isIdle || isStalled { tryNextSource() }
  }

  @discardableResult
  private func offerStale(because cause: String) -> Bool {
    guard let (resolution, expiredFor) = stale else { return false }
    engine.warn(
      "using a stale answer for \(host), expired \(Int(expiredFor)) s ago (\(cause))",
      topic: "stale \(host)")
    return offer(resolution, as: .stale)
  }

  /// Looks further afield, or gives up if there is nowhere left and nothing under way.
  private func tryNextSource() {
    guard !isOver else { return }
    if mayLookAgain, let name {
      mayLookAgain = false
      engine.log.note("No cached address of \(name) connects: looking it up again")
      // If the answer is the same, addresses that have been silent get no second turn.
      let wasStalled = isStalled
      restartStallTimer()
      isStalled = wasStalled
      return askChain(name)
    }
    guard !isAskingChain || isStalled else { return }
    if mayFallBack, offered.isEmpty || (isVerified && !race.wasAnsweredInTLS) {
      mayFallBack = false
      if !offered.isEmpty { announceFallback(because: "cannot connect to \(offered.listed)") }
      return askSystem(for: host, as: .fallback)
    }
    guard race.isIdle, !isAskingChain, !isAskingSystem else { return }
    let cause = causes.joined(separator: "; ")
    giveUp(
      race.attempts.isEmpty
        ? Failure(.couldNotResolveHost, "Could not resolve host: \(host) (\(cause))") : nil)
  }

  private func askSystem(for host: Bytes, as source: AddressSource) {
    isAskingSystem = true
    engine.system.lookUp(host, family: names.family) { [weak self] result in
      guard let self, !isOver else { return }
      isAskingSystem = false
      switch result {
      case .success(let addresses):
        if source == .fallback, race.wasAnsweredInTLS { break }
        if source == .fallback, offered.isEmpty {
          announceFallback(because: causes.joined(separator: "; "))
        }
        if offer(Resolution(addresses: addresses, resolver: "system", timeToLive: nil), as: source)
        {
          return
        }
      case .failure(let failure): causes.append("system DNS: \(failure.message)")
      }
      tryNextSource()
    }
  }

  private func announceFallback(because cause: String) {
    engine.warn("falling back to system DNS for \(host) (\(cause))", topic: "fallback \(host)")
  }

  /// Enters the addresses that are new. False if there are none.
  private func offer(_ resolution: Resolution, as source: AddressSource) -> Bool {
    let family = race.destination.proxy?.kind == .socks4 ? .v4 : names.family
    let new = resolution.addresses.filter {
      !offered.contains($0) && family ?? $0.family == $0.family
    }
    guard !new.isEmpty else { return false }
    offered += new
    let resolver = resolution.resolver.isEmpty ? nil : resolution.resolver
    engine.log.note(
      "\(host) is at \(new.listed) (\(source.rawValue)" + (resolver.map { ", from \($0)" } ?? "")
        + (resolution.timeToLive.map { ", TTL \($0) s" } ?? "") + ")")
    if mayLookAgain || mayFallBack { restartStallTimer() }
    enter(
      new.map {
        Candidate(
          address: $0, source: source, resolver: resolver, timeToLive: resolution.timeToLive)
      })
    return true
  }

  private func enter(_ candidates: [Candidate]) {
    if let idleSince { waited += Clock.now - idleSince }
    idleSince = nil
    race.enter(candidates)
  }

  private func restartStallTimer() {
    isStalled = false
    engine.loop.cancel(timer)
    timer = engine.loop.after(Self.stallTimeout) { [weak self] in
      self?.isStalled = true
      self?.tryNextSource()
    }
  }
}
