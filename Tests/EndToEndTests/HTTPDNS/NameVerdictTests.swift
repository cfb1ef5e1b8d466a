import Foundation
import Lab
import Testing

/// Replies that are about one name, and say nothing of the resolver's health.
@Suite(.sideBySide) struct NameVerdictTests {
  private static let shared = Result { try Unbound() }

  let unbound: String
  let second: MockResolver
  let server: WebServer

  init() throws {
    unbound = try Self.shared.get().spec
    second = try MockResolver(name: "second")
    server = try WebServer(tls: .valid)
  }

  @Test func blockIsNamedAndDoesNotFallBack() throws {
    let outcome = try Client(resolvers: [unbound])
      .fetch("--report", "json", server.url(host: "filtered.lab.example"))
    #expect(outcome.code == 6 && outcome.mentions("unbound: blocked"), "\(outcome)")
    let record = try outcome.report()
    #expect(record["error_kind"] == "blocked")
    #expect(record["hops"][0]["lookups"].array.map { $0["error_kind"] } == ["blocked"])
  }

  @Test func keyThatCannotBeFetchedIsAnOutage() throws {
    let outcome = try Client(resolvers: [unbound])
      .fetch("--no-fallback", "--report", "json", server.url(host: "keyless.example"))
    #expect(outcome.code == 6 && outcome.mentions("SERVFAIL"), "\(outcome)")
    #expect(try outcome.report()["error_kind"] != "blocked")
  }

  @Test(arguments: ["filtered.lab", "dangling.lab", "x.child.lab"])
  func nextResolverIsAskedAndTheFirstKeepsItsPlace(label: String) throws {
    let client = try Client(resolvers: [unbound, second.spec])
    func resolver(of label: String) throws -> JSON {
      try client.run("--lookup", "--no-fallback", "--report", "json", "\(label).example")
        .report()["answers"][0]["resolver"]
    }
    #expect(try resolver(of: label) == "second")
    #expect(try resolver(of: "good.lab") == "unbound")
  }

  @Test func denialGoesToTheNextResolverOnlyBeforeAFallback() throws {
    let client = try Client(resolvers: [unbound, second.spec])
    #expect(try client.fetch("--no-fallback", server.url()).code == 6)
    #expect(second.requests.isEmpty)
    #expect(try client.source(server.url()) == "httpdns")
  }

  @Test func lookupShowsTheCNAMEChainAlsoFromTheCache() throws {
    let client = try Client(resolvers: [unbound])
    let text = try client.run("--lookup", "alias.lab.example").out
    #expect(text.contains("CNAME middle.lab.example > good.lab.example"), "\(text)")
    let answer = try client.run("--lookup", "--report", "json", "alias.lab.example").report()[
      "answers"][0]
    #expect(answer["source"] == "cache")
    #expect(answer["cnames"] == ["middle.lab.example", "good.lab.example"])
  }

  @Test(arguments: [true, false]) func staleAnswerServesAfterNoAnswerButNotAfterABlock(blocks: Bool)
    throws
  {
    let client = try Client(second)
    second.zone.setTTL(1)
    #expect(try client.source(server.url()) == "httpdns")
    second.zone["*"] = blocks ? ["0.0.0.0"] : []
    if !blocks { second.zone.alias(server.host, to: "nowhere.lab.example") }
    Thread.sleep(forTimeInterval: 1.1)
    let outcome = try client.fetch("--no-fallback", "-w", " %{dns_source}", server.url())
    #expect(blocks ? outcome.code == 6 : outcome.out == "ok stale", "\(outcome)")
  }

  @Test func refusedSubnetIsLeftOutWithAWarning() throws {
    second.zone.refuseSubnets()
    let client = try Client(second)
    for _ in 1...2 {
      let outcome = try client.fetch(
        "--client-subnet", "203.0.113.0/24", "-w", " %{dns_source}", server.url())
      #expect(outcome.out == "ok httpdns", "\(outcome)")
      #expect(outcome.warnings.count == 1 && outcome.mentions("--client-subnet"), "\(outcome)")
    }
  }
}
