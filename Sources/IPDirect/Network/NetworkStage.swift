import Base
import CCurl
import Connect
import Curl

/// Sends one hop's request and receives its response, on a connection that its `Connector` makes.
///
/// It is connecting until the connector has a winner, then exchanging until libcurl ends the
/// transfer, and then over. A `Transfer` owns it, directly or through a `CachingStage`.
final class NetworkStage: HopStage, ConnectorDelegate {
  private let hop: Hop
  private let context: TransferContext
  private let relay: ResponseRelay
  private let writer: QueuedWriter?
  private let headers: [Bytes]
  private var record: HopRecord
  /// The handle of the hop before. The first attempt takes it.
  private var inherited: ConfiguredHandle?
  private var connector: Connector?
  /// Made when the transfer first has to pause.
  private var flowControl: FlowControl?
  /// `nil` once the hop is over.
  private var completion: ((HopResult) -> Void)?

  private var client: Client { context.client }
  /// The handle that carries the request, once an address has connected.
  private var handle: EasyHandle? { connector?.winner?.handle }

  /// - Parameter conditions: Header lines that the HTTP cache adds to revalidate a stored response.
  init(
    _ hop: Hop, context: TransferContext, observer: any TransferObserver, started: Seconds,
    inheriting handle: ConfiguredHandle?, conditions: [Bytes] = []
  ) {
    self.hop = hop
    self.context = context
    writer = observer.writer
    inherited = handle
    headers = hop.headers(from: context.options.headers) + conditions
    record = HopRecord(hop, started: started)
    relay = ResponseRelay(
      observer: observer, followsRedirects: context.options.redirects.follows,
      recordsHeaders: context.options.recordsHeaders,
      resendGuard: ResendGuard(negotiatesLogin: context.options.negotiatesLogin))
  }

  var progress: Progress? {
    guard let handle, !relay.isDiscarding else { return nil }
    func size(_ info: CURLINFO) -> Int? { handle.number(info) > 0 ? handle.number(info) : nil }
    var progress = Progress()
    progress.downloaded = handle.number(CURLINFO_SIZE_DOWNLOAD_T)
    progress.uploaded = handle.number(CURLINFO_SIZE_UPLOAD_T)
    progress.downloadSize = size(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T)
    progress.uploadSize = size(CURLINFO_CONTENT_LENGTH_UPLOAD_T)
    return progress
  }

  func start(completion: @escaping (HopResult) -> Void) {
    self.completion = completion
    guard !context.isPastDeadline else { return timeOut() }
    do {
      try hop.checkAllowed(context.request, log: client.log)
      let connector = try Connector(
        to: hop.destination(for: context.prepared), isFirstHost: hop.isOnFirstHost,
        requestHeaders: headers, tried: context.request.triedAddresses, prepared: context.prepared,
        client: client,
        started: (context.started, record.timestamps.started))
      self.connector = connector
      connector.start(for: self)
    } catch {
      finish(error)
    }
  }

  func timeOut() {
    if let handle {
      finish(context.timeoutFailure(received: handle.number(CURLINFO_SIZE_DOWNLOAD_T)))
    } else if let connector {
      connector.timeOut()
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
    return configured
  }

  func connected(by attempt: Attempt) { relay.received(proxyHeaderLines: attempt.proxyHeaderLines) }

  func connectFailed(_ failure: Failure) { finish(failure) }

  private func pooledHandle(for destination: Destination) -> ConfiguredHandle? {
    usesHandlePool ? client.handlePool.take(for: context.prepared, to: destination) : nil
  }

  private func newHandle() throws(Failure) -> ConfiguredHandle {
    let handle = try EasyHandle(share: client.share)
    try hop.applyOriginOptions(to: handle, in: context)
    if client.log.trace != nil { handle.enableTrace() }
    if context.options.hasSingleLocalPort { handle.shareLocalPort() }
    return ConfiguredHandle(handle)
  }

  /// The pool is for a first hop that has no body, no login in its URL, and no upgrade by HSTS.
  private var usesHandlePool: Bool {
    guard hop.count == 0, case .none = hop.body, !hop.url.hasCredentials else { return false }
    return context.prepared.allowsHandleReuse && client.hsts == nil
  }

  // MARK: The request and the response

  func mayRequest() -> Bool {
    guard let handle, relay.abortCause == nil else { return false }
    // libcurl 7.88 drops an HTTP/2 response that arrives together with a reset without an error.
    if relay.resendGuard.permitsSending(hasResponse: handle.hasResponse(toRequest:)) {
      return true
    }
    relay.abortCause = Failure(
      .emptyResponse, "The server broke off its response, so the request was not sent again")
    return false
  }

  func received(headerLine: Bytes) -> Bool {
    guard let handle else { return false }
    return relay.received(headerLine: headerLine, on: handle)
  }

  func received(body: UnsafeRawBufferPointer) -> Bool {
    guard relay.received(body: body) else { return false }
    if let writer, writer.shouldPause { controlFlow()?.pauseReceiving(untilDrained: writer) }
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

  func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) { client.log.trace?(kind, data) }

  func transferEnded(on attempt: Attempt, failure: Failure?) {
    var failure = failure
    if failure?.code == .emptyResponse, attempt.handle.hasResponse(toRequest: 0),
      relay.response == nil
    {
      failure?.message = "The server broke off its response"
    }
    // libcurl takes a redirect for the final response, and so applies resuming, size limits and
    // decoding to its body. A failure in that body does not matter, unless it is a timeout.
    let concernsDiscardedBody = relay.isDiscarding && failure?.code != .timedOut
    finish(relay.abortCause ?? (concernsDiscardedBody ? nil : failure))
  }

  // MARK: The end

  private func finish(_ failure: Failure?) {
    guard let completion else { return }
    self.completion = nil
    flowControl?.stop()
    record.timestamps.firstByte = relay.firstByte
    record.timestamps.ended = Clock.now
    record.setResponse(finalResponse, redirects: context.options.redirects)
    guard let connector else { return completion(HopResult(record: record, failure: failure)) }
    if handle == nil { relay.received(proxyHeaderLines: connector.lastProxyHeaderLines) }
    connector.close(into: &record)
    let destination = connector.destination
    // A handle that has been paused may have ended so.
    if let handle, failure == nil, record.redirectTarget == nil, usesHandlePool, flowControl == nil
    {
      client.handlePool.keep(handle, for: context.prepared, to: destination)
    }
    completion(
      HopResult(
        record: record, failure: failure,
        handle: handle.map { ConfiguredHandle($0, setUpFor: destination) }))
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
