import Lab
import Testing

/// The effect of each flag that chooses a proxy or shapes the request to it.
@Suite(.sideBySide) struct ProxyFlagTests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client(resolvers: ["udp://\(DNSServer().endpoint)"])
    server = try WebServer()
  }

  @Test(arguments: [
    ("--socks4", Proxy.Kind.socks4, false), ("--socks4a", .socks4a, true),
    ("--socks5", .socks5, false),
    ("--socks5-hostname", .socks5h, true),
  ])
  func socksProxyGetsTheNameOrTheAddress(flag: String, kind: Proxy.Kind, getsName: Bool) throws {
    let proxy = try Proxy(kind)
    #expect(try client.fetch(flag, "127.0.0.1:\(proxy.port)", server.url()).out == "ok")
    #expect(proxy.targets == ["\(getsName ? server.host : "127.0.0.1"):\(server.port)"])
  }

  @Test func preProxyCarriesTheConnectionToTheProxy() throws {
    let socks = try Proxy(.socks5)
    let http = try Proxy()
    #expect(try client.fetch("--preproxy", socks.url, "-x", http.url, server.url()).out == "ok")
    #expect(socks.targets == ["127.0.0.1:\(http.port)"] && http.requests.count == 1)
  }

  @Test func tunnelHasItsOwnVersionHeadersAndLogin() throws {
    let proxy = try Proxy()
    let flags = ["--proxy1.0", "127.0.0.1:\(proxy.port)", "--proxytunnel", "-i"]
    let shown = try client.fetch(
      flags, "--proxy-header", "X-For: proxy", "--proxy-user", "a:b", server.url())
    #expect(shown.out.hasPrefix("HTTP/1.1 200 Connected"), "\(shown)")
    let request = try #require(proxy.requests.first)
    #expect(request.head.text.hasPrefix("CONNECT \(server.host):\(server.port) HTTP/1.0"))
    #expect(request["X-For"] == "proxy" && request["Proxy-Authorization"] == "Basic YTpi")
    #expect(server.requests[0]["X-For"] == nil && server.requests[0]["Proxy-Authorization"] == nil)
    let hidden = try client.fetch(flags, "--suppress-connect-headers", server.url())
    #expect(hidden.out.hasPrefix("HTTP/1.1 200 Lab"), "\(hidden)")
  }

  @Test func userInTheURLCanBeForbidden() throws {
    #expect(
      try client.fetch("--disallow-username-in-url", server.url(host: "a@" + server.host)).code
        == 67)
    #expect(server.connections.isEmpty)
  }
}
