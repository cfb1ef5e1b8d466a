import Foundation
import Lab
import Testing

/// A name with several addresses, some of which do not work.
@Suite(.sideBySide) struct AddressRaceTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver(zone: Zone(["*": ["127.0.0.2", "127.0.0.1"]]))
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  @Test(arguments: FaultyAddress.Fault.allCases)
  func faultyFirstAddressIsPassedAndThenTriedLast(fault: FaultyAddress.Fault) throws {
    try FaultyAddress(fault, port: server.port)
    let hop = try client.fetch("--report", "json", server.url()).report()["hops"][0]
    #expect([hop["status"], hop["address"], hop["dns_source"]] == [200, "127.0.0.1", "httpdns"])
    #expect(hop["attempts"].array.map { $0["address"] } == ["127.0.0.2", "127.0.0.1"])
    #expect(hop["attempts"][1]["error"] == .null)
    #expect(try client.attempts(server.url()).first == "127.0.0.1")
  }

  @Test(arguments: FaultyAddress.Fault.allCases)
  func bodyFromAPipeArrivesExactlyOnce(fault: FaultyAddress.Fault) throws {
    let faulty = try FaultyAddress(fault, port: server.port)
    let body = Data.binary(count: 100_000)
    let outcome = try client.fetch("-X", "POST", "-T", "-", server.url(), input: .pipe(body))
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(server.requests.map(\.body) == [body])
    #expect(faulty.server?.received.isEmpty ?? true)
  }

  @Test func skippedBadCertificateIsAnnounced() throws {
    try FaultyAddress(.wrongCertificate, port: server.port)
    let outcome = try client.fetch(server.url())
    #expect(outcome.out == "ok" && outcome.warnings.count == 1, "\(outcome)")
    #expect(outcome.mentions("127.0.0.2") && outcome.mentions("certificate"))
  }

  @Test(arguments: [FaultyAddress.Fault.silent, .refusing])
  func plainHTTPMovesOnToo(fault: FaultyAddress.Fault) throws {
    let plain = try WebServer()
    try FaultyAddress(fault, port: plain.port)
    #expect(try client.fetch("-w", " %{remote_ip}", plain.url()).out == "ok 127.0.0.1")
  }

  @Test func slowReplyIsNotRaced() throws {
    let first = try WebServer(tls: .valid, address: "127.0.0.2", port: server.port) { _ in
      .text("slow").delayed(by: 0.5)
    }
    _ = try client.fetch("-d", "pay=1", server.url())
    #expect(first.requests.count + server.requests.count == 1)
  }

  @Test(arguments: [[], ["-d", "pay=1"]])
  func requestThatMayHaveArrivedIsNotSentAgain(options: [String]) throws {
    let port = try Lab.freePort()
    let servers = try ["127.0.0.2", "127.0.0.1"].map {
      try WebServer(tls: .valid, address: $0, port: port) { _ in .hangUp }
    }
    #expect(try client.fetch(options, servers[0].url()).code == 52)
    #expect(servers.flatMap(\.requests).count == 1)
  }

  @Test func errorStatusIsAReplyAndNotAFault() throws {
    let first = try WebServer(address: "127.0.0.2") { _ in .text("busy", status: 503) }
    let second = try WebServer(port: first.port)
    #expect(try client.fetch(first.url()).out == "busy")
    #expect(second.requests.isEmpty)
  }

  @Test(.ipv6) func familiesAlternate() throws {
    let server = try WebServer(tls: .valid, address: "127.0.0.4")
    let attempts = try client.attempts("--ip", "127.0.0.2,127.0.0.3,127.0.0.4,::1", server.url())
    #expect(attempts.prefix(2).contains("::1") && attempts.last == "127.0.0.4", "\(attempts)")
  }

  @Test func redirectTargetIsRacedToo() throws {
    try FaultyAddress(.stallingInTLS, port: server.port)
    let first = try WebServer { [server] _ in .redirect(307, to: server.url()) }
    #expect(try client.fetch("-L", "-d", "a=1", first.url()).out == "ok")
    #expect(server.requests.map(\.body.text) == ["a=1"])
  }

  @Test(arguments: [FaultyAddress.Fault.refusing, .silent])
  func deadCachedAddressesCauseASecondLookup(fault: FaultyAddress.Fault) throws {
    resolver.zone["*"] = [try FaultyAddress(fault, port: server.port).address]
    _ = try client.run("--lookup", server.host)
    resolver.zone["*"] = ["127.0.0.1"]
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
    #expect(try client.source(server.url()) == "cache")
    #expect(resolver.zone.lookups.count == 2)
  }

  @Test func secondLookupHappensOnceAndOnlyAfterTheCache() throws {
    resolver.zone["*"] = ["127.0.0.2"]
    for lookups in 1...2 {
      #expect(try client.fetch("--no-fallback", server.url()).code == 7)
      #expect(resolver.zone.lookups.count == lookups)
    }
  }

  @Test func failureListsEachAddressWithItsCause() throws {
    resolver.zone["*"] = ["127.0.0.2", "127.0.0.3"]
    try FaultyAddress(.wrongCertificate, address: "127.0.0.3", port: server.port)
    let outcome = try client.fetch("--no-fallback", server.url())
    #expect(outcome.code == 60, "\(outcome)")
    for fact in ["127.0.0.2", "127.0.0.3", "refused", "certificate"] {
      #expect(outcome.mentions(fact), "\(outcome)")
    }
    let record = try client.fetch("--refresh", "--no-fallback", "--report", "json", server.url())
      .report()
    #expect(record["exit_code"] == 60 && record["error"].string != nil)
    #expect(record["hops"][0]["attempts"].array.compactMap { $0["error"].string }.count == 2)
  }
}
