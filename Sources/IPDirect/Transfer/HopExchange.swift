import Base
import CCurl
import Curl
import HTTPDNS
import TLS

/// Carries one hop from its lookup to the end of its reply.
final class HopExchange: RaceDelegate {
  private let hop: Hop
  private let transfer: Transfer
  private var inherited: EasyHandle?
  private var record: HopRecord
  private var race: AddressRace?
  private var search: AddressSearch?
  private var atsProbe: ATSProbe?
  private var connectTimer: EventLoop.Token?
  private var uploadWatch: EventLoop.Token?
  private var relay: ResponseRelay
  private var isOver = false

  private var engine: Engine { transfer.engine }
  private var options: RequestOptions { transfer.request.options }

  init(_ hop: Hop, of transfer: Transfer, started: Seconds, inheriting handle: EasyHandle?) {
    self.hop = hop
    self.transfer = transfer
    inherited = handle
    relay = ResponseRelay(
      observer: transfer.observer, followsRedirects: transfer.request.options.redirects.follows,
      recordsHeaders: transfer.request.options.recordsHeaders)
    record = HopRecord(
      url: hop.url, method: hop.method, referer: hop.referer,
      timestamps: Timestamps(started: started))
  }

  /// The hop is the request as it was given, with nothing of HSTS or the HTTP cache about it.
  private var isPlainFirstHop: Bool {
    hop.count == 0 && engine.hsts == nil && options.httpCache == nil
  }

  var progress: Progress? {
    guard let handle = race?.winner?.handle, !relay.isDiscarding else { return nil }
    var progress = Progress()
    progress.downloaded = handle.number(CURLINFO_SIZE_DOWNLOAD_T)
    progress.uploaded = handle.number(CURLINFO_SIZE_UPLOAD_T)
    let sizes = [CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, CURLINFO_CONTENT_LENGTH_UPLOAD_T].map(
      handle.number)
    progress.downloadSize = sizes[0] > 0 ? sizes[0] : nil
    progress.uploadSize = sizes[1] > 0 ? sizes[1] : nil
    return progress
  }

  func start() {
    if let deadline = transfer.deadline, Clock.now >= deadline { return timeOut() }
    do {
      try hop.checkAllowed(transfer.request, engine: engine)
      let destination = hop.destination(transfer.request, proxies: engine.proxyVariables)
      let route = try engine.route(
        to: destination, options: options, isFirstHost: hop.isOnFirstHost)
      let names = engine.names(for: options, trust: transfer.request.trust)
      let health =
        if case .httpdns = route { names.addressHealth } else { names.transientAddressHealth }
      let race = AddressRace(
        engine: engine, destination: destination, health: health, delay: options.raceDelay)
      let rules = FallbackState.Rules(
        isVerified: hop.url.isHTTPS && destination.trust.options.verifies,
        fallsBack: options.dns.fallsBack,
        allowsExpired: options.dns.allowsExpired,
        family: destination.proxy?.kind == .socks4 ? .v4 : options.network.family)
      let limit = [options.connectTimeout, options.maxTime].compactMap { $0 }.min()
      let search = AddressSearch(
        for: destination.host, route: route, rules: rules,
        limits: .init(connect: limit, shortensWaitAfterOutage: true),
        names: names, log: engine.log, started: record.timestamps.started)
      self.race = race
      self.search = search
      race.delegate = self
      connectTimer = options.connectTimeout.map {
        engine.loop.after($0) { [weak self] in self?.timeOut() }
      }
      if let reason = route.reasonResolversAreSkipped {
        engine.log.note("\(destination.host) is left to system DNS: \(reason)")
      }
      search.start { [weak self] in self?.searchUpdated($0) }
    } catch {
      finish(error)
    }
  }

  private func searchUpdated(_ update: AddressSearch.Update) {
    guard let race else { return }
    let host = race.destination.host
    switch update {
    case .candidates(let candidates):
      if let first = candidates.first, first.address != nil,
        first.source != .literal || IPAddress(host) == nil
      {
        engine.log.note(
          "\(host) is at \(candidates.compactMap(\.address).listed) (\(first.source.rawValue)"
            + (first.resolver.map { ", from \($0)" } ?? "")
            + (first.timeToLive.map { ", TTL \($0) s" } ?? "") + ")")
      }
      race.enter(candidates)
    case .gaveUp(let causes):
      giveUp(
        lookupFailure: race.attempts.isEmpty
          ? Failure(.couldNotResolveHost, "Could not resolve host: \(host) (\(causes.listed))")
          : nil)
    }
  }

  // MARK: The race

  func handshakeFailed() { search?.handshakeFailed() }

  func makeHandle() throws(Failure) -> EasyHandle {
    let handle: EasyHandle
    if let inherited {
      handle = inherited
      self.inherited = nil
    } else if isPlainFirstHop, let spare = engine.handlePool.take(for: transfer.request) {
      handle = spare
    } else {
      handle = try EasyHandle(share: engine.share)
      try hop.prepare(handle, for: transfer.request)
      if engine.log.trace != nil { handle.enableTrace() }
    }
    try hop.applyHopOptions(handle, for: transfer.request, destination: race?.destination)
    return handle
  }

  func raceWon(by attempt: Attempt) {
    search?.stop()
    engine.loop.cancel(connectTimer)
    for other in race?.attempts ?? [] where other !== attempt {
      guard let skipped = other.result, let failure = skipped.failure,
        failure.code.concernsCertificate
      else { continue }
      engine.log.warnOnce(
        "skipped \(skipped.candidate.described) for \(hop.url.host): \(failure.message)")
    }
    relay.show(attempt.earlyHeaderLines)
  }

  func mayRequest() -> Bool { relay.abortCause == nil }

  func allAttemptsFailed() { search?.allAttemptsFailed() }

  func raceFailed(_ failure: Failure) { finish(failure) }

  func winnerFinished(_ attempt: Attempt, failure: Failure?) {
    // To libcurl a redirect is the final reply, so it holds it to resuming, size limits and decoding.
    let concernsDiscardedBody = relay.isDiscarding && failure?.code != .timedOut
    finish(relay.abortCause ?? (concernsDiscardedBody ? nil : failure))
  }

  private func giveUp(lookupFailure: Failure?) {
    guard lookupFailure == nil, let race else { return finish(lookupFailure) }
    let failure = ConnectFailure(race: race, headers: hop.headers(from: options.headers))
      .explained()
    guard failure.code == .handshakeFailed, transfer.request.trust.options.appliesATS,
      atsProbe == nil,
      let stalled = race.attempts.first(where: { $0.result?.failure?.code == .handshakeFailed }),
      stalled.result?.problems.isEmpty == true
    else { return finish(failure) }
    atsProbe = ATSProbe(
      engine: engine, destination: race.destination, candidate: stalled.candidate
    ) {
      [weak self] problem in
      let place = "\(race.destination.url.host) at \(stalled.candidate.described)"
      self?.finish(problem.map { Failure(.handshakeFailed, "\(place): \($0)") } ?? failure)
    }
  }

  func timeOut() {
    let elapsed = (Clock.now - transfer.started).wholeMilliseconds
    if let received = race?.winner?.handle.number(CURLINFO_SIZE_DOWNLOAD_T) {
      return finish(
        Failure(
          .timedOut,
          "Operation timed out after \(elapsed) milliseconds with \(received) bytes received"))
    }
    guard let race, !race.attempts.isEmpty else {
      return finish(
        Failure(.timedOut, "Resolving \(hop.url.host) timed out after \(elapsed) milliseconds"))
    }
    race.stop()
    finish(
      ConnectFailure(race: race, headers: hop.headers(from: options.headers)).explained(
        timedOutAfter: elapsed))
  }

  // MARK: The reply

  func received(headerLine: Bytes) -> Bool {
    guard let handle = race?.winner?.handle else { return false }
    return relay.received(headerLine: headerLine, on: handle)
  }

  func received(body: UnsafeRawBufferPointer) -> Bool { relay.received(body: body) }

  func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep {
    guard let source = hop.body.source else { return .bytes(0) }
    do {
      let step = try source.read(into: buffer, deadline: transfer.deadline)
      if case .pause = step {
        engine.loop.cancel(uploadWatch)
        uploadWatch = engine.loop.whenReadable(source.file.descriptor) { [weak self] in
          self?.race?.winner?.handle.resume()
        }
      }
      return step
    } catch {
      relay.abortCause = error
      return .abort
    }
  }

  func rewindUpload(to offset: Int) -> Bool { hop.body.source?.rewind(to: offset) ?? true }

  func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) { engine.log.trace?(kind, data) }

  // MARK: The end

  func finish(_ failure: Failure?) {
    guard !isOver else { return }
    isOver = true
    for token in [connectTimer, uploadWatch] { engine.loop.cancel(token) }
    search?.stop()
    atsProbe?.cancel()
    record.response = relay.response
    record.timestamps.firstByte = relay.firstByte
    record.timestamps.ended = Clock.now
    if let race, let search {
      if race.winner == nil { relay.show(race.attempts.last?.earlyHeaderLines ?? []) }
      record.addresses = search.offered
      record.absorb(race, lookupTime: search.lookupTime)
    }
    if let location = record.response.flatMap(RedirectPolicy.location) {
      record.redirectTarget = try? hop.url.following(
        location, keepingDots: options.redirects.keepsDotSegments)
    }
    if failure == nil, isPlainFirstHop, record.redirectTarget == nil,
      let handle = race?.winner?.handle
    {
      engine.handlePool.keep(handle, of: transfer.request)
    }
    transfer.hopEnded(hop, record: record, handle: race?.winner?.handle, failure: failure)
  }
}
