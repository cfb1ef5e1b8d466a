import Lab
import Testing

/// `/etc/hosts`, search domains and NAT64, each with system files of its own.
@Suite(.sideBySide, .isolated) struct LocalNetworkTests {
  private static let pod =
    "search prod.svc.cluster.local svc.cluster.local corp.example.com\noptions ndots:5"

  let resolver: MockResolver
  let server: WebServer

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
  }

  private func withStaleHostsLine() throws -> Client {
    let zone = Zone([server.host: ["127.0.0.1"]])
    return try SystemFiles(zone, hosts: "127.0.0.2 \(server.host)").applied(to: Client(resolver))
  }

  @Test func errorSuggestsSkippingEtcHosts() throws {
    let client = try withStaleHostsLine()
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 7 && outcome.mentions("127.0.0.2 (from /etc/hosts)"), "\(outcome)")
    #expect(outcome.mentions("ipcurl --no-etc-hosts") && resolver.requests.isEmpty, "\(outcome)")
    #expect(try client.source("--no-etc-hosts", server.url()) == "httpdns")
  }

  @Test func flagHoldsWhereverSystemDNSIsAsked() throws {
    let client = try withStaleHostsLine()
    resolver.fault = Reply(status: 500)
    #expect(try client.source("--no-etc-hosts", server.url()) == "fallback")
    #expect(try client.source("--no-etc-hosts", "--resolver", "system", server.url()) == "system")
    let chain = ["--resolver", resolver.spec, "--resolver", "system"]
    #expect(try client.source("--no-etc-hosts", chain, server.url()) == "system")
  }

  @Test func baselineStillSeesEtcHosts() throws {
    let report = try withStaleHostsLine()
      .run("--lookup", "--all", "--no-etc-hosts", "--report", "json", server.host).report()
    #expect(report["answers"].array.map { $0["addresses"] } == [["127.0.0.1"], ["127.0.0.2"]])
  }

  @Test func probeAsksTheChosenResolversWhenTheEntryFails() throws {
    let client = try withStaleHostsLine()
    #expect(
      try client.fetch("--probe", "--report", "json", server.url()).report()["verdict"]
        == "degraded")
    #expect(try client.fetch("--probe", server.url()).out.contains("--no-etc-hosts"))
  }

  @Test(arguments: [
    ("kubernetes.default", true), ("db.consul", true), ("nas.home.arpa", true),
    ("example.co.za", false), ("example.com", false), ("www.ck", false), ("例子.中国", false),
  ])
  func defaultChainNeverHearsOfANameWithoutAPublicSuffix(name: String, isLocal: Bool) throws {
    let outcome = try Client().run("--dry-run", "http://\(name)/")
    #expect(outcome.out.contains("only a local network can know it") == isLocal, "\(outcome)")
  }

  @Test func serviceInAPodIsFoundUnderItsSearchDomain() throws {
    let zone = Zone(["api.prod.svc.cluster.local": ["127.0.0.1"]])
    let client = try SystemFiles(zone, settings: Self.pod).applied(to: Client(resolver))
    let plain = try WebServer()
    #expect(try client.source(plain.url(host: "api.prod")) == "system")
    #expect(try client.run("--lookup", "--all", "api.prod").out.contains("127.0.0.1"))
    #expect(resolver.requests.isEmpty)
    #expect(try client.source(plain.url(host: "api.prod.")) == "httpdns")
    #expect(try client.source(server.url()) == "httpdns")
    #expect(!zone.lookups.contains { !$0.hasSuffix(".cluster.local") }, "\(zone.lookups)")
  }

  @Test func searchDomainThatAnswersEveryNameDoesNotCount() throws {
    let files = try SystemFiles(Zone(["*": [Hijacker.address]]), settings: Self.pod)
    #expect(try files.applied(to: Client(resolver)).source(WebServer().url()) == "httpdns")
  }

  @Test func hitDoesNotCountWhileTheRandomNameGetsNoAnswer() throws {
    let plain = try WebServer()
    let zone = Zone(["\(plain.host).svc.cluster.local": [Hijacker.address]])
    zone.failUnknownNames()
    let client = try SystemFiles(zone, settings: Self.pod).applied(to: Client(resolver))
    let outcome = try client.fetch("-w", " %{dns_source}", plain.url())
    #expect(outcome.out == "ok httpdns" && outcome.mentions("search domain"), "\(outcome)")
  }

  @Test func hitThatFailsVerificationGoesToTheChain() throws {
    let impostor = try FaultyAddress(.wrongCertificate, port: server.port)
    let zone = Zone(["\(server.host).svc.cluster.local": [impostor.address]])
    let client = try SystemFiles(zone, settings: Self.pod).applied(to: Client(resolver))
    #expect(try client.attempts(server.url()) == [impostor.address, "127.0.0.1"])
  }

  @Test(.ipv6) func ipv4AddressesWithoutARouteGoThroughNAT64() throws {
    let (real, mapped) = ("192.0.2.64", "64:ff9b::c000:240")
    // A route and not an address, because a new address would be another network for every test.
    try Command("ip", "route", "add", "local", "\(mapped)/128", "dev", "lo").check()
    let site = try WebServer(address: mapped)
    let dns = try DNSServer(Zone(["*": [real]]), address: mapped)
    let files = try SystemFiles(Zone(["ipv4only.arpa": ["64:ff9b::c000:aa"]]))
    for scheme in ["udp", "tcp"] {
      let client = files.applied(to: try Client(resolvers: ["\(scheme)://\(real):\(dns.port)"]))
      let outcome = try client.fetch("--no-fallback", "-w", " %{remote_ip}", site.url())
      #expect(outcome.out == "ok \(mapped)", "\(outcome)")
      #expect(try client.fetch(site.url(host: real)).out == "ok")
      #expect(try client.fetch("-4", site.url(host: real)).code == 7)
    }
    #expect(!files.zone.wasAsked(about: site.host))
    files.zone["ipv4only.arpa"] = ["::1"]
    #expect(try files.applied(to: Client()).fetch(site.url(host: real)).code == 7)
  }
}
