import Foundation
import Lab
import Testing

/// Plain HTTP through the proxy, by absolute URL.
@Suite(.sideBySide) struct PlainRelayTests {
  let proxy: ServedProxy

  init() throws { proxy = try ServedProxy(Client()) }

  /// All that comes back for these requests, which are sent at once.
  func pipeline(_ requests: String...) throws -> String {
    let wire = try proxy.send(requests.joined())
    wire.finishSending()
    return wire.readToEnd().text
  }

  func get(_ url: String, _ method: String = "GET") -> String {
    "\(method) \(url) HTTP/1.1\r\n\r\n"
  }

  @Test func pipelinedRequestsForTwoHostsNeverCross() throws {
    let slow = try WebServer { Reply.text("<slow\($0.path)>").delayed(by: 0.05) }
    let quick = try WebServer { .text("<quick\($0.path)>") }
    let text = try pipeline(
      get(slow.url("/1")), get(slow.url("/2")), get(quick.url("/3")), get(slow.url("/4"), "HEAD"),
      get(quick.url("/5", host: "other.lab.example")), get(quick.url("/6")))
    #expect(
      text.matches(of: /<(.*?)>/).map(\.1) == ["slow/1", "slow/2", "quick/3", "quick/5", "quick/6"])
    #expect(slow.connections.count == 2 && quick.connections.count == 3)
    #expect(quick.requests.map { $0["Host"]?.prefix(5) } == ["host-", "other", "host-"])
  }

  @Test func serverGetsOnlyWhatIsForIt() throws {
    let server = try WebServer()
    _ = try pipeline(
      "POST \(server.url("/a/../b%2f?q=é", host: "user:pass@" + server.host)) HTTP/1.1\r\n",
      "Host: elsewhere\r\nPROXY-AUTHORIZATION: Basic eA==\r\nProxy-Connection: keep-alive\r\n",
      "Connection: X-Hop, Content-Length\r\nX-Hop: 1\r\nX-Empty:\r\nContent-Length: 2\r\n\r\nhi")
    #expect(
      server.received.text
        == "POST /a/../b%2f?q=é HTTP/1.1\r\nHost: \(server.host):\(server.port)\r\nX-Empty: \r\nContent-Length: 2\r\n\r\nhi"
    )
  }

  @Test func chunkedBodiesPassBothWaysWithTheirTrailers() throws {
    let heard = Locked("")
    let port = try Wire.listen { wire in
      heard.value = wire.readHead() + "|" + wire.readHead()
      wire.send(
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nok\r\n0\r\nSum: 2\r\n\r\n")
    }
    let text = try pipeline(
      "PUT http://a.lab.example:\(port)/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
      "3\r\nabc\r\n0\r\nSum: 3\r\nProxy-Authorization: x\r\n\r\n")
    #expect(heard.value.hasSuffix("chunked|3\r\nabc\r\n0\r\nSum: 3"))
    #expect(text.hasSuffix("chunked\r\n\r\n2\r\nok\r\n0\r\nSum: 2\r\n\r\n"))
  }

  @Test(arguments: [[], ["-H", "Transfer-Encoding: chunked"]])
  func largeUploadWaitsForContinue(framing: [String]) throws {
    let file = try Scratch().write("body", String(repeating: "0123456789", count: 500_000))
    let url = try Network.shared().nginx.url("/echo", secure: false)
    let outcome = try proxy.curl(
      "-D", "/dev/stderr", "--expect100-timeout", "60", "-T", file, framing, url)
    #expect(
      outcome.mentions("100 Continue")
        && outcome.output == FileManager.default.contents(atPath: file))
  }

  @Test func responseBeforeTheBodyGetsThroughAndEndsTheConnection() throws {
    let port = try Wire.listen { wire in
      _ = wire.readHead()
      wire.send("HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
      _ = wire.readToEnd()
    }
    let wire = try proxy.send(
      "PUT http://a.lab.example:\(port)/ HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n"
    )
    #expect(wire.readToEnd().text.hasSuffix("Connection: close\r\n\r\nno"))
  }

  @Test func upgradeBecomesATunnel() throws {
    let port = try Wire.listen { wire in
      guard wire.readHead().hasSuffix("Upgrade: websocket\r\nConnection: Upgrade") else { return }
      wire.send("HTTP/1.1 101 Go\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\nhello ")
      wire.send(wire.readToEnd())
    }
    let text = try pipeline(
      "GET http://a.lab.example:\(port)/ HTTP/1.1\r\nConnection: keep-alive, Upgrade\r\n",
      "Upgrade: websocket\r\n\r\n\0frames")
    #expect(
      text == "HTTP/1.1 101 Go\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\nhello \0frames")
  }

  @Test func upgradeIsNotHiddenBehindAnInvalidOption() throws {
    let server = try WebServer()
    _ = try pipeline(
      "GET \(server.url()) HTTP/1.1\r\nConnection: a<b,,\r\nConnection: upgrade\r\n",
      "Upgrade: h2c\r\n\r\n")
    #expect(server.requests.last?["Connection"] == "Upgrade, a<b")
  }

  @Test func declinedUpgradeStaysHTTP() throws {
    let server = try WebServer()
    let text = try pipeline(
      "GET \(server.url()) HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
      "GET \(server.url()) HTTP/1.1\r\nProxy-Authorization: x\r\n\r\n")
    #expect(text.ranges(of: "200 Lab").count == 2 && !server.received.text.contains("Proxy"))
  }

  @Test(arguments: [
    "HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n",
    "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok",
    "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
    "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 204 None\r\n\r\n",
  ])
  func clientsConnectionOutlastsTheServers(response: String) throws {
    let server = try WebServer { _ in .raw(response) }
    let text = try pipeline(get(server.url()), get(server.url()), get(server.url()))
    #expect(text.matches(of: /HTTP\/1.1 [23]/).count == 3 && !text.contains("close"), "\(text)")
  }

  @Test func responseThatEndsWithItsConnectionEndsTheClientsToo() throws {
    let server = try WebServer { _ in .raw("HTTP/1.0 200 OK\r\n\r\nall") }
    #expect(
      try proxy.send(get(server.url())).readToEnd().text
        == "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nall")
  }

  @Test(arguments: [("GET", 200, 3), ("POST", 502, 2)])
  func onlyASafeRequestIsSentAgainAfterTheServerHangsUp(method: String, status: Int, requests: Int)
    throws
  {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      return count.value == 2 ? .hangUp : .text("ok")
    }
    let text = try pipeline(get(server.url()), get(server.url(), method))
    #expect(
      text.matches(of: /HTTP\/1.1 (\d+)/).map(\.1) == ["200", "\(status)"]
        && count.value == requests)
  }

  @Test(arguments: [
    ("SSH-2.0-x\r\n", 0, "502"), ("HTTP/1.1 101 Go\r\n\r\n", 0, "502"), ("HTTP/1.1 200", 0, "502"),
    ("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", 18, "200"),
    ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n", 18, "200"),
  ])
  func brokenResponseNeverLooksWhole(response: String, code: Int, status: String) throws {
    let outcome = try proxy.curl(
      "-o", "/dev/null", "-w", "%{http_code}", WebServer { _ in .raw(response) }.url())
    #expect(outcome.code == code && outcome.out == status)
    #expect(try proxy.stop().errorLines.count == 1)
  }
}
