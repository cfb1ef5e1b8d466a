import Foundation
import Lab
import Testing

/// CONNECT, the proxy's limits, and its failures.
@Suite(.sideBySide) struct TunnelTests {
  let host = Lab.uniqueName()
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  @Test func bytesPassUntouchedAndEachSideClosesItsHalf() throws {
    let data = Data((0..<3_000_000).map { UInt8(truncatingIfNeeded: $0 * 31 >> 3) })
    let port = try Wire.listen { $0.send($0.readToEnd()) }
    let proxy = try ServedProxy(client)
    let wire = try proxy.send("CONNECT \(host):\(port) HTTP/1.1\r\n\r\nearly")
    wire.send(data)
    wire.finishSending()
    #expect(wire.readHead().hasPrefix("HTTP/1.1 200") && wire.readToEnd() == Data("early") + data)
  }

  @Test func serverMaySpeakFirstAndGoOnListening() throws {
    let heard = Locked("")
    let port = try Wire.listen { wire in
      wire.send("banner")
      wire.finishSending()
      heard.value = wire.readToEnd().text
    }
    let proxy = try ServedProxy(client)
    let wire = try proxy.tunnel(to: host, port: port)
    #expect(wire.readToEnd().text == "banner")
    wire.send("late")
    wire.finishSending()
    #expect(eventually { heard.value == "late" })
    #expect(try proxy.stop().code == 0)
  }

  @Test func slowClientSlowsItsServerAndNobodyElse() throws {
    let sent = Locked(0)
    let port = try Wire.listen { wire in
      while sent.value < 400, wire.send(Data(count: 1 << 20)) { sent.update { $0 += 1 } }
    }
    let proxy = try ServedProxy(client)
    let wire = try proxy.tunnel(to: host, port: port)
    #expect(try proxy.curl(WebServer { _ in Reply.text("ok").delayed(by: 1) }.url()).out == "ok")
    #expect(sent.value < 100 && wire.read(count: 30 << 20).count == 30 << 20)
    withExtendedLifetime(proxy) {}
  }

  @Test func closedTunnelsLeaveNoDescriptor() throws {
    let port = try Wire.listen { $0.send($0.read(count: 1)) }
    let proxy = try ServedProxy(client)
    func open() throws {
      let wires = try (1...50).map { _ in try proxy.tunnel(to: host, port: port) }
      for wire in wires.prefix(25) { #expect(wire.send("x") && wire.readToEnd().text == "x") }
    }
    let before = proxy.status.descriptorCount
    for _ in 1...4 { try open() }
    #expect(eventually { proxy.status.descriptorCount < before + 10 })
  }

  @Test func connectionPastTheLimitGets503() throws {
    let port = try Wire.listen { _ = $0.readToEnd() }
    let proxy = try ServedProxy(client.running(in: #"ulimit -n 158 && exec "$@""#))
    var wires = try (1...10).map { _ in try proxy.tunnel(to: host, port: port) }
    #expect(try proxy.send("GET").readToEnd().text.contains(/503 [^$]*limit of 10 connections/))
    wires.removeLast(5)
    #expect(eventually { (try? proxy.tunnel(to: host, port: port)) != nil })
  }

  @Test(arguments: [
    ("GET / HTTP/1.1\r\nHost: a\r\n\r\n", 400),
    ("GET ftp://a.lab.example/ HTTP/1.1\r\n\r\n", 400),
    ("CONNECT a.lab.example HTTP/1.1\r\n\r\n", 400),
    ("CONNECT a.lab.example:0 HTTP/1.1\r\n\r\n", 400),
    ("CONNECT a.lab.example:65536 HTTP/1.1\r\n\r\n", 400), ("\u{16}\u{3}\u{1}", 400),
    ("\u{5}\u{1}\0", 400), ("PRI * HTTP/2.0\r\n\r\n", 400),
    ("GET http://a.lab.example/\r\n\r\n", 400),
    ("GET http://a.lab.example/ HTTP/1.1\r\nProxy-Authorization : x\r\n\r\n", 400),
    ("POST http://a/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
    (
      "POST http://a/ HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: b\r\nTransfer-Encoding: gzip\r\n\r\n",
      400
    ),
    ("GET http://a/ HTTP/1.1\r\nA: LONG\r\n\r\n", 431),
  ])
  func whatIsNoProxyRequestIsRefused(request: String, status: Int) throws {
    let proxy = try ServedProxy(client)
    let text = request.replacing("LONG", with: String(repeating: "a", count: 65536))
    #expect(try proxy.send(text).readToEnd().text.hasPrefix("HTTP/1.1 \(status) "))
    #expect(try proxy.stop().errorLines.count == 1 && resolver.requests.isEmpty)
  }

  @Test(
    arguments: ["CONNECT HOST", "GET http://HOST/private"],
    [
      ([String](), 502, "could not resolve"), (["127.0.0.3"], 502, "refused"),
      (["127.0.0.2"], 504, "timed out"),
    ])
  func failureIsAResponseAndOneLine(request: String, fault: ([String], Int, String)) throws {
    let port = try Lab.freePort()
    try FaultyAddress(.silent, port: port)
    resolver.zone["*"] = fault.0
    let proxy = try ServedProxy(
      client, "--no-fallback", "--connect-timeout", fault.1 == 504 ? "2" : "20")
    let line = request.replacing("HOST", with: "\(host):\(port)")
    let response = try proxy.send("\(line) HTTP/1.1\r\n\r\n").readToEnd().text
    let outcome = try proxy.stop()
    #expect(
      response.hasPrefix("HTTP/1.1 \(fault.1) ") && response.hasSuffix(outcome.err), "\(response)")
    #expect(outcome.errorLines.count == 1 && outcome.mentions(fault.2) && outcome.mentions(host))
    #expect(!outcome.mentions("private"))
  }

  @Test func portThatIsTakenIsAnError() throws {
    let outcome = try client.run("--serve-proxy", WebServer().port)
    #expect(outcome.code == 45 && outcome.out == "" && outcome.mentions("in use"))
  }
}
