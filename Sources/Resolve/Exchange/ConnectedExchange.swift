import Base
import CCurl
import Connect
import Curl
import HTTPDNS
import TLS

/// A query over HTTP, TCP or TLS. libcurl makes the connection in all three, so they have the same
/// race over addresses, the same proxies and the same certificate check. A `ResolverCall` owns it.
final class ConnectedExchange: ResolverExchange, RaceDelegate, ConnectionUser {
  private let loop: EventLoop
  private let message: Bytes
  private let isHTTP: Bool
  /// Whether the resolver has a spec, in which the user could give `cacert=`.
  private let takesCAField: Bool
  private let completion: (ExchangeResult) -> Void
  private var curlOptions: [CurlOption]
  private var race: AddressRace?
  private var received = Bytes()
  private var token: EventLoop.Token?

  init(
    message: Bytes, headers: [Bytes], to endpoint: Endpoint, resolver: Resolver,
    context: ExchangeContext, completion: @escaping (ExchangeResult) -> Void
  ) {
    let options = context.access.options
    loop = context.dialer.loop
    self.message = message
    self.completion = completion
    isHTTP = endpoint.scheme == .http || endpoint.scheme == .https
    takesCAField = !resolver.isDoHURL && !options.isDefaultChain
    curlOptions =
      isHTTP ? Self.httpOptions(headers: headers, isSecure: endpoint.isSecure) : Self.streamOptions
    if resolver.isDoHURL, options.checksDoHStatus {
      curlOptions.append(CurlOption(CURLOPT_SSL_VERIFYSTATUS, true))
    }
    do {
      try connect(to: endpoint, of: resolver, context: context)
    } catch {
      token = loop.soon { [weak self] in self?.finish(.failure(.unreachable(error.message))) }
    }
  }

  func cancel() {
    loop.cancel(token)
    race?.stop()
    race = nil
  }

  // MARK: Connecting

  private static func httpOptions(headers: [Bytes], isSecure: Bool) -> [CurlOption] {
    [
      CurlOption(CURLOPT_HTTPHEADER, .list(headers)), CurlOption(CURLOPT_USERAGENT, "ipcurl"),
      // Waiting lets the queries for A and AAAA share one HTTP/2 connection.
      CurlOption(CURLOPT_PIPEWAIT, isSecure),
    ]
  }

  private static var streamOptions: [CurlOption] {
    [
      CurlOption(CURLOPT_CONNECT_ONLY, true), CurlOption(CURLOPT_SSL_ENABLE_ALPN, false),
      CurlOption(CURLOPT_HTTPPROXYTUNNEL, true),
    ]
  }

  private func connect(to endpoint: Endpoint, of resolver: Resolver, context: ExchangeContext)
    throws(Failure)
  {
    let target = isHTTP ? message : "/"
    let url = try URL("\(endpoint.origin.scheme)://\(endpoint.host):\(endpoint.port)\(target)")
    curlOptions += [CurlOption(CURLOPT_URL, url.text), CurlOption(CURLOPT_TCP_NODELAY, true)]
    let profile = try context.access.profile(for: resolver, policies: context.trust)
    let destination = Destination(url: url, profile: profile)
    let race = AddressRace(to: destination, dialer: context.dialer, ranking: context.addressHealth)
    race.delegate = self
    race.user = self
    self.race = race
    if let entries = Self.knownEntries(for: destination, of: endpoint) {
      return race.enter(entries)
    }
    context.system.lookUp(destination.host, family: nil) { [weak self] in
      self?.enter(fromSystem: $0)
    }
  }

  /// `nil` if the resolver's own name has to be looked up in system DNS.
  private static func knownEntries(for destination: Destination, of endpoint: Endpoint)
    -> [RaceEntry]?
  {
    // A wildcard in `--resolve` is meant for the request. It would send the resolver's secrets to
    // the server under test.
    let pinned = destination.profile.resolveTable.addresses(
      of: destination.host, port: destination.port, byWildcard: false)
    if let pinned { return pinned.map { .address($0, port: nil) } }
    if !endpoint.servers.isEmpty {
      return endpoint.servers.map { .address($0.address, port: $0.port) }
    }
    if let address = destination.url.address { return [.literal(address)] }
    return destination.proxy?.resolvesNames == true ? [.unresolved] : nil
  }

  private func enter(fromSystem result: Result<[IPAddress], Failure>) {
    guard let race else { return }
    switch result {
    case .success(let addresses): race.enter(addresses.map { .address($0, port: nil) })
    case .failure(let failure):
      let cause = "its own name does not resolve: \(failure.message); give address="
      finish(.failure(.unreachable(cause)))
    }
  }

  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    // The handle has no share, so a request's cookies never reach a resolver.
    let handle = try EasyHandle()
    try handle.apply(curlOptions)
    return ConfiguredHandle(handle)
  }

  func raceWon(by attempt: Attempt) {
    // The other family's query must not wait for this one's reply.
    loop.soon { [weak loop] in loop?.wakeWaitingTransfers() }
  }

  func attemptFailed(_ failure: AttemptFailure) {}

  /// Reports the most specific failure. An address of a family that this machine lacks always
  /// fails.
  func allAttemptsFailed() {
    let failures = race?.attempts.compactMap(\.failure) ?? []
    if let refused = failures.first(where: \.failure.code.concernsCertificate) {
      let isUntrusted = failures.contains { $0.problems.contains(where: \.isAboutIssuer) }
      let advice = isUntrusted && takesCAField ? "; a private CA goes in cacert=" : ""
      return finish(.failure(.badCertificate(refused.failure.message + advice)))
    }
    if failures.contains(where: \.wasRefused) { return finish(.failure(.refused)) }
    finish(.failure(.unreachable(failures.first?.failure.message ?? "no address")))
  }

  func raceFailed(_ failure: Failure) {
    let wasRefused = race?.attempts.last?.failure?.wasRefused == true
    finish(.failure(wasRefused ? .refused : .unreachable(failure.message)))
  }

  // MARK: The reply

  func received(body: UnsafeRawBufferPointer) -> Bool {
    received.array += body
    return received.count <= Reply.sizeLimit
  }

  func transferEnded(on attempt: Attempt, failure: Failure?) {
    if received.count > Reply.sizeLimit {
      return finish(.failure(.malformed("larger than \(Reply.sizeLimit) bytes")))
    }
    if let failure { return finish(.failure(.unreachable(failure.message))) }
    guard isHTTP else { return sendOverStream(attempt.handle) }
    let headers = attempt.handle.headers
    let reply = Reply(
      status: attempt.handle.number(CURLINFO_RESPONSE_CODE),
      age: headers.values("Age").first?.wholeNumber ?? 0, body: received)
    finish(.success(reply), serverTime: headers.values("Date").first.flatMap(Libcurl.parseDate))
  }

  /// RFC 7766: over a stream, each message follows its length.
  private func sendOverStream(_ handle: EasyHandle) {
    do {
      let length = [
        UInt8(truncatingIfNeeded: message.count >> 8), UInt8(truncatingIfNeeded: message.count),
      ]
      try handle.send(Bytes(length) + message)
      readFromStream(handle)
    } catch {
      finish(.failure(.unreachable(error.message)))
    }
  }

  private func readFromStream(_ handle: EasyHandle) {
    do {
      while let more = try handle.receive() {
        guard !more.isEmpty else {
          return finish(.failure(.malformed("the connection closed early")))
        }
        received += more
        guard received.count >= 2 else { continue }
        let end = 2 + Int(received[0]) << 8 + Int(received[1])
        if received.count >= end { return finish(.success(Reply(body: received.slice(2..<end)))) }
      }
      token = loop.whenReadable(handle.socket) { [weak self] in self?.readFromStream(handle)
      }
    } catch {
      finish(.failure(.unreachable(error.message)))
    }
  }

  private func finish(_ reply: Result<Reply, LookupError>, serverTime: Int? = nil) {
    let server = race?.winner?.entry.address
    cancel()
    completion(ExchangeResult(reply: reply, server: server, serverTime: serverTime))
  }
}
