import Base
import CCurl
import Connect
import Curl

/// Sends one hop's request and receives its response, on a connection that its `Connector` makes.
///
/// It may first wait for its turn at the host. It is connecting until the connector has a winner, then exchanging until libcurl ends the
/// transfer, and then over. A `ReconnectingStage` owns it.
final class NetworkStage: HopStage, ConnectorDelegate {
  /// How long to wait for the body of a redirect that is followed. Reading it only saves the
  /// connection.
  private static let redirectBodyWait: Seconds = 0.1
  /// libcurl offers a closed connection again until some request has read its end, and an idle one has none.
  private static let leaveLimit = 8

  private let hop: Hop
  private let context: TransferContext
  private let relay: ResponseRelay
  private let observer: any TransferObserver
  private let writer: QueuedWriter?
  private let headers: [Bytes]
  /// How many stages of this hop have ended with `HopResult.hasLeftConnection`.
  private let leaveCount: Int
  private var record: HopRecord
  /// The handle of the hop before. The first attempt takes it.
  private var inherited: ConfiguredHandle?
  private var connector: Connector?
  /// The handle that carries the request, once an address has connected.
  private var handle: EasyHandle?
  private let isSafeMethod: Bool
  /// Made when the transfer first has to pause.
  private var flowControl: FlowControl?
  private var redirectTimer: EventLoop.Timer?
  private var rateTimer: EventLoop.Timer?
  private var hasEnteredLimiter = false
  private var isOnInheritedConnection = false
  private var hasLeftConnection = false
  private var uploadedCount = 0
  private var turnShare = TurnShare()
  /// `nil` once the hop is over.
  private var completion: ((HopResult) -> Void)?

  private var client: Client { context.client }

  init(
    _ hop: Hop, context: TransferContext, observer: any TransferObserver, started: Seconds,
    inheriting handle: ConfiguredHandle?, conditions: [Bytes], leaveCount: Int
  ) {
    self.leaveCount = leaveCount
    self.hop = hop
    self.context = context
    self.observer = observer
    writer = observer.writer
    inherited = handle
    headers = hop.headers(from: context.options.headers) + conditions
    record = HopRecord(hop, started: started)
    isSafeMethod = record.method.isSafeMethod
    relay = ResponseRelay(
      observer: observer, prepared: context.prepared, isSafeMethod: isSafeMethod)
  }

  var progress: Progress? {
    var progress = Progress()
    guard let handle else {
      progress.wait = connector?.wait ?? .turn
      return progress
    }
    guard !relay.isDiscarding else { return nil }
    func size(_ info: CURLINFO) -> Int? { handle.number(info) > 0 ? handle.number(info) : nil }
    if relay.firstByte == nil { progress.wait = .response }
    progress.downloaded = handle.number(CURLINFO_SIZE_DOWNLOAD_T)
    progress.uploaded = handle.number(CURLINFO_SIZE_UPLOAD_T)
    progress.downloadSize = size(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T)
    progress.uploadSize = size(CURLINFO_CONTENT_LENGTH_UPLOAD_T)
    return progress
  }

  var recordSoFar: HopRecord? {
    var soFar = record
    describeResponse(in: &soFar)
    connector?.describe(in: &soFar)
    soFar.attempts = connector?.attemptRecords ?? []
    return soFar
  }

  func start(completion: @escaping (HopResult) -> Void) {
    self.completion = completion
    guard !context.isPastDeadline else { return client.loop.post(timeOut) }
    guard let limit = context.options.hostLimit else { return connect() }
    hasEnteredLimiter = true
    let mayStart = client.hostLimiter.enter(self, at: hop.url.origin, limit: limit) { [weak self] in
      self?.connect()
    }
    if mayStart { connect() }
  }

  private func connect() {
    guard completion != nil else { return }
    record.timestamps.admitted = Clock.now
    do {
      try hop.checkAllowed(context.request, log: client.log)
      let connector = try Connector(
        to: hop.destination(for: context.prepared), isFirstHost: hop.isOnFirstHost,
        requestHeaders: headers, isRepeatable: isSafeMethod, tried: context.request.triedAddresses,
        prepared: context.prepared, client: client,
        started: (context.started, record.timestamps.started), route: hop.candidate?.route)
      if let admits = context.request.admitsAddress {
        connector.admitsAddress = { [url = hop.url] in admits($0, $1, url) }
      }
      self.connector = connector
      connector.start(for: self)
    } catch {
      client.loop.post { self.finish(error) }
    }
  }

  func timeOut() {
    if let handle {
      finish(context.timeoutFailure(received: handle.number(CURLINFO_SIZE_DOWNLOAD_T)))
    } else if let connector {
      connector.timeOut()
    } else if hasEnteredLimiter {
      finish(context.timeoutFailure(received: 0))
    } else {
      finish(.lookupTimedOut(hop.url.host, after: context.elapsedMilliseconds))
    }
  }

  func cancel(_ failure: Failure) { finish(failure) }

  // MARK: The connection

  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    let reused = inherited ?? pooledHandle(for: destination)
    let configured = if let reused { reused } else { try newHandle() }
    inherited = nil
    var lines = headers
    // RFC 7838, 5.
    if destination.isDiverted, destination.overridesAltSvc, context.options.connectTo.isEmpty {
      lines.append("Alt-Used: \(destination.host):\(destination.port)")
    }
    try hop.applyHopOptions(to: configured.handle, headers: lines)
    if destination.overridesAltSvc, context.options.chosenHTTPVersion == nil {
      let version = destination.offersHTTP3 ? CURL_HTTP_VERSION_3 : CURL_HTTP_VERSION_NONE
      try configured.handle.apply(CurlOption(CURLOPT_HTTP_VERSION, Int(version)))
    }
    if context.options.recordsDetails, hop.body.impliedMethod != .getMethod {
      configured.handle.reportUploadProgress()
    }
    if needsNotes { configured.handle.enableTrace() }
    return configured
  }

  /// `ResendGuard` reads libcurl's notes for an unsafe request that may get a reused connection.
  private var needsNotes: Bool {
    guard !isSafeMethod else { return false }
    return hop.count > 0 || context.request.serial != 0 || !context.request.triedAddresses.isEmpty
  }

  func connected(by attempt: Attempt) {
    handle = attempt.handle
    relay.received(proxyHeaderLines: attempt.proxyHeaderLines)
  }

  func connectFailed(_ failure: Failure) { finish(failure) }

  private func pooledHandle(for destination: Destination) -> ConfiguredHandle? {
    usesHandlePool ? client.handlePool.take(for: context.prepared, to: destination) : nil
  }

  private func newHandle() throws(Failure) -> ConfiguredHandle {
    let handle = try EasyHandle(share: client.share)
    try hop.applyOriginOptions(to: handle, in: context)
    if client.log.trace != nil { handle.enableTrace() }
    if context.options.socketOptions != SocketOptions() {
      handle.use(context.options.socketOptions)
    }
    return (handle, nil)
  }

  /// The pool is for a first hop that has no body, and no login in its URL.
  private var usesHandlePool: Bool {
    guard hop.count == 0, case .none = hop.body, !hop.url.hasCredentials else { return false }
    return context.prepared.allowsHandleReuse
  }

  // MARK: The request and the response

  func mayRequest() -> Bool {
    guard let handle, relay.abortCause == nil else { return false }
    let transport = client.transport
    if context.options.recordsDetails || transport.isKept {
      let number = client.connectionNumbers.number(of: handle)
      record.connectionNumber = number
      isOnInheritedConnection =
        transport.isKept && client.connectionNumbers.inherited.contains(number)
    }
    if transport.isKept, let certificate = connector?.winner?.certificate {
      transport.note(certificate)
    }
    // libcurl 7.88 drops an HTTP/2 response that arrives together with a reset without an error.
    let maySend = relay.resendGuard.permitsSending(
      hasError: handle.hasReportedError, hasResponse: handle.hasResponse(toRequest:))
    guard maySend else {
      relay.abortCause = unansweredFailure(on: handle)
      return false
    }
    guard client.hsts?.upgrade(hop.url) == nil else {
      relay.abortCause = Failure(.handshakeFailed, "The URL became HTTPS after it was routed")
      relay.resendGuard.noteNotSent()
      return false
    }
    guard isSafeMethod || mayUseConnection(of: handle) else { return false }
    client.loop.gatherRequest(of: handle)
    return true
  }

  /// Keeps an unsafe request off a connection that has been closed, so that it may be sent on another.
  private func mayUseConnection(of handle: EasyHandle) -> Bool {
    let closed = handle.closedSockets(among: &client.sockets)
    guard !closed.isEmpty else { return true }
    relay.resendGuard.noteNotSent()
    // A failed write would also fail the requests whose responses wait unread on that connection.
    if client.transfers.count > 1, relay.firstByte == nil, leaveCount < Self.leaveLimit {
      leaveConnection()
    } else {
      closed.forEach(SocketsByPort.seal)
    }
    return !hasLeftConnection
  }

  /// To replace a dead connection, libcurl knows only the address that it had, which may be down now.
  /// So the hop is made again, and may then go to any of the host's addresses.
  func mayConnect() -> Bool {
    guard let handle, relay.firstByte == nil, leaveCount == 0,
      relay.resendGuard.wouldPermitSending(
        hasError: handle.hasReportedError, hasResponse: handle.hasResponse(toRequest:))
    else { return true }
    leaveConnection()
    return false
  }

  private func leaveConnection() {
    hasLeftConnection = true
    relay.abortCause = Failure(.sendError, "The connection was closed before the request was sent")
  }

  private func unansweredFailure(on handle: EasyHandle) -> Failure {
    guard !isSafeMethod, !handle.hasResponse(toRequest: 0) else {
      return Failure(
        .emptyResponse, "The server broke off its response, so the request was not sent again")
    }
    return Failure(
      .emptyResponse,
      "The connection closed without a response. The \(hop.method) may have arrived, so it was not"
        + " sent again")
  }

  func received(headerLine: Bytes) -> Bool {
    guard let handle else { return false }
    if context.options.usesCookies, headerLine.headerName == "set-cookie" {
      client.cookies.noteChange()
    }
    client.hsts?.learn(from: headerLine, of: hop.url)
    guard relay.received(headerLine: headerLine, on: handle) else { return false }
    if relay.isDiscarding, redirectTimer == nil {
      redirectTimer = client.loop.afterRunning(Self.redirectBodyWait) { [weak self] in
        if self?.relay.isDiscarding == true { self?.finish(nil) }
      }
    }
    if hasEnteredLimiter, handle.number(CURLINFO_HTTP_VERSION) >= Int(CURL_HTTP_VERSION_2_0) {
      client.hostLimiter.noteMultiplexing(at: hop.url.origin)
    }
    return true
  }

  func received(body: UnsafeRawBufferPointer) -> Bool {
    guard relay.received(body: body) else { return false }
    if let writer, writer.shouldPause { controlFlow()?.pauseReceiving(untilDrained: writer) }
    if let time = observer.pauseEnd, time > Clock.now { controlFlow()?.pauseReceiving(until: time) }
    // libcurl 7.88 reads up to a hundred times before it looks at the rate.
    if let time = earliestEnd, time > Clock.now, !Libcurl.isAtLeast(8, 1) {
      controlFlow()?.pauseReceiving(until: time)
    } else if turnShare.isUsedUp(in: client.loop.turn, at: Clock.now) {
      controlFlow()?.pauseReceiving(until: 0)
    }
    return true
  }

  func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep {
    guard let source = hop.body.source else { return .bytes(0) }
    do {
      let step = try source.read(into: buffer)
      if case .pause = step { controlFlow()?.resumeSending(whenReadable: source.file) }
      return step
    } catch {
      relay.abortCause = error
      return .abort
    }
  }

  private func controlFlow() -> FlowControl? {
    if flowControl == nil { flowControl = handle.map { FlowControl(of: $0, loop: client.loop) } }
    return flowControl
  }

  func rewindUpload(to offset: Int) -> Bool { hop.body.source?.rewind(to: offset) ?? true }

  func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) {
    if kind == .note { relay.resendGuard.receivedNote(Bytes(data)) }
    let subject = (context.request.serial, record.connectionNumber)
    client.log.trace?(kind, data, subject)
  }

  func uploaded(_ count: Int) {
    if count != uploadedCount { record.timestamps.sent = Clock.now }
    uploadedCount = count
  }

  func transferEnded(on attempt: Attempt, failure: Failure?) {
    var failure = failure
    if failure?.code == .emptyResponse, attempt.handle.hasResponse(toRequest: 0),
      relay.response == nil
    {
      failure?.message = "The server broke off its response"
    }
    // libcurl has failed to connect for a resend. "Could not connect" would say that nothing was sent.
    if failure?.code == .couldNotConnect, !isSafeMethod, relay.response == nil,
      !relay.resendGuard.wasNotSent
    {
      failure = unansweredFailure(on: attempt.handle)
    }
    // libcurl takes a redirect for the final response, and so applies resuming, size limits and
    // decoding to its body. A failure in that body does not matter, unless it is a timeout.
    let concernsDiscardedBody = relay.isDiscarding && failure?.code != .timedOut
    if let cause = relay.abortCause ?? (concernsDiscardedBody ? nil : failure) {
      return finish(cause)
    }
    guard let time = earliestEnd else { return finish(nil) }
    // libcurl waits between its reads but not after the last, so a body of a few reads is not slowed.
    rateTimer = client.loop.at(time) { [weak self] in self?.finish(nil) }
  }

  /// When the bytes so far will have taken as long as `--limit-rate` demands; `nil` without a limit.
  private var earliestEnd: Seconds? {
    guard let rate = context.options.rateLimit, rate > 0, let winner = connector?.winner,
      let ready = winner.ready
    else { return nil }
    let counts = [CURLINFO_SIZE_DOWNLOAD_T, CURLINFO_SIZE_UPLOAD_T].map(winner.handle.number)
    return ready + Seconds(counts.max() ?? 0) / Seconds(rate)
  }

  // MARK: The end

  private func finish(_ failure: Failure?) {
    guard let completion = completion.take() else { return }
    let wasPaused = flowControl.take() != nil
    redirectTimer = nil
    rateTimer = nil
    if hasEnteredLimiter { client.hostLimiter.leave(self, at: hop.url.origin) }
    describeResponse(in: &record)
    guard let connector else { return completion(HopResult(record: record, failure: failure)) }
    if handle == nil { relay.received(proxyHeaderLines: connector.lastProxyHeaderLines) }
    connector.describe(in: &record)
    // In two steps, because libcurl traces the end of an attempt, and the trace reads the record.
    connector.close()
    record.attempts = connector.attemptRecords
    let destination = connector.destination
    // Do not pool a handle that was paused: it may still be paused.
    if let handle, failure == nil, record.redirectTarget == nil, usesHandlePool, !wasPaused {
      client.handlePool.keep(handle, for: context.prepared, to: destination)
    }
    completion(
      HopResult(
        record: record, failure: failure,
        handle: handle.map { ($0, destination) },
        usedInheritedConnection: isOnInheritedConnection,
        usedHeldConnection: connector.winner?.wasHeld == true, hasLeftConnection: hasLeftConnection,
        wasNotSent: relay.resendGuard.wasNotSent))
  }

  private func describeResponse(in record: inout HopRecord) {
    record.timestamps.firstByte = relay.firstByte
    record.timestamps.ended = Clock.now
    record.setResponse(finalResponse, redirects: context.options.redirects)
  }

  /// The status is libcurl's, because a response that was cut off in its head has one too, and one
  /// that does not meet `-z` counts as a 304.
  private var finalResponse: ResponseHead? {
    guard let handle, case let status = handle.number(CURLINFO_RESPONSE_CODE), status > 0 else {
      return relay.response
    }
    return ResponseHead(status: status, headers: relay.response?.headers ?? handle.headers)
  }
}
