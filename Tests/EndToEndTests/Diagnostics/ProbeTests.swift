import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct ProbeTests {
  let resolver: MockResolver
  let baseline: DNSServer
  let client: Client

  init() throws {
    (resolver, baseline) = (try MockResolver(), try DNSServer(Zone([:])))
    client = try Client(resolver)
  }

  /// Addresses are given by their last number.
  func probe(
    _ server: WebServer, httpdns: [Int] = [1], baseline lies: [Int] = [1], _ arguments: String...
  ) throws -> (code: Int, report: JSON, results: [String]) {
    resolver.zone[server.host] = httpdns.map { "127.0.0.\($0)" }
    baseline.zone[server.host] = lies.map { "127.0.0.\($0)" }
    let outcome = try client.fetch(
      "--probe", "--baseline", "udp://\(baseline.endpoint),name=isp", "--report", "json", arguments,
      server.url())
    let report = try outcome.report()
    return (outcome.code, report, report["addresses"].array.compactMap { $0["result"].string })
  }

  @discardableResult
  func twin(of server: WebServer, at number: Int = 2, tls: TLS? = nil, _ reply: Reply = .text("ok"))
    throws -> WebServer
  {
    try WebServer(tls: tls, address: "127.0.0.\(number)", port: server.port) { _ in reply }
  }

  @Test func otherAddressesThatServeTheNameAreNoHijack() throws {
    let server = try WebServer(tls: .valid)
    let edge = try twin(of: server, tls: .valid)
    let (code, report, _) = try probe(server, baseline: [1, 2])
    #expect(code == 0 && report["verdict"] == "ok" && report["invented_addresses"] == [])
    #expect(report["addresses"].array.map { $0["resolvers"] } == [["mock", "isp"], ["isp"]])
    let row = report["addresses"][1]
    #expect([row["address"], row["status"], row["error"]] == ["127.0.0.2", 200, .null])
    #expect(row["body_sha256"].string == Crypto.digest("SHA256", Data("ok")).hex)
    #expect(
      row["certificate"]["sha256"].string == Crypto.digest("SHA256", Certificate.valid.der).hex)
    #expect(server.requests.count == 1 && edge.requests.count == 1)
  }

  @Test(arguments: [
    ([1], [2], "hijack-suspected"), ([1, 2], [2], "degraded"), ([2], [1], "hijack-suspected"),
    ([2], [2], "down"), ([3], [2], "down"), ([], [2], "down"), ([1], [3], "hijack-suspected"),
    ([3], [1], "degraded"), ([1, 3], [3], "degraded"),
  ])
  func hijackNeedsEvidence(httpdns: [Int], lies: [Int], verdict: String) throws {
    let server = try WebServer(tls: .valid)
    let stranger = try twin(of: server, tls: TLS(.wrongName))
    let (code, report, _) = try probe(server, httpdns: httpdns, baseline: lies)
    #expect(code == 110 && report["verdict"].string == verdict)
    #expect(stranger.received.isEmpty)
  }

  @Test(arguments: [
    (Reply.text("ads"), "hijack-suspected"),
    (.redirect(to: "http://ads.example/"), "hijack-suspected"),
    (.text("ok"), "ok"),
  ])
  func overPlainHTTPAnotherReplyIsEvidence(reply: Reply, verdict: String) throws {
    let server = try WebServer()
    try twin(of: server, reply)
    #expect(try probe(server, baseline: [2]).report["verdict"].string == verdict)
  }

  @Test func dynamicPageIsNoEvidence() throws {
    let server = try WebServer { _ in .text(UUID().uuidString) }
    try twin(of: server, .text(UUID().uuidString))
    let (code, report, _) = try probe(server, baseline: [2])
    #expect(code == 0 && report["verdict"] == "ok")
  }

  @Test func eachFaultHasItsFinding() throws {
    let server = try WebServer(tls: .valid)
    try twin(of: server, at: 2, tls: TLS(.expired))
    try twin(of: server, at: 3, tls: .valid, Reply(status: 502))
    try twin(of: server, at: 4, tls: .valid, Reply(status: 404))
    try FaultyAddress(.silent, address: "127.0.0.5", port: server.port)
    let (code, report, results) = try probe(server, httpdns: Array(1...6), "--connect-timeout", "2")
    #expect(code == 110 && report["verdict"] == "degraded")
    #expect(
      results == [
        "ok", "bad-certificate", "bad-status", "bad-status", "unreachable", "unreachable",
      ])
    #expect((report["addresses"][1]["certificate"]["days_left"].number ?? 0) < 0)
  }

  @Test func slowAndDiffersAreOnlyRemarks() throws {
    let server = try WebServer(tls: .valid)
    try twin(of: server, at: 2, tls: .valid, .text("ok").delayed(by: 2))
    try twin(of: server, at: 3, tls: .valid, .text("older"))
    let (code, report, results) = try probe(server, httpdns: [1, 2, 3])
    #expect(code == 0 && report["verdict"] == "ok" && results.suffix(2) == ["slow", "differs"])
  }

  @Test func addressesAreTriedAtOnce() throws {
    let arrived = Locked(0)
    let meet: @Sendable (Request) -> Reply = { _ in
      arrived.update { $0 += 1 }
      return Reply(status: eventually { arrived.value == 2 } ? 200 : 500)
    }
    let server = try WebServer(respond: meet)
    _ = try WebServer(address: "127.0.0.2", port: server.port, respond: meet)
    #expect(try probe(server, httpdns: [1, 2]).code == 0)
  }

  @Test func statusThatAllShareIsJudgedOnlyOnRequest() throws {
    let server = try WebServer { _ in Reply(status: 401) }
    #expect(try probe(server).results == ["ok"])
    #expect(try probe(server, "--expect-status", "200").results == ["bad-status"])
  }

  @Test func checksHoldForEachAddress() throws {
    let server = try WebServer()
    try twin(of: server, .text("old"))
    let (code, report, _) = try probe(server, httpdns: [1, 2], "--expect-body", "ok")
    #expect(code == 110 && report["checks"].array.map { $0["passed"] } == [true, false])
    #expect(report["checks"][1]["subject"] == "127.0.0.2")
  }

  @Test func interruptBeforeAnyReplyGivesNoVerdict() throws {
    let server = try WebServer { _ in .stall }
    let process = try client.command(
      "--probe", "--ip", "127.0.0.1", "--report", "json", server.url()
    ).start()
    #expect(eventually { server.requests.count == 1 })
    process.signal(SIGTERM)
    let report = try process.wait().report()
    #expect([report["verdict"], report["interrupted"]] == [.null, true])
  }

  @Test func onlyTheBaselineIsAskedForANameThatCannotExist() throws {
    let server = try WebServer()
    baseline.zone["*"] = ["127.0.0.66"]
    #expect(try probe(server).report["invented_addresses"] == ["127.0.0.66"])
    #expect(resolver.zone.lookups == [server.host])
    #expect(baseline.zone.lookups.map { $0.hasSuffix(".invalid") } == [false, true])
  }

  @Test func givenAddressesNeedNoLookup() throws {
    let (_, _, results) = try probe(WebServer(), "--ip", "127.0.0.1,127.0.0.2")
    #expect(results == ["ok", "unreachable"])
    #expect(resolver.zone.queries.isEmpty && baseline.zone.queries.isEmpty)
  }

  @Test func nameWithoutAddressesCannotBeResolved() throws {
    let (code, report, _) = try probe(WebServer(), httpdns: [], baseline: [])
    #expect(code == 6 && report["verdict"] == "down")
  }

  @Test func anotherHostsCertificateIsNotHeldAgainstTheAddress() throws {
    let away = try WebServer(tls: TLS(.expired))
    let server = try WebServer(tls: .valid) { _ in .redirect(to: away.url()) }
    let (_, report, results) = try probe(server, "-L")
    #expect(results == ["bad-status"])
    #expect(report["addresses"][0]["error"].string?.contains(away.host) == true)
    #expect((report["addresses"][0]["certificate"]["days_left"].number ?? 0) > 0)
  }

  @Test func proxyIsGivenEachAddress() throws {
    let (proxy, server) = (try Proxy(), try WebServer(tls: .valid))
    try twin(of: server, tls: .valid)
    #expect(try probe(server, baseline: [2], "-x", proxy.url).code == 0)
    #expect(Set(proxy.targets).isSuperset(of: [1, 2].map { "127.0.0.\($0):\(server.port)" }))
  }

  @Test func connectToNamesTheHostWhoseAddressesAreTried() throws {
    resolver.zone["edge.lab.example"] = ["127.0.0.1", "127.0.0.2"]
    let (_, _, results) = try probe(WebServer(), "--connect-to", "::edge.lab.example:")
    #expect(results == ["ok", "unreachable"])
  }

  /// The namespace has a route to no address but its own.
  @Test(.isolated) func familyWithoutARouteIsSkipped() throws {
    let server = try WebServer()
    resolver.zone["*"] = ["127.0.0.1", "2001:db8::1"]
    try Lab.systemDNS()[server.host] = ["127.0.0.1"]
    let report = try client.fetch("--probe", "--report", "json", server.url()).report()
    #expect([report["verdict"], report["skipped"]] == ["ok", ["2001:db8::1"]])
  }
}
