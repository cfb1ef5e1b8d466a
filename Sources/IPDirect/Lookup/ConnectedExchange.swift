import Base
import CCurl
import Curl
import HTTPDNS

/// A query over HTTP, TCP or TLS. libcurl makes the connection in all three, so they share the race
/// over addresses, the proxy and the certificate check.
final class ConnectedExchange: ResolverExchange, RaceDelegate {
  private unowned let engine: Engine
  private let message: Bytes
  private let isHTTP: Bool
  private let takesCAField: Bool
  private let completion: (ExchangeResult) -> Void
  private var settings: [CurlOption] = []
  private var race: AddressRace?
  private var received = Bytes()
  private var token: EventLoop.Token?

  init(
    message: Bytes, headers: [Bytes], to endpoint: Endpoint, resolver: Resolver, names: NameService,
    completion: @escaping (ExchangeResult) -> Void
  ) {
    engine = names.engine
    self.message = message
    self.completion = completion
    isHTTP = endpoint.transport == .http || endpoint.transport == .https
    takesCAField = !resolver.isDoHURL && !names.options.isDefaultChain
    let isSecure = endpoint.isSecure
    do throws(Failure) {
      let url = try URL(
        "\(isSecure ? "https" : "http")://\(endpoint.host):\(endpoint.port)\(isHTTP ? message : "/")"
      )
      settings = [CurlOption(CURLOPT_URL, url.text), CurlOption(CURLOPT_TCP_NODELAY, true)]
      if isHTTP {
        // Waiting lets A and AAAA share one HTTP/2 connection.
        settings += [
          CurlOption(CURLOPT_HTTPHEADER, .list(headers)), CurlOption(CURLOPT_PIPEWAIT, isSecure),
          CurlOption(CURLOPT_USERAGENT, "ipcurl"),
        ]
      } else {
        settings += [
          CurlOption(CURLOPT_CONNECT_ONLY, true), CurlOption(CURLOPT_SSL_ENABLE_ALPN, false),
          CurlOption(CURLOPT_HTTPPROXYTUNNEL, true),
        ]
      }
      if resolver.isDoHURL, names.options.checksDoHStatus {
        settings.append(CurlOption(CURLOPT_SSL_VERIFYSTATUS, true))
      }
      let destination = Destination(
        url: url, network: names.network, trust: try names.trust(for: resolver),
        proxies: engine.proxyVariables, resolveTable: names.resolveTable)
      let race = AddressRace(engine: engine, destination: destination, health: names.addressHealth)
      self.race = race
      race.delegate = self
      findServers(of: endpoint, for: race)
    } catch {
      token = engine.loop.soon { [weak self] in self?.finish(.failure(.unreachable(error.message)))
      }
    }
  }

  func cancel() {
    engine.loop.cancel(token)
    race?.stop()
    race = nil
  }

  private func findServers(of endpoint: Endpoint, for race: AddressRace) {
    let destination = race.destination
    // A wildcard is meant for the request, and would hand a stranger the resolver's secrets.
    let pinned = destination.resolveTable.addresses(
      of: destination.host, port: destination.port, byWildcard: false)
    let servers = pinned?.map { Endpoint.Server(address: $0) } ?? endpoint.servers
    guard servers.isEmpty else {
      return race.enter(
        servers.map { Candidate(address: $0.address, source: .pinned, port: $0.port) })
    }
    guard destination.url.address == nil, destination.proxy?.resolvesNames != true else {
      return race.enter([Candidate(address: destination.url.address, source: .literal)])
    }
    engine.system.lookUp(destination.host, family: nil) { [weak self] result in
      guard let self, let race = self.race else { return }
      switch result {
      case .success(let addresses):
        race.enter(addresses.map { Candidate(address: $0, source: .system) })
      case .failure(let failure):
        finish(
          .failure(.unreachable("its own name does not resolve: \(failure.message); give address="))
        )
      }
    }
  }

  func makeHandle() throws(Failure) -> EasyHandle {
    // No share handle: a request's cookies never reach a resolver.
    let handle = try EasyHandle()
    try handle.apply(settings)
    return handle
  }

  func received(body: UnsafeRawBufferPointer) -> Bool {
    received.array += body
    return received.count <= Reply.sizeLimit
  }

  func raceWon(by attempt: Attempt) {
    // The other family's query must not wait for this one's reply.
    engine.loop.soon { [weak loop = engine.loop] in loop?.wakeWaitingTransfers() }
  }

  func winnerFinished(_ attempt: Attempt, failure: Failure?) {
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

  func allAttemptsFailed() {
    let results = race?.attempts.compactMap(\.result) ?? []
    // An address family that this machine lacks says the least about the resolver.
    if let bad = results.first(where: { $0.failure?.code.concernsCertificate == true })?.failure {
      let isUntrusted = results.contains { $0.problems.contains(where: \.isAboutIssuer) }
      return finish(
        .failure(
          .badCertificate(
            bad.message + (isUntrusted && takesCAField ? "; a private CA goes in cacert=" : ""))))
    }
    if results.contains(where: \.wasRefused) { return finish(.failure(.refused)) }
    finish(.failure(.unreachable(results.first?.failure?.message ?? "no address")))
  }

  func raceFailed(_ failure: Failure) {
    finish(
      .failure(
        race?.attempts.last?.result?.wasRefused == true ? .refused : .unreachable(failure.message)))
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
      token = engine.loop.whenReadable(handle.socket) { [weak self] in self?.readFromStream(handle)
      }
    } catch {
      finish(.failure(.unreachable(error.message)))
    }
  }

  private func finish(_ reply: Result<Reply, LookupError>, serverTime: Int? = nil) {
    let server = race?.winner?.candidate.address
    cancel()
    completion(ExchangeResult(reply: reply, server: server, serverTime: serverTime))
  }
}
