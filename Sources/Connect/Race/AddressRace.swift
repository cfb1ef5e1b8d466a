import Base
import Curl

/// Whoever sends something on the connection. It receives the callbacks of the winning attempt.
package protocol ConnectionUser: EasyHandleEvents {
  /// A handle that is set up for everything but the address, the proxy and TLS.
  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle
  /// Called inside a libcurl callback, just before the request is sent.
  func connected(by attempt: Attempt)
  /// The winner's transfer is over. Its handle stays on the loop until the race is stopped.
  func transferEnded(on attempt: Attempt, failure: Failure?)
  /// An attempt has started, or its TCP connection has opened.
  func attemptAdvanced()
}

extension ConnectionUser {
  package func connected(by attempt: Attempt) {}
  package func attemptAdvanced() {}
}

/// Whoever supplies the race with addresses.
package protocol RaceDelegate: AnyObject {
  /// Called just before the user's `connected`.
  func raceWon(by attempt: Attempt)
  /// One address has failed in a way that another may not.
  func attemptFailed(_ failure: AttemptFailure, at address: IPAddress?)
  /// Every address entered so far has failed, and nothing was sent. More may be entered.
  func allAttemptsFailed()
  /// Something failed that would fail for any address, such as the proxy.
  func raceFailed(_ failure: Failure)
}

/// Races whole handshakes to a server's addresses, with one easy handle for each.
///
/// The first attempt to finish its handshake and pass the trust rules wins and sends the request. The
/// others are cancelled with nothing sent, so no request goes to two addresses. It carries out a
/// `RaceState`. One handshake may start before its address has entered, and is held until the race
/// begins. Its delegate owns it: a `Connector` or a `ResolverConnection`.
package final class AddressRace {
  /// Besides a bad certificate, the failures that another address may not share.
  private static let addressFailures: [Failure.Code] = [
    .couldNotConnect, .http2, .timedOut, .handshakeFailed, .interfaceFailed, .emptyResponse,
    .sendError, .receiveError, .proxyHandshake,
  ]

  package let destination: Destination
  package weak var delegate: (any RaceDelegate)?
  package weak var user: (any ConnectionUser)?
  /// In the order in which they started.
  package private(set) var attempts: [Attempt] = []

  private let dialer: Dialer
  private let ranking: (any AddressRanking)?
  private var state: RaceState
  /// It is none of `attempts`, so it can neither win nor fail the race.
  private var held: Attempt?
  private var slowAttempts: [Attempt] = []
  private var timer: EventLoop.Timer?

  private var loop: EventLoop { dialer.loop }

  package init(
    to destination: Destination, dialer: Dialer, ranking: (any AddressRanking)?,
    delay: Seconds = 0.2, tried: [IPAddress] = []
  ) {
    self.destination = destination
    self.dialer = dialer
    self.ranking = ranking
    state = RaceState(delay: delay, tried: tried)
  }

  package var winner: Attempt? { state.winner.map { attempts[$0] } }

  package func enter(_ entries: [RaceEntry]) {
    handle(.entered(ordered(entries)))
  }

  /// Starts a handshake with the one of these addresses that would go first, and holds it. Returns that
  /// address, or `nil` if no handshake can be held.
  package func holdHandshake(withOneOf addresses: [IPAddress]) -> IPAddress? {
    guard attempts.isEmpty, dialer.canHoldHandshake(with: destination), let user,
      let entry = ordered(addresses.map { .address($0, port: nil) }).first
    else { return nil }
    // The attempt that takes its place would meet the same error, and report it.
    held = try? dial(entry, for: user, holding: true)
    dialer.handshakeIsHeld(with: destination) { [weak self] in self?.dropHeldHandshake() }
    return held?.entry.address
  }

  /// Closes the handshake that is held, if there still is one.
  package func dropHeldHandshake() {
    if let attempt = held.take() { loop.remove(attempt.handle) }
  }

  private func ordered(_ entries: [RaceEntry]) -> [RaceEntry] {
    guard entries.count > 1, let ranking else { return entries }
    let addresses = ranking.order(entries.compactMap(\.address).uniqued, of: destination.server)
    return addresses.flatMap { address in entries.filter { $0.address == address } }
  }

  /// Whether each of these addresses failed when it was last tried.
  package func failedLately(_ addresses: [IPAddress]) -> Bool {
    ranking?.failedLately(addresses, of: destination.server) ?? false
  }

  /// Ends every attempt, the winner's too, and records which addresses failed.
  package func stop() {
    dropHeldHandshake()
    handle(.stopped)
    if let winner { loop.remove(winner.handle) }
  }

  /// Makes the attempt the winner if there is none yet, and returns whether it is the winner.
  func claim(by attempt: Attempt) -> Bool {
    guard state.stage == .open, let index = attempts.firstIndex(where: { $0 === attempt }) else {
      return winner === attempt
    }
    handle(.connected(index))
    attempt.user = user
    dialer.attemptConnected(attempt, to: destination)
    delegate?.raceWon(by: attempt)
    user?.connected(by: attempt)
    return true
  }

  private func handle(_ event: RaceState.Event) {
    let actions = state.handle(event, at: loop.time)
    timer = state.timer.map {
      loop.at(LoopTime(running: $0)) { [weak self] in self?.handle(.timerFired) }
    }
    for action in actions {
      switch action {
      case .start(let entry): start(entry, as: attempts.count)
      case .translate(let entry): translate(entry)
      case .cancel(let index, let wasSlow): cancel(index, wasSlow: wasSlow)
      case .reportAllFailed: delegate?.allAttemptsFailed()
      case .recordHealth(let hadChoice): recordHealth(hadChoice: hadChoice)
      }
    }
  }

  /// - Parameter index: Its place in `attempts`: the next, or that of one which it replaces.
  private func start(_ entry: RaceEntry, as index: Int) {
    guard let user else { return stop() }
    do {
      let attempt =
        if let released = releaseHeld(for: entry) { released } else { try dial(entry, for: user) }
      if index < attempts.count { attempts[index] = attempt } else { attempts.append(attempt) }
      user.attemptAdvanced()
    } catch {
      stop()
      loop.post { [weak self] in self?.delegate?.raceFailed(error) }
    }
  }

  /// Only the first address may have it. With its head start, a later one would win a race that it loses
  /// otherwise.
  private func releaseHeld(for entry: RaceEntry) -> Attempt? {
    if held?.entry != entry { dropHeldHandshake() }
    held?.release()
    return held.take()
  }

  private func dial(_ entry: RaceEntry, for user: any ConnectionUser, holding: Bool = false)
    throws(Failure) -> Attempt
  {
    let attempt = try dialer.prepare(user.makeHandle(for: destination), for: entry, at: destination)
    attempt.race = self
    if holding { attempt.hold() }
    try loop.add(attempt.handle) { [weak self, identity = ObjectIdentifier(attempt)] in
      self?.attemptEnded(identity, failure: $0)
    }
    return attempt
  }

  private func attemptEnded(_ identity: ObjectIdentifier, failure: Failure?) {
    guard let index = attempts.firstIndex(where: { ObjectIdentifier($0) == identity }) else {
      // Its address is tried anew if it enters, so the failure is no part of the result.
      return dropHeldHandshake()
    }
    let attempt = attempts[index]
    // A connection without a request ends as soon as it is open, and claims the race only now.
    if winner === attempt || (failure == nil && claim(by: attempt)) {
      user?.transferEnded(on: attempt, failure: failure.map(attempt.cause(of:)))
      return
    }
    guard winner == nil, let failure else { return }
    let result = attempt.fail(failure, at: destination)
    let cause = result.failure
    loop.remove(attempt.handle)
    if attempt.wasHeld, !cause.code.concernsCertificate {
      start(attempt.entry, as: index)
    } else if let proxy = destination.proxy, attempt.entry.address != nil, attempt.wasProxyFailure {
      delegate?.raceFailed(Failure(cause.code, "The proxy \(proxy) failed: \(cause.message)"))
    } else if cause.code.concernsCertificate || Self.addressFailures.contains(cause.code) {
      delegate?.attemptFailed(result, at: attempt.entry.address)
      let hasNoRoute = result.connectError?.meansNoRoute == true
      handle(.failed(index, mayBeTranslated: hasNoRoute && mayHaveNAT64Address(attempt.entry)))
    } else {
      delegate?.raceFailed(cause)
    }
  }

  private func mayHaveNAT64Address(_ entry: RaceEntry) -> Bool {
    if case .translated = entry { return false }
    return entry.address?.family == .v4 && destination.proxy == nil
      && destination.profile.network.family == nil
  }

  private func translate(_ entry: RaceEntry) {
    guard let address = entry.address else { return }
    let port: Int? = if case .address(_, let port) = entry { port } else { nil }
    dialer.translator.translate(address) { [weak self] mapped in
      self?.handle(.translated(mapped.map { .translated(address, to: $0, port: port) }))
    }
  }

  /// One that could not be started is missing from `attempts`.
  private func cancel(_ index: Int, wasSlow: Bool) {
    guard index < attempts.count, case let attempt = attempts[index], attempt.failure == nil else {
      return
    }
    let stall =
      attempt.connected == nil ? "no reply to the connection attempt" : "the TLS handshake stalled"
    let reason = winner != nil && !wasSlow ? "another address was quicker" : stall
    attempt.fail(Failure(.timedOut, reason), at: destination, wasCancelled: true)
    loop.remove(attempt.handle)
    if wasSlow { slowAttempts.append(attempt) }
  }

  /// A failure of this machine's port or interface, or of the proxy, does not count against an address.
  private func recordHealth(hadChoice: Bool) {
    guard hadChoice || winner == nil else { return }
    let failed = (attempts.filter { $0.failure?.wasCancelled == false } + slowAttempts)
      .filter {
        $0.failure?.failure.code != .interfaceFailed
          && (destination.proxy == nil || !$0.wasProxyFailure)
      }
      .compactMap(\.entry.address).filter { $0 != winner?.entry.address }
    guard hadChoice || !failed.isEmpty else { return }
    ranking?.record(failed: failed, winner: winner?.entry.address, of: destination.server)
  }
}
