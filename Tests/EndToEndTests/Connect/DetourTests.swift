import Foundation
import Lab
import Testing

/// HSTS, Alt-Svc and proxies each change where a request goes, and none may ask system DNS.
@Suite(.sideBySide) struct DetourTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  @Test(.isolated) func hstsUpgradeTakesThePinForPort443() throws {
    let server = try WebServer(tls: .valid, address: "127.0.44.3", port: 443) { _ in
      .text("ok", headers: ["Strict-Transport-Security: max-age=600"])
    }
    let options = ["--hsts", "hsts", "--resolve", "\(server.host):443:\(server.address)"]
    #expect(try client.source(options, "https://\(server.host)/") == "pinned")
    #expect(try client.source(options, "http://\(server.host)/") == "pinned")
    #expect(server.requests.count == 2 && resolver.zone.queries.isEmpty)
    #expect(try !Lab.systemDNS().wasAsked(about: server.host))
  }

  @Test(.isolated) func alternativeServiceIsResolvedByHTTPDNS() throws {
    let other = try WebServer(tls: .valid) { _ in .text("other") }
    let origin = try WebServer(tls: .valid) { _ in
      .text("origin", headers: ["Alt-Svc: h1=\"\(other.host):\(other.port)\""])
    }
    #expect(try client.fetch("--alt-svc", "alt", origin.url()).out == "origin")
    #expect(try client.fetch("--alt-svc", "alt", origin.url()).out == "other")
    #expect(other.connections.map(\.serverName) == [origin.host])
    #expect(resolver.zone.lookups == [origin.host, other.host])
    #expect(try !Lab.systemDNS().wasAsked(about: other.host))
  }

  @Test(arguments: [
    ("http_proxy", false, true), ("HTTP_PROXY", false, false), ("https_proxy", false, false),
    ("HTTPS_PROXY", true, true), ("all_proxy", true, true), ("ALL_PROXY", false, true),
  ])
  func proxyVariableServesItsScheme(name: String, isSecure: Bool, isUsed: Bool) throws {
    let (proxy, server) = (try Proxy(), try WebServer(tls: isSecure ? .valid : nil))
    let target = "\(server.host):\(server.port)"
    var client = client
    client.environment[name] = proxy.url
    #expect(try client.fetch(server.url()).out == "ok")
    #expect(proxy.targets.contains(target) == isUsed)
    client.environment["no_proxy"] = "other.example, .lab.example"
    #expect(try client.fetch("-w", "%{proxy_used}", server.url()).out == "ok0")
  }

  @Test func httpsProxyIsVerifiedByItsOwnFlags() throws {
    let proxy = try WebServer(tls: TLS(.resolver)) { .text($0.target) }
    let (url, options) = ("http://\(Lab.uniqueName())/", ["-x", proxy.url(host: "127.0.0.1")])
    #expect(try client.fetch(options, "-k", url).code == 60)
    #expect(try client.fetch(options, "--proxy-cacert", Certificate.authority.file, url).out == url)
    #expect(try client.fetch(options, "--proxy-insecure", url).out == url)
  }
}
