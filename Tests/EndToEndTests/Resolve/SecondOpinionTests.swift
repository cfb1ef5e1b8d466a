import Foundation
import Lab
import Testing

/// The first resolver gives 127.0.0.2, and the second the server's true address.
@Suite(.sideBySide) struct SecondOpinionTests {
  let first: MockResolver
  let second: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    first = try MockResolver(zone: Zone(["*": ["127.0.0.2"]]), name: "first")
    second = try MockResolver(name: "second")
    server = try WebServer(tls: .valid)
    client = try Client(first, second)
  }

  @Test(arguments: FaultyAddress.Fault.allCases)
  func secondResolversAddressIsUsedAndPreferred(fault: FaultyAddress.Fault) throws {
    let wrong = try FaultyAddress(fault, port: server.port)
    let outcome = try client.fetch("-w", " %{dns_resolver}", "-d", "body", server.url())
    #expect(outcome.out == "ok second", "\(outcome)")
    #expect(outcome.warnings.count == 1, "\(outcome)")
    #expect(outcome.mentions("from first") && outcome.mentions("from second"), "\(outcome)")
    #expect(server.requests.map(\.body) == [Data("body")])
    #expect(wrong.server?.received ?? Data() == Data())
    #expect(try client.attempts(server.url()) == ["127.0.0.1"])
    #expect(first.zone.lookups.count == 1 && second.zone.lookups.count == 1)
    if Lab.isIsolated { #expect(try !Lab.systemDNS().wasAsked(about: server.host)) }
  }

  @Test func healthySiteReachesOneResolverOnly() throws {
    first.zone["*"] = ["127.0.0.1"]
    #expect(try client.source("--resolver", first.spec, server.url()) == "httpdns")
    #expect(try client.source(server.url()) == "cache")
    #expect(second.requests.isEmpty)
  }

  @Test func wrongAnswerInTheCacheGetsOneToo() throws {
    try FaultyAddress(.wrongCertificate, port: server.port)
    #expect(try client.run("--lookup", server.host).out.contains("127.0.0.2"))
    #expect(try client.fetch(server.url()).out == "ok")
  }

  @Test func opinionThatFailsTooReplacesNothing() throws {
    second.zone["*"] = ["127.0.0.3"]
    try FaultyAddress(.wrongCertificate, port: server.port)
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 60 && outcome.mentions("127.0.0.3 (from second)"), "\(outcome)")
    #expect(try client.run("--lookup", server.host).out.contains("127.0.0.2"))
  }

  @Test func silentOpinionDoesNotHoldBackTheError() throws {
    second.zone["*"] = [try FaultyAddress(.silent, address: "127.0.0.3", port: server.port).address]
    try FaultyAddress(.wrongCertificate, port: server.port)
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 60 && outcome.mentions("no reply to the connection"), "\(outcome)")
  }

  @Test func unverifiedRequestsGetNone() throws {
    #expect(try client.fetch("-k", server.url()).code == 7)
    #expect(try client.fetch(WebServer().url()).code == 7)
    #expect(second.requests.isEmpty)
  }

  @Test func parallelTransfersShareOneOpinionAndOneWarning() throws {
    second.zone.delay(by: 0.3)
    let outcome = try client.fetch("-Z", "--parallel-immediate", server.url("/[1-8]"))
    #expect(outcome.out == String(repeating: "ok", count: 8), "\(outcome)")
    #expect(outcome.warnings.count == 1 && second.zone.lookups.count == 1, "\(outcome)")
  }

  @Test func hostsFileIsFinalUnderNoFallbackOnly() throws {
    try FaultyAddress(.wrongCertificate, port: server.port)
    let hosts = try client.home.write("hosts", "127.0.0.2 \(server.host)\n")
    let chain = ["--resolver", "hosts,file=\(hosts)", "--resolver", second.spec]
    #expect(try client.fetch(chain, "--no-fallback", server.url()).code == 60)
    #expect(try client.attempts(chain, server.url()) == ["127.0.0.2", "127.0.0.1"])
    #expect(try client.attempts(chain, server.url()) == ["127.0.0.1"])
    #expect(try client.fetch(chain, "--no-fallback", server.url()).code == 60)
  }

  @Test func reportListsEveryLookup() throws {
    let down = try MockResolver(name: "down", fault: Reply(status: 429))
    second.zone.alias(server.host, to: "edge.lab.example")
    let record = try Client(down, first, second).fetch("--report", "json", server.url()).report()
    let lookups = record["hops"][0]["lookups"].array
    #expect(lookups.map { $0["resolver"] } == ["down", "first", "second"])
    #expect(lookups.map { $0["error_kind"] } == ["rate-limited", .null, .null])
    #expect(lookups.allSatisfy { $0["time_ms"].number != nil })
    #expect(record["hops"][0]["cnames"] == ["edge.lab.example"] && record["error_kind"] == .null)
  }
}
