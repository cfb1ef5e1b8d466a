import Foundation
import Lab
import Testing

/// A kept connection may have died while it was idle.
@Suite(.sideBySide) struct StaleConnectionTests {
  let client: Client

  init() throws { client = try Client(MockResolver()).warm }

  /// Both calls come from one shell, so that the second follows at once.
  func twoCalls(_ url: String, then flags: String) throws -> Outcome {
    try client.running(in: #""$@" -o /dev/null \#(url) && "$@" \#(flags) \#(url)"#).fetch()
  }

  @Test(arguments: ["-d a", "-X DELETE", "-T /etc/passwd"])
  func unsafeRequestIsNeverSentTwice(flags: String) throws {
    let server = try WebServer(tls: .valid) { $0.method == "GET" ? .text("ok") : .hangUp }
    #expect(try twoCalls(server.url("/a"), then: flags).code == 52 && server.requests.count == 2)
  }

  @Test func digestMayStillSendAPostAgain() throws {
    let server = try WebServer { request in
      request.method == "GET" || request["Authorization"] != nil
        ? .text("in")
        : Reply(status: 401, headers: [#"WWW-Authenticate: Digest realm="a", nonce="b""#])
    }
    #expect(try twoCalls(server.url(), then: "--digest -u a:b -d a").out == "in")
  }

  @Test(arguments: [TLS.valid, nil]) func postIsNotLostToAConnectionThatTheServerHasClosed(
    tls: TLS?
  ) throws {
    let server = try WebServer(tls: tls) { _ in
      .raw("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
    }
    _ = try client.fetch(server.url())
    #expect(eventually { server.connections.allSatisfy(\.isClosed) })
    Thread.sleep(forTimeInterval: 0.05)
    #expect(try client.fetch("-d", "a", server.url()).out == "ok" && server.requests.count == 2)
  }

  @Test(arguments: [true, false]) func postIsNotLostToAConnectionThatDiesWithoutASign(
    isSilent: Bool
  ) throws {
    let server = try WebServer()
    let relay = try Relay(to: server.port, roundTrip: 0)
    func post() throws -> Outcome {
      try client.fetch("-m", "20", "-d", "a", "http://\(server.host):\(relay.port)/")
    }
    _ = try post()
    isSilent ? relay.forgetConnections() : relay.closeConnectionsOnNextUse()
    #expect(try post().out == "ok" && server.requests.count == 2 && relay.connectionCount == 2)
  }

  /// libcurl looks for dead connections once a second, and closes them in the next transfer's name.
  @Test(arguments: [(false, "GET"), (true, "GET"), (false, "POST")])
  func errorAfterADeadConnectionIsThatOfANewProcess(isReset: Bool, method: String) throws {
    let server = try WebServer(tls: .valid)
    let relay = try Relay(to: server.port, roundTrip: 0)
    let faulty = try Lab.freePort()
    try FaultyAddress(.closingInTLS, address: "127.0.0.1", port: faulty)
    #expect(try client.fetch("https://\(server.host):\(relay.port)/").out == "ok")
    if isReset { relay.resetConnections() }
    if !isReset, method == "GET" { relay.closeFirstConnection(onNextUse: false) }
    Thread.sleep(forTimeInterval: 1.1)
    let flags = ["--no-fallback", "-X", method, "https://\(server.host):\(faulty)/"]
    let outcome = try client.fetch(flags)
    #expect(try outcome.code == 35 && outcome.err == client.plain.fetch(flags).err, "\(outcome)")
  }

  /// libcurl 8.23 takes a connection for alive within a second of its use, and gives up after six.
  @Test(arguments: [
    ("POST", "open"), ("GET", "reset"), ("GET", "closed on its next use"), ("GET", "forgotten"),
  ])
  func manyOldConnectionsCostNoCall(method: String, state: String) throws {
    let server = try WebServer { Reply.text("ok").delayed(by: $0.path == "/" ? 0 : 0.3) }
    let relay = try Relay(to: server.port, roundTrip: 0)
    let (flags, url) = (["-Z", "--parallel-immediate"], "http://\(server.host):\(relay.port)/")
    #expect(try client.fetch(flags, url + "[1-30]").code == 0)
    if state == "reset" { relay.resetConnections() }
    if state == "closed on its next use" { relay.closeConnectionsOnNextUse() }
    if state == "forgotten" { relay.forgetConnections() }
    // A connection counts as unused only if it was silent for a while before the call.
    Thread.sleep(forTimeInterval: 0.05)
    let outcome = try client.fetch(flags, "-X", method, url)
    #expect(outcome.out == "ok" && (method == "GET" || server.requests.count == 31), "\(outcome)")
  }

  @Test(arguments: ["GET", "POST"], [true, false])
  func serverThatHasStoppedIsReportedAsByANewProcess(method: String, givesSign: Bool) throws {
    let server = try WebServer(tls: .valid)
    let relay = try Relay(to: server.port, roundTrip: 0)
    let flags = ["--no-fallback", "-X", method, "https://\(server.host):\(relay.port)/"]
    #expect(try client.fetch(flags).out == "ok")
    relay.stop()
    relay.closeFirstConnection(onNextUse: !givesSign)
    let outcome = try client.fetch(flags)
    #expect(try outcome.code == 7 && outcome.err == client.plain.fetch(flags).err, "\(outcome)")
  }

  @Test func otherServersKeepTheirConnectionWhenOneIsClosed() throws {
    let server = try WebServer()
    let relay = try Relay(to: server.port, roundTrip: 0)
    let flags = ["-w", "%{num_connects}", server.url()]
    #expect(try client.fetch(flags).out == "ok1")
    #expect(try client.fetch("http://\(server.host):\(relay.port)/").out == "ok")
    relay.resetConnections()
    #expect(try client.fetch(flags).out == "ok0")
  }

  @Test func strayBytesInPlaceOfTheResponseCostNoCall() throws {
    let port = try Wire.listen { wire in
      _ = wire.readHead()
      wire.send("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
      _ = wire.readHead()
      wire.send("the rest of a body\r\n")
    }
    #expect(try (1...2).map { _ in try client.fetch("localhost:\(port)").out } == ["ok", "ok"])
  }

  @Test(.tags(.lengthy)) func certificateThatHasExpiredSinceIsRefused() throws {
    let certificate = try Certificate("*.lab.example", secondsLeft: 6)
    let (server, expiry) = (try WebServer(tls: TLS(certificate)), Date() + 6.5)
    let first = try client.fetch(server.url()).code
    Thread.sleep(until: expiry)
    #expect(try [0, 60].contains(first) && client.fetch(server.url()).code == 60)
  }

  @Test func strayBytesAreNotTakenForTheNextResponse() throws {
    let port = try Wire.listen { wire in
      while !wire.readHead().isEmpty {
        wire.send("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        Thread.sleep(forTimeInterval: 0.1)
        wire.send("HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n")
      }
    }
    _ = try client.fetch("localhost:\(port)")
    Thread.sleep(forTimeInterval: 1)
    #expect(try client.fetch("localhost:\(port)").out == "ok")
  }

  /// Without the cure, this would wait for TCP to give up.
  @Test(
    arguments: [
      ["--http2"], ["--http1.1"], ["--refresh"], ["--http1.1", "-Z", "--parallel-immediate"],
    ], [true, false])
  func deadConnectionsAreReplaced(flags: [String], isSilent: Bool) throws {
    let network = try Network.shared()
    let site = try Relay(to: network.nginx.httpsPort, roundTrip: 0)
    let resolver = try Relay(to: network.dnsdist.httpsPort, roundTrip: 0)
    let spec = "https://127.0.0.1:\(resolver.port)/dns-query,cacert=\(Certificate.authority.file)"
    let count = flags.contains("-Z") ? 8 : 1
    let url = "https://\(Nginx.www):\(site.port)/?[1-\(count)]"
    for _ in 1...2 {
      let outcome = try client.fetch(
        "--resolver", spec, "--resolver-timeout", "15", "-m", "20", flags, url)
      #expect(
        outcome.out == String(repeating: "hello from \(Nginx.www)\n", count: count), "\(outcome)")
      #expect(outcome.err == "")
      for relay in [site, resolver] {
        isSilent ? relay.forgetConnections() : relay.closeConnectionsOnNextUse()
      }
    }
  }

  @Test func slowServerIsNotTakenForAForgottenConnection() throws {
    let server = try WebServer { Reply.text("ok").delayed(by: $0.path == "/" ? 0 : 1.5) }
    _ = try client.fetch(server.url())
    #expect(try client.fetch(server.url("/slow")).out == "ok" && server.connections.count == 1)
  }
}
