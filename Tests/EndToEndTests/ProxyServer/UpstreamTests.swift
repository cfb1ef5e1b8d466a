import Foundation
import Lab
import Testing

/// The proxy uses the proxy that ipcurl itself has.
@Suite(.sideBySide) struct UpstreamTests {
  var client: Client

  init() throws { client = try Client(resolvers: ["udp://\(try DNSServer().endpoint)"]) }

  func fetch(_ url: String, _ flags: String...) throws -> Outcome {
    let authority = Certificate.authority.file
    return try client.run(
      "--proxy-cacert", authority, flags, "--exec", "curl", "-sS", "--cacert", authority, url)
  }

  @Test(arguments: ["http", "https", "socks5", "socks5h"], [true, false])
  mutating func upstreamCarriesTunnelsAndRequests(kind: String, isSecure: Bool) throws {
    let body = String(repeating: "0123456789", count: 300_000)
    let server = try WebServer(tls: isSecure ? .valid : nil) { _ in .text(body) }
    let upstream = try Proxy(
      Proxy.Kind(rawValue: kind) ?? .http, tls: kind == "https" ? TLS(.resolver) : nil)
    client.environment[isSecure ? "https_proxy" : "http_proxy"] = upstream.url
    let outcome = try fetch(server.url())
    #expect(outcome.out == body, "\(outcome)")
    #expect(upstream.targets == ["\(kind == "socks5" ? "127.0.0.1" : server.host):\(server.port)"])
    #expect(upstream.requests.allSatisfy { $0.method == (isSecure ? "CONNECT" : "GET") })
  }

  @Test(arguments: [true, false]) mutating func upstreamGetsItsOwnLoginAndHeaders(isSecure: Bool)
    throws
  {
    let (server, upstream) = (try WebServer(tls: isSecure ? .valid : nil), try Proxy())
    client.environment["all_proxy"] = upstream.url.replacing("//", with: "//ada:p%40ss@")
    #expect(try fetch(server.url(), "--proxy-header", "Proxy-Team: a").out == "ok")
    let seen = upstream.requests.map { [$0["Proxy-Authorization"], $0["Proxy-Team"]] }
    #expect(seen == [["Basic " + Data("ada:p@ss").base64EncodedString(), "a"]])
  }

  @Test(arguments: [true, false]) func tunnelIPGivesTheUpstreamAnAddress(isSecure: Bool) throws {
    let (server, upstream) = (try WebServer(tls: isSecure ? .valid : nil), try Proxy())
    #expect(try fetch(server.url(), "-x", upstream.url, "--tunnel-ip").out == "ok")
    #expect(
      upstream.targets == ["127.0.0.1:\(server.port)"] && server.requests.map(\.target) == ["/"])
  }

  @Test mutating func hostInNoProxySkipsTheUpstreamAndNotUs() throws {
    let (server, upstream) = (try WebServer(), try Proxy())
    client.environment.merge(["http_proxy": upstream.url, "no_proxy": server.host]) { $1 }
    #expect(try fetch(server.url()).out == "ok" && upstream.targets.isEmpty)
  }

  @Test(arguments: [true, false]) func upstreamThatWantsALoginGives502(isSecure: Bool) throws {
    let upstream = try WebServer { _ in Reply(status: 407, headers: ["Proxy-Authenticate: Basic"]) }
    let outcome = try fetch(
      "http\(isSecure ? "s" : "")://a.lab.example/", "-x", upstream.url("", host: "127.0.0.1"))
    #expect(outcome.err.contains(/ipcurl: .*a.lab.example.*407/), "\(outcome)")
  }

  @Test(arguments: ["127.0.0.1", "localhost"]) func proxyIsNeverItsOwnUpstream(host: String) throws
  {
    let port = try Lab.freePort()
    var client = try Client(MockResolver())
    client.environment["all_proxy"] = "http://\(host):\(port)"
    let proxy = try ServedProxy(client, port: port)
    #expect(
      try proxy.curl(WebServer(tls: .valid).url()).out == "ok"
        && proxy.url == "http://127.0.0.1:\(port)")
    #expect(
      try proxy.stop().warnings == [
        "ipcurl: warning: all_proxy names this proxy itself, so it is not used"
      ])
  }
}
