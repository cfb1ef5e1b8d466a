import Base
import Curl
import HTTPDNS
import TLS

/// Whoever runs a race. It hears the winner's events as its own.
protocol RaceDelegate: EasyHandleEvents {
  /// A handle that is set up for everything but the address, the proxy and trust.
  func makeHandle() throws(Failure) -> EasyHandle
  /// Called inside a libcurl callback, just before the request goes.
  func raceWon(by attempt: Attempt)
  /// The winner's transfer is over. Its handle stays on the loop until `stop`.
  func winnerFinished(_ attempt: Attempt, failure: Failure?)
  /// Every address entered so far has failed, with nothing sent.
  func allAttemptsFailed()
  /// A server was reached, and its certificate or its handshake failed.
  func handshakeFailed()
  /// Something failed that no other address can mend.
  func raceFailed(_ failure: Failure)
}

/// Races whole handshakes, one easy handle per address. The first to reach the gate sends the
/// request and the others never do, so no request goes to two addresses.
final class AddressRace {
  /// Failures that another address may not share.
  private static let addressFailures: [Failure.Code] = [
    .couldNotConnect, .http2, .timedOut, .handshakeFailed, .interfaceFailed, .emptyResponse,
    .sendError,
    .receiveError, .proxyHandshake,
  ]

  let destination: Destination
  weak var delegate: (any RaceDelegate)?
  private(set) var attempts: [Attempt] = []
  private(set) var winner: Attempt?

  private unowned let engine: Engine
  private let health: AddressHealth
  private let delay: Seconds
  private var waiting: [Candidate] = []
  private var timer: EventLoop.Token?
  private var isStopped = false
  private var hadSeveralAddresses = false

  init(engine: Engine, destination: Destination, health: AddressHealth, delay: Seconds = 0.2) {
    self.engine = engine
    self.destination = destination
    self.health = health
    self.delay = delay
  }

  var isIdle: Bool { winner == nil && waiting.isEmpty && attempts.allSatisfy { $0.result != nil } }

  /// Latecomers go ahead of those still waiting: they are of another family, or more recent.
  func enter(_ candidates: [Candidate]) {
    guard !isStopped, winner == nil else { return }
    var ordered = candidates
    if candidates.count > 1 {
      ordered = health.order(candidates.compactMap(\.address).uniqued, of: destination.server)
        .flatMap { address in candidates.filter { $0.address == address } }
    }
    waiting = ordered + waiting
    hadSeveralAddresses = hadSeveralAddresses || waiting.count + attempts.count > 1
    scheduleNext()
  }

  /// Ends every attempt, and notes for next time which addresses let us down.
  func stop() {
    guard !isStopped else { return }
    isStopped = true
    cancelLosers()
    if let winner { engine.loop.remove(winner.handle) }
  }

  func claim(by attempt: Attempt) -> Bool {
    guard winner == nil else { return winner === attempt }
    winner = attempt
    attempt.exchange = delegate
    if attempt.blocksSystemDNS { engine.pins.confirm(destination) }
    waiting = []
    engine.loop.cancel(timer)
    timer = attempts.count > 1 ? engine.loop.soon { [weak self] in self?.cancelLosers() } : nil
    delegate?.raceWon(by: attempt)
    return true
  }

  private func scheduleNext() {
    engine.loop.cancel(timer)
    timer = nil
    guard !waiting.isEmpty, !isStopped else { return }
    guard let latest = attempts.last, latest.result == nil else { return startNext() }
    timer = engine.loop.at(latest.started + delay) { [weak self] in self?.startNext() }
  }

  private func startNext() {
    guard let delegate, winner == nil, !waiting.isEmpty else { return }
    let candidate = waiting.removeFirst()
    do {
      let handle = try delegate.makeHandle()
      let store =
        destination.url.isHTTPS ? try engine.store(for: destination.trust, asking: handle) : nil
      let proxyPin = destination.proxy?.pin(from: destination.resolveTable)
      let pin = engine.pins.settings(for: candidate, at: destination, proxyPin: proxyPin)
      try handle.apply(pin.settings)
      if handle.origin != destination.url.origin {
        try handle.apply(destination.networkSettings + (store.map(destination.trustSettings) ?? []))
        handle.origin = destination.url.origin
      }
      let attempt = Attempt(
        handle, candidate: candidate, race: self, blocksSystemDNS: pin.blocksSystemDNS,
        deferredBundle: store?.deferredBundle)
      try engine.loop.add(handle) { [weak self] in self?.finished(attempt, failure: $0) }
      attempts.append(attempt)
      scheduleNext()
    } catch {
      timer = engine.loop.soon { [weak self] in self?.delegate?.raceFailed(error) }
    }
  }

  private func finished(_ attempt: Attempt, failure: Failure?) {
    if winner === attempt || (failure == nil && claim(by: attempt)) {
      delegate?.winnerFinished(attempt, failure: attempt.explain(failure))
      return
    }
    guard winner == nil, let failure else { return }
    attempt.fail(failure)
    engine.loop.remove(attempt.handle)
    guard let cause = attempt.result?.failure else { return }
    if let proxy = destination.proxy, attempt.candidate.address != nil, attempt.wasProxyFailure {
      delegate?.raceFailed(Failure(cause.code, "The proxy \(proxy.label) failed: \(cause.message)"))
      return
    }
    guard cause.code.concernsCertificate || Self.addressFailures.contains(cause.code) else {
      delegate?.raceFailed(cause)
      return
    }
    if cause.code.concernsCertificate || cause.code == .handshakeFailed {
      delegate?.handshakeFailed()
    }
    if !waiting.isEmpty { return startNext() }
    if isIdle { delegate?.allAttemptsFailed() }
  }

  private func cancelLosers() {
    engine.loop.cancel(timer)
    timer = nil
    waiting = []
    var failed: [IPAddress] = []
    for attempt in attempts where attempt !== winner {
      let isPending = attempt.result == nil
      if isPending {
        let stage =
          attempt.connected == nil
          ? "no reply to the connection attempt" : "the TLS handshake stalled"
        let isBehind = winner.map { attempt.started > $0.started } ?? false
        attempt.fail(
          Failure(.timedOut, isBehind ? "another address was quicker" : stage), wasCancelled: true)
        engine.loop.remove(attempt.handle)
      }
      // An attempt that had less than its turn says nothing of its address.
      let hadFullDelay = attempt.started <= (winner?.started ?? Clock.now - delay)
      if let address = attempt.candidate.address,
        destination.proxy == nil || !attempt.wasProxyFailure,
        attempt.result?.wasCancelled == false || hadFullDelay
      {
        failed.append(address)
      }
    }
    guard hadSeveralAddresses || !failed.isEmpty else { return }
    health.record(failed: failed, winner: winner?.candidate.address, of: destination.server)
  }
}

extension RaceDelegate {
  func handshakeFailed() {}
}
