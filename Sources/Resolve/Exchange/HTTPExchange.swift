import Base
import CCurl
import Connect
import Curl
import HTTPDNS

/// A query over HTTP or HTTPS. libcurl reuses its connection for later ones. A `QueryRun` owns it.
final class HTTPExchange: ResolverExchange, ResolverConnectionUser {
  private let loop: EventLoop
  private let connection: ResolverConnection
  private let headers: [Bytes]
  private let body: BodyBuffer?
  private let sharesConnection: Bool
  private let onConnect: (_ isNewConnection: Bool) -> Void
  private let completion: (ExchangeResult) -> Void
  private var received = Bytes()

  /// - Parameters:
  ///   - sharesConnection: Whether to wait for another's connection, which may be HTTP/2.
  ///   - onConnect: Runs inside a libcurl callback.
  init<Value>(
    _ query: Query<Value>, to endpoint: Endpoint, of resolver: Resolver, context: ExchangeContext,
    sharesConnection: Bool, onConnect: @escaping (_ isNewConnection: Bool) -> Void,
    completion: @escaping (ExchangeResult) -> Void
  ) {
    loop = context.loop
    connection = ResolverConnection(to: endpoint, of: resolver, context: context)
    headers = query.headers
    body = query.body.map(BodyBuffer.init)
    self.sharesConnection = sharesConnection
    self.onConnect = onConnect
    self.completion = completion
    connection.open(target: query.message, for: self)
  }

  func cancel() { connection.close() }

  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    let handle = try connection.makeHandle(for: destination)
    try handle.apply([
      CurlOption(CURLOPT_HTTPHEADER, .list(headers)), CurlOption(CURLOPT_USERAGENT, "ipcurl"),
      // Waiting lets the queries for A and AAAA share one HTTP/2 connection.
      CurlOption(CURLOPT_PIPEWAIT, sharesConnection && destination.url.isHTTPS),
    ])
    if let body { try handle.post(body) }
    return (handle, nil)
  }

  func connected(by attempt: Attempt) {
    let isNew = attempt.handle.number(CURLINFO_NUM_CONNECTS) > 0
    // The other family's query must not wait for this one's reply.
    if isNew { loop.post { [weak loop] in loop?.wakeWaitingTransfers() } }
    onConnect(isNew)
  }

  func connectFailed(_ error: LookupError) { finish(ExchangeResult(reply: .failure(error))) }

  func received(body: UnsafeRawBufferPointer) -> Bool {
    received.array += body
    return received.count <= Reply.sizeLimit
  }

  func transferEnded(on attempt: Attempt, failure: Failure?) {
    if received.count > Reply.sizeLimit {
      let error = LookupError.malformed("larger than \(Reply.sizeLimit) bytes")
      return finish(ExchangeResult(reply: .failure(error)))
    }
    let handle = attempt.handle
    if let failure {
      return finish(
        ExchangeResult(
          reply: .failure(.unreachable(failure.message)),
          failedOnOldConnection: handle.number(CURLINFO_NUM_CONNECTS) == 0))
    }
    let headers = handle.headers
    let reply = Reply(
      status: handle.number(CURLINFO_RESPONSE_CODE),
      age: headers.values("Age").first?.wholeNumber ?? 0,
      location: headers.values("Location").first, body: received)
    finish(
      ExchangeResult(
        reply: .success(reply), serverTime: headers.values("Date").first.flatMap(Libcurl.parseDate),
        retryAfter: headers.retryAfter,
        usedHTTP2: handle.number(CURLINFO_HTTP_VERSION) == Int(CURL_HTTP_VERSION_2_0)))
  }

  private func finish(_ result: ExchangeResult) {
    var result = result
    result.server = connection.server
    connection.close()
    completion(result)
  }
}
