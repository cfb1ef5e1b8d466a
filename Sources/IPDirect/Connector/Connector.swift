import Base
import Connect
import Curl
import HTTPDNS
import Resolve
import TLS

/// Whoever wants the connection. It hears either `connected` or `connectFailed`, unless the connector is
/// closed.
protocol ConnectorDelegate: ConnectionUser {
  func connectFailed(_ failure: Failure)
}

/// Connects to one host: it takes the route from the `Router`, feeds the addresses that an
/// `AddressSearch` finds into an `AddressRace`, and applies `--connect-timeout`.
///
/// It knows nothing of requests. Its delegate, which owns it, supplies the easy handles and gets
/// one result.
final class Connector: RaceDelegate {
  private weak var delegate: (any ConnectorDelegate)?
  private let client: Client
  private let route: Route
  private let search: AddressSearch
  private let race: AddressRace
  private let prepared: PreparedOptions
  private let isFirstHost: Bool
  /// The start of the transfer, from which a timeout's message counts.
  private let transferStarted: Seconds
  private let requestHeaders: [Bytes]
  /// It has connected, failed or been closed.
  private var isOver = false
  /// Set while it finds out which rule of `--ats` a server breaks.
  private var lenientHandshake: BareConnection?
  private var candidates: [Candidate] = []
  /// The rule of `Request.admitsAddress`.
  var admitsAddress: ((IPAddress, _ host: Bytes) -> Bool)?
  private var proof: AddressProof?
  private var timer: EventLoop.Timer?

  /// Throws if the host has no route, or if there are no CAs to verify it with.
  ///
  /// - Parameters:
  ///   - isFirstHost: Whether `--ip` applies to this host.
  ///   - requestHeaders: For the advice in an error.
  ///   - isRepeatable: Whether the request may be sent again if its connection turns out to be dead.
  ///   - tried: The addresses that earlier tries of the request went to.
  ///   - started: When the transfer started, and when this hop did.
  ///   - chosen: Takes the place of the router's route.
  init(
    to destination: Destination, isFirstHost: Bool, requestHeaders: [Bytes] = [],
    isRepeatable: Bool = false, tried: [IPAddress] = [],
    prepared: PreparedOptions, client: Client, started: (transfer: Seconds, hop: Seconds),
    route chosen: Route? = nil
  ) throws(Failure) {
    self.client = client
    self.requestHeaders = requestHeaders
    transferStarted = started.transfer
    self.prepared = prepared
    self.isFirstHost = isFirstHost
    if let chosen {
      route = chosen
    } else {
      route = try prepared.route(to: destination, isFirstHost: isFirstHost)
    }

    // Without CAs the lookup would fail first, and hide the cause.
    try client.transport.dialer.authorities(for: destination)

    let names = prepared.nameService
    var rules = prepared.rules(for: destination)
    rules.isRepeatable = isRepeatable
    search = AddressSearch(
      for: destination.host, route: route, rules: rules, names: names, log: client.log,
      started: started.hop)

    let health =
      if case .httpdns = route { names.addressHealth } else { names.transientAddressHealth }
    race = AddressRace(
      to: destination, dialer: client.transport.dialer, ranking: health,
      delay: prepared.options.raceDelay, tried: tried)
  }

  var destination: Destination { race.destination }

  /// The attempt that has connected, if one has.
  var winner: Attempt? { race.winner }

  /// How far the best of the attempts that are under way has come.
  var wait: Progress.Wait {
    let open = race.attempts.filter { $0.failure == nil }
    return open.isEmpty ? .lookup : open.contains { $0.connected != nil } ? .handshake : .connection
  }

  func start(for delegate: any ConnectorDelegate) {
    self.delegate = delegate
    race.delegate = self
    race.user = delegate
    timer = prepared.options.connectTimeout.map {
      client.loop.after($0) { [weak self] in self?.timeOut() }
    }
    if let reason = route.reasonResolversAreSkipped {
      client.log.note("\(destination.host) is left to system DNS: \(reason)")
    }
    search.start { [weak self] update in
      switch update {
      case .candidates(let candidates): self?.enter(candidates)
      case .needsProof(let addresses, let name, let evidence):
        self?.prove(addresses, for: name, evidence: evidence)
      case .expired(let addresses): self?.holdHandshake(withOneOf: addresses)
      case .dropHandshake: self?.race.dropHeldHandshake()
      case .gaveUp(let causes): self?.giveUp(causes)
      }
    }
  }

  /// Fails with what is known so far, because a time limit has passed before any address connected.
  func timeOut() {
    let elapsed = (Clock.now - transferStarted).wholeMilliseconds
    guard !race.attempts.isEmpty else {
      return fail(.lookupTimedOut(destination.url.host, after: elapsed))
    }
    race.stop()
    fail(connectFailure.explained(timedOutAfter: elapsed))
  }

  /// Ends every attempt, the winner's too.
  func close() {
    end()
    race.stop()
  }

  /// Writes the addresses, the certificate and the times so far into the hop's record.
  func describe(in record: inout HopRecord) {
    record.addresses = search.offered
    record.candidates = candidates
    record.lookups = search.lookups
    record.connectedTo = destination.diversion
    // Without a winner, the record is of the attempt that the error is about.
    if let attempt = race.winner ?? attemptRecords.mostRelevantIndex.map({ race.attempts[$0] }) {
      record.info = TransferInfo(attempt.handle, usedProxy: destination.proxy != nil)
      if prepared.options.recordsDetails { record.info.addDetails(of: attempt.handle) }
      record.candidate = candidate(of: attempt)
      record.certificate = attempt.certificate
      record.verifiedChain = race.winner?.verifiedChain ?? []
      record.timestamps.resolved = record.timestamps.started + search.lookupTime
      record.timestamps.connected = attempt.connected
      record.timestamps.ready = race.winner?.ready
    }
  }

  /// A proxy's response to the last attempt's CONNECT.
  var lastProxyHeaderLines: [Bytes] { race.attempts.last?.proxyHeaderLines ?? [] }

  // MARK: From the search

  private func enter(_ offered: [Candidate]) {
    let new = admitted(among: offered)
    guard !new.isEmpty else {
      let failure = Failure(.couldNotResolveHost, "No address of \(destination.host) has proof")
      return client.loop.post { [weak self] in self?.fail(failure) }
    }
    candidates += new
    if let first = new.first, first.address != nil {
      noteAddresses(new.compactMap(\.address), of: first)
    }
    race.enter(new.map(RaceEntry.init))
    // Reading the addresses' health takes a file, which a cached answer does not need: the cache
    // holds the answer that worked.
    if new.first?.source == .httpdns, race.failedLately(search.offered) {
      search.handle(.addressesFailedLately)
    }
  }

  private func holdHandshake(withOneOf addresses: [IPAddress]) {
    guard let address = race.holdHandshake(withOneOf: addresses) else { return }
    client.log.note(
      "\(destination.host) was at \(address): holding a handshake until the lookup confirms that")
    search.handle(.handshakeHeld(address))
  }

  private func admitted(among offered: [Candidate]) -> [Candidate] {
    guard let admitsAddress, !destination.isVerified else { return offered }
    if route.isGiven { return offered }
    return offered.filter { $0.address.map { admitsAddress($0, destination.host) } ?? true }
  }

  private func noteAddresses(_ addresses: @autoclosure () -> [IPAddress], of first: Candidate) {
    guard first.source != .literal || IPAddress(destination.host) == nil else { return }
    client.log.note(
      "\(destination.host) is at \(addresses().listed) (\(first.source.rawValue)"
        + (first.resolver.map { ", from \($0)" } ?? "")
        + (first.timeToLive.map { ", TTL \($0) s" } ?? "") + ")")
  }

  private func prove(_ addresses: [IPAddress], for name: Hostname, evidence: ProofState.Evidence) {
    let trust = destination.trust.options.authorities
    if let known = client.provenAddresses.value(for: name, at: Clock.now), known.trust == trust,
      known.addresses.contains(where: addresses.contains)
    {
      return search.handle(.proofEnded(addresses.filter(known.addresses.contains)))
    }
    var options = prepared.options
    // The handshake must reach the address that the request would, whatever proxy HTTPS has.
    options.network.proxy = destination.proxy?.text ?? ""
    proof = AddressProof(
      of: addresses, for: name, evidence: evidence, options: options, trust: trust, client: client,
      lookUp: prepared.nameService.askSystem
    ) { [weak self] proven in
      guard let self else { return }
      client.provenAddresses.set(
        (proven, trust), for: name, until: Clock.now + SystemLookups.lifetime)
      search.handle(.proofEnded(proven))
    }
  }

  private func giveUp(_ causes: [LookupCause]) {
    guard !race.attempts.isEmpty else { return fail(connectFailure.withoutAddress(causes)) }
    race.stop()
    let failure = connectFailure.explained()
    guard failure.code == .handshakeFailed, destination.trust.options.appliesATS,
      let attempt = race.attempts.first(where: { $0.failure?.failure.code == .handshakeFailed }),
      attempt.failure?.problems.isEmpty == true
    else { return fail(failure) }
    findBrokenATSRule(of: attempt, otherwise: failure)
  }

  /// Makes one more handshake, which accepts any version, cipher and certificate, and reads what was
  /// negotiated. It shows no client certificate and sends no request.
  private func findBrokenATSRule(of attempt: Attempt, otherwise failure: Failure) {
    var options = prepared.options.forHandshakes(within: 2)
    options.unixSocket = prepared.options.unixSocket
    options.tls.minVersion = .v10
    options.tls.ciphers = "ALL:@SECLEVEL=0"
    var trust = TrustOptions()
    trust.verifies = false
    trust.sendsServerName = destination.trust.options.sendsServerName
    guard let policy = try? TrustPolicy(trust) else { return fail(failure) }
    let lenient = client.prepare(options, trust: policy)
    let tried = candidate(of: attempt)
    let place = "\(destination.url.host) at \(tried.described)"
    lenientHandshake = BareConnection(
      to: Destination(
        url: destination.url, server: (destination.host, destination.port), profile: lenient.profile
      ),
      route: tried.route, using: lenient, client: client
    ) { [weak self] _ in
      let problem = self?.lenientHandshake?.peer.flatMap {
        AppTransportSecurity.violation(by: $0.handshake)
      }
      self?.fail(problem.map { Failure(.handshakeFailed, "\(place): \($0)") } ?? failure)
    }
  }

  // MARK: From the race

  func raceWon(by attempt: Attempt) {
    search.stop(connectedTo: attempt.entry.address)
    end()
    let winner = candidate(of: attempt)
    if race.attempts.count > 1 {
      warnOfLosers(against: winner)
    } else if winner.source == .httpdns || winner.source == .cache {
      // The next trouble with the name is news again, as it must be in a proxy that runs for days.
      client.log.forget(topics: search.warningTopics)
    }
  }

  private func warnOfLosers(against winner: Candidate) {
    let host = destination.host
    let overruled = race.attempts.filter { candidate(of: $0).resolver != winner.resolver }
    if winner.isSecondOpinion, let first = overruled.first {
      let refused = overruled.first { $0.failure?.failure.code.concernsCertificate == true }
      let loser = refused ?? first
      let cause = loser.failure?.failure.message ?? "it did not connect in time"
      return client.log.warnOnce(
        "using a second opinion for \(host): \(winner.described) in place of"
          + " \(candidate(of: loser).described): \(cause)", topic: "second opinion \(host)")
    }
    for other in race.attempts {
      guard let failure = other.failure?.failure, failure.code.concernsCertificate else { continue }
      client.log.warnOnce(
        "skipped \(candidate(of: other).described) for \(host): \(failure.message)")
    }
  }

  func attemptFailed(_ failure: AttemptFailure, at address: IPAddress?) {
    if failure.showsWrongCertificate,
      let candidate = candidates.first(where: { $0.address == address })
    {
      search.handle(.wrongCertificate(candidate))
    } else if failure.isInTLS {
      search.handle(failure.wasCut ? .handshakeCut : .handshakeFailed)
    }
    if failure.wasRefusedByProxy { search.handle(.proxyRefused) }
  }

  func allAttemptsFailed() { search.allAttemptsFailed() }

  func raceFailed(_ failure: Failure) { fail(failure) }

  // MARK: The result

  private func fail(_ failure: Failure) {
    guard !isOver else { return }
    end()
    delegate?.connectFailed(failure)
  }

  private func end() {
    isOver = true
    lenientHandshake.take()?.close()
    search.stop()
    proof?.cancel()
    timer = nil
  }

  private var connectFailure: ConnectFailure {
    var reasonForSystem = search.reasonForSystem
    if case .system(_, let reason) = route { reasonForSystem = reason.description }
    var command = prepared.options.suggestedCommand
    command.isForFirstHost = isFirstHost
    return ConnectFailure(
      destination: destination, attempts: attemptRecords,
      hostHeader: requestHeaders.headerValue("host"),
      reasonForSystem: reasonForSystem, command: command)
  }

  var attemptRecords: [AttemptRecord] {
    race.attempts.map {
      AttemptRecord(
        candidate: candidate(of: $0), outcome: $0.failure, certificate: $0.certificate,
        hasConnected: $0.connected != nil)
    }
  }

  /// Every entry of the race was made from a candidate, and no address is offered twice.
  func candidate(of attempt: Attempt) -> Candidate {
    candidates.first { $0.address == attempt.entry.address } ?? candidates[0]
  }
}

extension Candidate {
  /// The route to this address alone.
  package var route: Route { .known(address.map { [$0] } ?? [], source) }
}

extension RaceEntry {
  fileprivate init(_ candidate: Candidate) {
    if candidate.source == .literal {
      self = .literal(candidate.address)
    } else {
      self = candidate.address.map { .address($0, port: nil) } ?? .unresolved
    }
  }
}

extension Failure {
  static func lookupTimedOut(_ host: Bytes, after milliseconds: Int) -> Failure {
    Failure(.timedOut, "Resolving \(host) timed out after \(milliseconds) milliseconds")
  }
}
