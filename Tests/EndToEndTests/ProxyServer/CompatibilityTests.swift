import Foundation
import Lab
import Testing

/// What works without the proxy works through it.
@Suite(.sideBySide) struct CompatibilityTests {
  let proxy: ServedProxy

  init() throws { proxy = try ServedProxy(Client()) }

  @Test(arguments: [(Certificate.valid, "200"), (.wrongName, "502"), (.selfSigned, "502")])
  func httpsURLIsServedAndVerified(certificate: Certificate, status: String) throws {
    let server = try WebServer(tls: TLS(certificate)) { .text("<\($0.path)>") }
    let wire = try proxy.send(
      "GET \(server.url("/a")) HTTP/1.1\r\n\r\nGET \(server.url("/b")) HTTP/1.1\r\nConnection: close\r\n\r\n"
    )
    let text = wire.readToEnd().text
    #expect(text.hasPrefix("HTTP/1.1 \(status)"), "\(text)")
    #expect(server.requests.map(\.path) == (status == "200" ? ["/a", "/b"] : []))
    #expect(server.connections.count == 1)
  }

  @Test func largeBodiesPassBothWaysOverTLS() throws {
    let server = try WebServer(tls: .valid) { Reply(body: $0.body).delayed(by: 0.2) }
    let body = Data((0..<1_000_000).map { "\($0)\n" }.joined())
    let wire = try proxy.send(
      "PUT \(server.url()) HTTP/1.1\r\nContent-Length: \(body.count)\r\nConnection: close\r\n\r\n")
    wire.send(body)
    #expect(wire.readHead().contains(" 200 "))
    #expect(wire.readToEnd() == body)
  }

  @Test func httpsURLTakesATunnelThroughAnUpstreamProxy() throws {
    let (upstream, server) = (try Proxy(), try WebServer(tls: .valid))
    let chained = try ServedProxy(Client(), "--proxy", upstream.url, "--tunnel-ip")
    let text = try chained.send("GET \(server.url()) HTTP/1.0\r\n\r\n").readToEnd().text
    #expect(text.hasSuffix("ok") && server.received.text.hasPrefix("GET / "), "\(text)")
    #expect(Set(upstream.requests.map(\.method)) == ["CONNECT"])
    withExtendedLifetime(chained) {}
  }

  @Test(arguments: ["QUERY", "PURGE-ALL", "get"]) func anyMethodPasses(method: String) throws {
    let server = try WebServer()
    #expect(try proxy.curl("-X", method, "-d", "body", server.url()).out == "ok")
    #expect(server.requests.map(\.method) == [method] && server.requests[0].body.text == "body")
  }

  @Test(arguments: ["ws", "wss"]) func webSocketURLIsServed(scheme: String) throws {
    let server = try WebServer(tls: scheme == "wss" ? .valid : nil) { _ in
      .raw("HTTP/1.1 101 Go\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\nframe")
    }
    let wire = try proxy.send(
      "GET \(scheme)://\(server.host):\(server.port)/chat HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    )
    #expect(wire.readHead().hasPrefix("HTTP/1.1 101"))
    #expect(wire.read(count: 5).text == "frame")
  }

  @Test(arguments: [
    "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nContent-Length: 2, 2\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\nContent-Length: 2\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nX Y: 1\r\nX-Z : 2\r\nX-é: 3\r\nX-(a): 4\r\n\r\nok",
    "HTTP/1.1 200 O\u{1}K\r\nX: a\u{1}b\u{7F}\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nX: a\r\n b\r\n\r\nok", "HTTP/1.1 200\nContent-Length: 2\n\nok",
    "HTTP/2 200\r\n\r\nok", "HTTP/1.1 200 OK\r\nContent-Length: 2,\r\n\r\nok",
    "HTTP/1.1 100 Go\r\n\r\n\r\nHTTP/1.1 200 OK\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2  \r\nok\r\n0\r\n\r\n",
    "HTTP/1.1 200 OK\r\n\(String(repeating: "X: \(String(repeating: "a", count: 997))\r\n", count: 90))\r\nok",
  ])
  func responseThatCurlAcceptsPasses(response: String) throws {
    let server = try WebServer { _ in .raw(response) }
    let outcome = try proxy.curl(server.url())
    #expect(outcome.code == 0 && outcome.out == "ok", "\(outcome)")
  }

  @Test(arguments: [
    " Content-Length: 10\r\n\r\nabc", "Transfer-Encoding:\r\nContent-Length: 10\r\n\r\nabc",
    "X: 1\r\n\r\r\nabc\n\ndef",
  ])
  func mendingHidesNoLossOfBytes(rest: String) throws {
    let server = try WebServer { _ in .raw("HTTP/1.1 200 OK\r\n" + rest) }
    #expect(try proxy.curl("-f", server.url()).code != 0)
  }

  /// BusyBox's wget does this, and nginx would take it for a client that has gone.
  @Test func clientThatOnlyStopsSendingIsNotSaidToHaveHungUp() throws {
    let (hasSeenEnd, hasRequest) = (Locked(false), Locked(false))
    let port = try Wire.listen { wire in
      _ = wire.readHead()
      hasRequest.value = true
      _ = wire.readToEnd()
      hasSeenEnd.value = true
    }
    var wire: Wire? = try proxy.send("GET http://a.lab.example:\(port)/ HTTP/1.1\r\n\r\n")
    wire?.finishSending()
    #expect(eventually { hasRequest.value } && !eventually(within: 0.5) { hasSeenEnd.value })
    wire = nil
    #expect(eventually { hasSeenEnd.value })
  }

  @Test func lengthsThatDifferAreRefused() throws {
    let server = try WebServer { _ in
      .raw("HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 1\r\n\r\nok")
    }
    #expect(try proxy.curl("-f", server.url()).mentions("502"))
  }

  @Test(arguments: [false, true]) func serverLearnsThatItsClientHasHungUp(hasBegun: Bool) throws {
    let (hasRequest, hasSeenEnd) = (Locked(false), Locked(false))
    let port = try Wire.listen { wire in
      _ = wire.readHead()
      if hasBegun { wire.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n") }
      hasRequest.value = true
      _ = wire.readToEnd()
      hasSeenEnd.value = true
    }
    var wire: Wire? = try proxy.send("GET http://a.lab.example:\(port)/ HTTP/1.1\r\n\r\n")
    #expect(eventually { hasRequest.value })
    if hasBegun { #expect(wire?.readHead().contains(" 200 ") == true) }
    wire = nil
    // A read gives up by itself only after 20 seconds.
    #expect(eventually(within: 9) { hasSeenEnd.value })
    #expect(try proxy.stop().err == "")
  }

  @Test(.isolated) func eachOutageIsWarnedOf() throws {
    let (server, resolver) = (try WebServer(), try MockResolver(zone: Zone(ttl: 0)))
    try Lab.systemDNS()[server.host] = ["127.0.0.1"]
    let standing = try ServedProxy(Client(resolver), "--fallback")
    for isDown in [true, true, false, true] {
      resolver.fault = isDown ? Reply(status: 500) : nil
      #expect(try standing.curl(server.url()).out == "ok")
    }
    #expect(try standing.stop().warnings.count == 2)
  }

  enum Secret: CaseIterable { case none, loginInURL, loginByFlag, account }

  @Test(
    .enabled("needs root") { try Command("setpriv", "--reuid=12345", "true").run().code == 0 },
    arguments: Secret.allCases)
  func proxyWithASecretServesOnlyItsOwnUser(secret: Secret) throws {
    let (server, upstream) = (try WebServer(), try Proxy())
    let flags: [String] =
      switch secret {
      case .none: []
      case .loginInURL: ["--proxy", upstream.url.replacing("://", with: "://me:hunter2@")]
      case .loginByFlag: ["--proxy", upstream.url, "--proxy-user", "me:hunter2"]
      case .account: ["--resolver", try MockResolver(.emas()).spec]
      }
    let standing = try ServedProxy(Client(), flags)
    let url = server.url(host: secret == .account ? server.host : "127.0.0.1")
    let request = [
      "curl", "-qs", "-o", "/dev/null", "-w", "%{http_code}", "--noproxy", "", "-x", standing.url,
      url,
    ]
    #expect(
      try Command("setpriv", "--reuid=12345", request).run().out
        == (secret == .none ? "200" : "403"))
    #expect(try standing.curl(url).out == "ok")
  }
}
