import Base
import Curl

/// Whoever sends something on the connection. It receives the callbacks of the winning attempt.
package protocol ConnectionUser: EasyHandleEvents {
  /// A handle that is set up for everything but the address, the proxy and TLS.
  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle
  /// The winner's transfer is over. Its handle stays on the loop until the race is stopped.
  func transferEnded(on attempt: Attempt, failure: Failure?)
}

/// Whoever supplies the race with addresses.
package protocol RaceDelegate: AnyObject {
  /// Called inside a libcurl callback, just before the request is sent.
  func raceWon(by attempt: Attempt)
  /// One address has failed in a way that another may not.
  func attemptFailed(_ failure: AttemptFailure)
  /// Every address entered so far has failed, and nothing was sent. More may be entered.
  func allAttemptsFailed()
  /// Something failed that would fail for any address, such as the proxy.
  func raceFailed(_ failure: Failure)
}

/// Races whole handshakes to a server's addresses, with one easy handle for each.
///
/// The next address starts when one fails, or `delay` after it started. The first attempt to finish
/// its handshake and pass the trust rules wins and sends the request. The others are cancelled with
/// nothing sent, so no request goes to two addresses. An IPv4 address without a route is tried
/// again at its NAT64 address, if the network has those.
///
/// A race is open, then won, then stopped; it can also be stopped while open. Its delegate owns it:
/// a `Connector`, a `ResolverConnection`, or an `ATSProbe`.
package final class AddressRace {
  /// Besides a bad certificate, the failures that another address may not share.
  private static let addressFailures: [Failure.Code] = [
    .couldNotConnect, .http2, .timedOut, .handshakeFailed, .interfaceFailed, .emptyResponse,
    .sendError, .receiveError, .proxyHandshake,
  ]

  /// The head start of other addresses over one that an earlier try has used. That one may still
  /// have an open connection, and would then win against any new one.
  private static let headStartOverTried: Seconds = 1

  package let destination: Destination
  package weak var delegate: (any RaceDelegate)?
  package weak var user: (any ConnectionUser)?
  /// In the order in which they started.
  package private(set) var attempts: [Attempt] = []
  package private(set) var winner: Attempt?

  private let dialer: Dialer
  private let ranking: (any AddressRanking)?
  private let delay: Seconds
  private let tried: [IPAddress]
  private var waiting: [RaceEntry] = []
  private var pendingTranslations = 0
  private var timer: EventLoop.Timer?
  private var isStopped = false
  private var hadSeveralAddresses = false

  private var loop: EventLoop { dialer.loop }

  /// - Parameter tried: The addresses that earlier tries of the request went to, the latest last.
  ///   They come after all others, in that order.
  package init(
    to destination: Destination, dialer: Dialer, ranking: (any AddressRanking)?,
    delay: Seconds = 0.2, tried: [IPAddress] = []
  ) {
    self.tried = tried
    self.destination = destination
    self.dialer = dialer
    self.ranking = ranking
    self.delay = delay
  }

  /// New entries go ahead of those still waiting, because they are of another family or more
  /// recent.
  package func enter(_ entries: [RaceEntry]) {
    guard !isStopped, winner == nil else { return }
    var ordered = entries
    if entries.count > 1, let ranking {
      ordered = ranking.order(entries.compactMap(\.address).uniqued, of: destination.server)
        .flatMap { address in entries.filter { $0.address == address } }
    }
    waiting = ordered + waiting
    if !tried.isEmpty {
      waiting = (0...tried.count).flatMap { rank in waiting.filter { triedRank(of: $0) == rank } }
    }
    hadSeveralAddresses = hadSeveralAddresses || waiting.count + attempts.count > 1
    scheduleNext()
  }

  /// Whether each of these addresses failed when it was last tried.
  package func failedLately(_ addresses: [IPAddress]) -> Bool {
    ranking?.failedLately(addresses, of: destination.server) ?? false
  }

  /// Ends every attempt, the winner's too, and records which addresses failed.
  package func stop() {
    guard !isStopped else { return }
    isStopped = true
    cancelLosers()
    if let winner { loop.remove(winner.handle) }
  }

  /// Makes the attempt the winner if there is none yet, and returns whether it is the winner.
  func claim(by attempt: Attempt) -> Bool {
    guard winner == nil else { return winner === attempt }
    winner = attempt
    attempt.user = user
    dialer.attemptConnected(attempt, to: destination)
    waiting = []
    timer = nil
    // Handles cannot be removed inside a libcurl callback.
    timer = attempts.count > 1 ? loop.soon { [weak self] in self?.cancelLosers() } : nil
    delegate?.raceWon(by: attempt)
    return true
  }

  private func scheduleNext() {
    timer = nil
    guard let next = waiting.first, !isStopped else { return }
    guard let latest = attempts.last, latest.failure == nil else { return startNext() }
    let isHeldBack = triedRank(of: next) > triedRank(of: latest.entry)
    let headStart = isHeldBack ? max(delay, Self.headStartOverTried) : delay
    timer = loop.at(waited: latest.started + headStart) { [weak self] in self?.startNext() }
  }

  /// Zero for an address that no earlier try has used, and highest for that of the latest.
  private func triedRank(of entry: RaceEntry) -> Int {
    tried.lastIndex { $0 == entry.address }.map { $0 + 1 } ?? 0
  }

  private func startNext() {
    guard let user, winner == nil, !waiting.isEmpty else { return }
    let entry = waiting.removeFirst()
    do {
      let attempt = try dialer.prepare(
        user.makeHandle(for: destination), for: entry, at: destination)
      attempt.race = self
      try loop.add(attempt.handle) { [weak self] in self?.attemptEnded(attempt, failure: $0) }
      attempts.append(attempt)
      scheduleNext()
    } catch {
      timer = loop.soon { [weak self] in self?.delegate?.raceFailed(error) }
    }
  }

  private func attemptEnded(_ attempt: Attempt, failure: Failure?) {
    // A connection without a request ends as soon as it is open, and claims the race only now.
    if winner === attempt || (failure == nil && claim(by: attempt)) {
      user?.transferEnded(on: attempt, failure: failure.map(attempt.cause(of:)))
      return
    }
    guard winner == nil, let failure else { return }
    let result = attempt.fail(failure, at: destination)
    let cause = result.failure
    loop.remove(attempt.handle)
    if let proxy = destination.proxy, attempt.entry.address != nil, attempt.wasProxyFailure {
      delegate?.raceFailed(Failure(cause.code, "The proxy \(proxy.label) failed: \(cause.message)"))
      return
    }
    guard cause.code.concernsCertificate || Self.addressFailures.contains(cause.code) else {
      delegate?.raceFailed(cause)
      return
    }
    delegate?.attemptFailed(result)
    if result.connectError?.meansNoRoute == true { translate(attempt.entry) }
    if waiting.isEmpty { reportIfAllFailed() } else { startNext() }
  }

  private func translate(_ entry: RaceEntry) {
    let port: Int?
    switch entry {
    case .address(_, let given): port = given
    case .literal: port = nil
    case .unresolved, .translated: return
    }
    guard let address = entry.address, address.family == .v4, destination.proxy == nil,
      destination.profile.network.family == nil
    else { return }
    pendingTranslations += 1
    dialer.translator.translate(address) { [weak self] mapped in
      guard let self else { return }
      pendingTranslations -= 1
      guard let mapped else { return reportIfAllFailed() }
      enter([.translated(address, to: mapped, port: port)])
    }
  }

  private func reportIfAllFailed() {
    guard !isStopped, waiting.isEmpty, pendingTranslations == 0,
      attempts.allSatisfy({ $0.failure != nil })
    else { return }
    delegate?.allAttemptsFailed()
  }

  private func cancelLosers() {
    timer = nil
    waiting = []
    let losers = attempts.filter { $0 !== winner }
    for attempt in losers where attempt.failure == nil {
      attempt.fail(
        Failure(.timedOut, cancelReason(of: attempt)), at: destination, wasCancelled: true)
      loop.remove(attempt.handle)
    }
    let failed = losers.filter(countsAgainstAddress).compactMap(\.entry.address)
      .filter { $0 != winner?.entry.address }
    guard hadSeveralAddresses || !failed.isEmpty else { return }
    ranking?.record(failed: failed, winner: winner?.entry.address, of: destination.server)
  }

  private func cancelReason(of attempt: Attempt) -> String {
    if let winner, attempt.started > winner.started { return "another address was quicker" }
    return attempt.connected == nil
      ? "no reply to the connection attempt" : "the TLS handshake stalled"
  }

  /// A cancelled attempt counts only if it started before the winner, or had its whole delay. A
  /// failure of this machine's port or interface, or of the proxy, never counts.
  private func countsAgainstAddress(_ attempt: Attempt) -> Bool {
    guard attempt.failure?.failure.code != .interfaceFailed else { return false }
    guard destination.proxy == nil || !attempt.wasProxyFailure else { return false }
    return attempt.failure?.wasCancelled == false
      || attempt.started <= (winner?.started ?? loop.waitedTime - delay)
  }
}
