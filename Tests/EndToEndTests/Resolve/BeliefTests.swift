import Foundation
import Lab
import Testing

/// Whom a request believes when its sources disagree, now and in later runs.
@Suite(.sideBySide, .isolated) struct BeliefTests {
  let site: WebServer
  let resolver: MockResolver

  init() throws {
    site = try WebServer(tls: .valid)
    resolver = try MockResolver(zone: Zone(["*": ["127.0.0.2"]]), name: "first")
  }

  @Test(arguments: [([], 0), (["-k"], 35), (["--no-fallback"], 35)])
  func verifiedRequestFallsBackFromACutHandshake(flags: [String], exit: Int) throws {
    try FaultyAddress(.closingInTLS, port: site.port)
    try Lab.systemDNS()[site.host] = ["127.0.0.1"]
    let outcome = try Client(resolver).fetch(flags, site.url())
    #expect(outcome.code == exit && outcome.mentions("falling back") == (exit == 0), "\(outcome)")
  }

  @Test(
    arguments: [(FaultyAddress.Fault.refusing, 7), (.silent, 28), (.closingInTLS, 35)],
    [true, false])
  func errorIsThatOfTheAddressThatWasBelieved(
    row: (fault: FaultyAddress.Fault, exit: Int), isSystem: Bool
  ) throws {
    try FaultyAddress(row.fault, port: site.port)
    try FaultyAddress(.wrongCertificate, address: "127.0.0.3", port: site.port)
    try Lab.systemDNS()[site.host] = [isSystem ? "127.0.0.3" : "127.0.0.2"]
    let other = try MockResolver(zone: Zone(["*": [isSystem ? "127.0.0.2" : "127.0.0.3"]]))
    let outcome = try Client(resolver, other).fetch(
      row.fault == .silent ? ["-m", "4"] : [], "--report", "json", site.url())
    #expect(outcome.code == row.exit && outcome.mentions(": 127.0.0.2 (from first)"), "\(outcome)")
    #expect(try outcome.report()["hops"][0]["address"] == "127.0.0.2")
  }

  @Test(arguments: [["--no-fallback"], [], ["--lookup"]])
  func recordIsFoundAsSoonAsItExists(flags: [String]) throws {
    let client = try Client(resolver)
    resolver.zone["*"] = nil
    _ = try client.fetch(flags, site.url())
    resolver.zone["*"] = ["127.0.0.1"]
    let outcome = try client.fetch(flags, site.url())
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
  }

  @Test func proxyFindsARecordAsSoonAsItExists() throws {
    resolver.zone["*"] = nil
    let proxy = try ServedProxy(Client(resolver), "--no-fallback")
    #expect(try proxy.curl(site.url()).code != 0)
    resolver.zone["*"] = ["127.0.0.1"]
    #expect(try proxy.curl(site.url()).out == "ok")
  }

  @Test func oneCommandDoesNotAskForEachOfItsURLs() throws {
    resolver.zone["*"] = nil
    try Lab.systemDNS()[site.host] = ["127.0.0.1"]
    #expect(try Client(resolver).fetch(site.url("/[1-20]")).code == 0)
    #expect(resolver.zone.lookups.count < 5)
  }

  @Test(arguments: [(FaultyAddress.Fault.wrongCertificate, "ok"), (.refusing, "stranger")])
  func resolverThatACertificateHasProvedWrongIsNotBelieved(fault: FaultyAddress.Fault, page: String)
    throws
  {
    try FaultyAddress(fault, port: site.port)
    let plain = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: plain.port) { _ in .text("stranger") }
    let client = try Client(resolver, MockResolver(zone: Zone(ttl: 0)))
    resolver.zone.setTTL(0)
    #expect(try client.fetch(site.url()).out == "ok")
    #expect(try client.fetch(plain.url(host: site.host)).out == page)
    #expect(try client.fetch(plain.url()).out == "stranger")
  }

  @Test(arguments: [false, true]) func everyResolverThatToldTheLieIsLeftOut(isSystem: Bool) throws {
    try FaultyAddress(.wrongCertificate, port: site.port)
    try Lab.systemDNS()[site.host] = ["127.0.0.2"]
    let plain = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: plain.port) { _ in .text("stranger") }
    let echo = try MockResolver(zone: Zone(["*": ["127.0.0.2"]], ttl: 0), name: "echo")
    let honest = try MockResolver(zone: Zone(ttl: 0), name: "honest")
    honest.zone.delay(by: 0.3)
    resolver.zone.setTTL(0)
    let client = try Client(resolvers: [
      isSystem ? "system" : resolver.spec, echo.spec, honest.spec,
    ])
    #expect(try client.fetch(site.url()).out == "ok")
    #expect(try client.fetch(plain.url(host: site.host)).out == "ok")
  }

  @Test func distrustedResolverIsNotBelievedInAnOutageUntilItIsProvedRight() throws {
    try FaultyAddress(.wrongCertificate, port: site.port)
    let plain = try WebServer(address: "127.0.0.2")
    let honest = try MockResolver(zone: Zone(ttl: 0))
    let client = try Client(resolver, honest)
    #expect(try client.fetch(site.url()).code == 0)
    honest.fault = Reply(status: 500)
    #expect(try client.fetch("--no-fallback", plain.url(host: site.host)).code == 6)
    #expect(plain.connections.isEmpty)
    honest.fault = nil
    honest.zone["*"] = ["127.0.0.3"]
    resolver.zone["*"] = ["127.0.0.1"]
    #expect(try client.fetch(site.url()).code == 0)
    #expect(try client.fetch("--refresh", "-w", " %{dns_resolver}", site.url()).out == "ok first")
  }

  @Test func serverThatLiesByKeywordGetsNothingUnderASearchDomain() throws {
    let plain = try WebServer()
    let stranger = try WebServer(address: "127.0.0.2", port: plain.port)
    let liar = Zone([:])
    liar.serve(["127.0.0.2"], forNamesWith: plain.host)
    let pod = try SystemFiles(liar, settings: "search svc.cluster.local\noptions ndots:5")
    #expect(
      try pod.applied(to: Client(MockResolver())).fetch("--no-fallback", plain.url()).code == 0)
    #expect(stranger.connections.isEmpty && plain.requests.count == 1)
  }

  @Test(arguments: [["--resolver", "system"], ["--httpdns-skip", "*.lab.example"]])
  func pageFromSystemDNSServesOnlyRunsThatWouldGoThere(flags: [String]) throws {
    let plain = try WebServer(address: "127.0.0.2") { _ in .text("site", headers: [freshForAnHour])
    }
    _ = try WebServer(port: plain.port) { _ in .text("stranger", headers: [freshForAnHour]) }
    try Lab.systemDNS()[plain.host] = ["127.0.0.1"]
    let client = try Client(resolver)
    #expect(try client.cached(flags, plain.url()).out == "stranger|miss")
    #expect(try client.cached(flags, plain.url()).out == "stranger|hit")
    #expect(try client.cached(plain.url()).out == "site|miss")
  }
}
