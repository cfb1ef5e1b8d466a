import Foundation
import Lab
import Testing

/// Which rule gives a host its address.
@Suite(.sideBySide) struct RouteTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  @Test func ipOutranksResolve() throws {
    let entry = "\(server.host):\(server.port):127.0.0.9"
    #expect(try client.source("--ip", "127.0.0.1", "--resolve", entry, server.url()) == "pinned")
    #expect(resolver.requests.isEmpty)
    #expect(server.connections.map(\.serverName) == [server.host])
  }

  @Test(arguments: [["--ip", "127.0.0.9,127.0.0.1"], ["--ip", "127.0.0.1", "--ip", "127.0.0.9"]])
  func ipTakesSeveralAddresses(options: [String]) throws {
    #expect(try client.source(options, server.url()) == "pinned")
  }

  @Test func ipHoldsOnAnotherPortButNotForAnotherHost() throws {
    let next = try WebServer(address: "127.0.0.3") { [server] _ in .redirect(to: server.url()) }
    let first = try WebServer(address: "127.0.0.3") { _ in .redirect(to: next.url()) }
    let record = try client.fetch(
      "-L", "--ip", "127.0.0.3", "--report", "json", first.url(host: next.host)
    ).report()
    #expect(record["hops"].array.map { $0["dns_source"] } == ["pinned", "pinned", "httpdns"])
  }

  @Test(arguments: [false, true])
  func resolvePins(byWildcard: Bool) throws {
    let entry = "\(byWildcard ? "*" : server.host):\(server.port):127.0.0.1"
    #expect(try client.source("--resolve", entry, server.url()) == "pinned")
    #expect(resolver.requests.isEmpty)
  }

  @Test func unusedResolveEntryIsAnnounced() throws {
    let outcome = try client.fetch(
      "--resolve", "\(server.host):1:127.0.0.9", "-w", " %{dns_source}", server.url())
    #expect(outcome.out == "ok httpdns")
    #expect(outcome.warnings.count == 1 && outcome.mentions(server.host), "\(outcome)")
  }

  @Test func connectToChangesTheHostThatIsLookedUp() throws {
    let outcome = try client.fetch(
      "--connect-to", "\(server.host):443:edge.lab.example:\(server.port)",
      "https://\(server.host)/")
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(resolver.zone.lookups == ["edge.lab.example"])
    #expect(server.requests.map { $0["Host"] } == [server.host])
    #expect(server.connections.map(\.serverName) == [server.host])
  }

  @Test(arguments: ["127.0.0.1", "localhost", "LocalHost", "app.localhost"])
  func literalsNeedNoLookup(host: String) throws {
    #expect(try client.source(WebServer().url(host: host)) == "literal")
    #expect(resolver.requests.isEmpty)
  }

  @Test(.ipv6) func ipv6LiteralNeedsNoLookup() throws {
    #expect(try client.source(WebServer(address: "::1").url(host: "[::1]")) == "literal")
  }

  @Test(.isolated) func etcHostsOutranksHTTPDNS() throws {
    #expect(try client.source(server.url(host: "in-hosts.lab.example")) == "system")
    #expect(resolver.requests.isEmpty)
  }

  @Test(.isolated) func systemResolverAsksTheSystem() throws {
    try Lab.systemDNS()[server.host] = ["127.0.0.1"]
    #expect(try client.source("--resolver", "system", server.url()) == "system")
    #expect(resolver.requests.isEmpty)
  }

  @Test(
    .isolated,
    arguments: [
      (["--httpdns-skip", "*.lab.example"], "system"),
      (["--httpdns-skip", "HOST"], "system"),
      (["--httpdns-skip", "*.LAB.example", "--httpdns-skip", "other.example"], "system"),
      (["--httpdns-skip", "lab.example"], "httpdns"),
      (["--httpdns-skip", "*.b.example"], "httpdns"),
      (["--httpdns-only", "other.example"], "system"),
      (["--httpdns-only", "other.example", "--httpdns-only", "*.lab.example"], "httpdns"),
    ])
  func filtersChooseTheRoute(options: [String], source: String) throws {
    try Lab.systemDNS()[server.host] = ["127.0.0.1"]
    #expect(
      try client.source(options.map { $0 == "HOST" ? server.host : $0 }, server.url()) == source)
    #expect(resolver.requests.isEmpty == (source == "system"))
  }

  @Test(arguments: ["printer", "printer.lan", "db.internal", "app.test"])
  func namedResolverGetsLocalNames(host: String) throws {
    #expect(try client.source(WebServer().url(host: host)) == "httpdns")
  }

  @Test func onionNamesGoToNoResolver() throws {
    #expect(try client.fetch("http://hidden.onion/").code == 6)
    #expect(resolver.requests.isEmpty)
    if Lab.isIsolated { #expect(try !Lab.systemDNS().wasAsked(about: "hidden.onion")) }
  }

  @Test(arguments: [
    ("dotted.lab.example.", "dotted.lab.example"), ("UPPER.Lab.Example", "upper.lab.example"),
    ("bücher.lab.example", "xn--bcher-kva.lab.example"),
    ("例子.lab.example", "xn--fsqu00a.lab.example"), ("%65scaped.lab.example", "escaped.lab.example"),
  ])
  func pinHoldsForEverySpelling(typed: String, name: String) throws {
    let server = try WebServer(tls: TLS(Certificate(name)))
    #expect(try client.source(server.url(host: typed)) == "httpdns")
    #expect(resolver.zone.lookups == [name])
    #expect(server.connections.map { $0.serverName?.lowercased() } == [name])
    if Lab.isIsolated { #expect(try !Lab.systemDNS().wasAsked(about: name)) }
  }

  @Test(.isolated) func pinHoldsOnTheDefaultPorts() throws {
    let secure = try WebServer(tls: .valid, address: "127.0.0.40", port: 443)
    _ = try WebServer(address: "127.0.0.40", port: 80) { _ in
      .redirect(to: "https://\(secure.host)/")
    }
    resolver.zone["*"] = ["127.0.0.40"]
    #expect(try client.fetch("-L", secure.host).out == "ok")
    #expect(try !Lab.systemDNS().wasAsked(about: secure.host))
  }

  @Test(.ipv6, arguments: [("-4", "127.0.0.1"), ("-6", "::1")])
  func familyOptionPicksTheAddress(flag: String, address: String) throws {
    _ = try WebServer(tls: .valid, address: "::1", port: server.port)
    resolver.zone["*"] = ["127.0.0.1", "::1"]
    #expect(try client.attempts(flag, server.url()) == [address])
  }

  @Test(arguments: [("-4", "::1"), ("-6", "127.0.0.1")])
  func missingFamilyNeverAsksTheSystemQuietly(flag: String, address: String) throws {
    resolver.zone["*"] = [address]
    #expect(try client.fetch(flag, "--no-fallback", server.url()).code == 6)
    #expect(try client.fetch(flag, "--ip", address, server.url()).code != 0)
    #expect(server.connections.isEmpty)
    if Lab.isIsolated { #expect(try !Lab.systemDNS().wasAsked(about: server.host)) }
  }

  @Test(
    arguments: [
      (.http, "proxy"), (.socks4a, "proxy"), (.socks5h, "proxy"), (.socks4, "httpdns"),
      (.socks5, "httpdns"),
    ] as [(Proxy.Kind, String)])
  func proxyResolvesOnlyIfItCan(kind: Proxy.Kind, source: String) throws {
    let proxy = try Proxy(kind)
    // The proxy setting reaches the resolver too, so a file stands in for it.
    let hosts = try client.home.write("hosts", "127.0.0.1 \(server.host)\n")
    #expect(
      try client.source("--resolver", "hosts,file=\(hosts)", "-x", proxy.url, server.url())
        == source)
    #expect(proxy.targets == ["\(source == "proxy" ? server.host : "127.0.0.1"):\(server.port)"])
  }

  @Test(arguments: Proxy.Kind.allCases)
  func ipHoldsThroughAnyProxy(kind: Proxy.Kind) throws {
    let proxy = try Proxy(kind)
    #expect(try client.source("--ip", "127.0.0.1", "-x", proxy.url, server.url()) == "pinned")
    #expect(proxy.targets == ["127.0.0.1:\(server.port)"])
    #expect(server.connections.map(\.serverName) == [server.host])
  }

  @Test func resolverIsReachedThroughTheProxy() throws {
    let proxy = try Proxy()
    #expect(try client.source("--tunnel-ip", "-x", proxy.url, server.url()) == "httpdns")
    #expect(proxy.targets.contains { $0.hasSuffix(":\(resolver.server.port)") })
    // The query for the other family may connect after the request has.
    let others = proxy.targets.filter { !$0.hasSuffix(":\(resolver.server.port)") }
    #expect(others == ["127.0.0.1:\(server.port)"])
  }
}
