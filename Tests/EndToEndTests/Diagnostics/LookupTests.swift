import Lab
import Testing

@Suite(.sideBySide) struct LookupTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver(zone: Zone(["a.lab.example": ["127.0.0.7", "::1"]], ttl: 345))
    client = try Client(resolver)
  }

  @Test func tableHasAddressesTTLAndResolver() throws {
    let outcome = try client.run("--lookup", "a.lab.example")
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
    for fact in ["a.lab.example", "127.0.0.7", "::1", "345", "mock"] {
      #expect(outcome.out.contains(fact), "\(outcome)")
    }
  }

  @Test func jsonHasEveryFieldAndShowsTheCache() throws {
    for source in ["httpdns", "cache"] as [JSON] {
      let report = try client.run("--lookup", "--report", "json", "a.lab.example").report()
      #expect([report["version"], report["name"]] == [1, "a.lab.example"])
      let answer = report["answers"][0]
      #expect([answer["resolver"], answer["source"], answer["error"]] == ["mock", source, .null])
      #expect(answer["addresses"].strings.sorted() == ["127.0.0.7", "::1"])
      #expect((300...345).contains(answer["ttl"].number ?? 0) && answer["time_ms"].number != nil)
    }
  }

  @Test func waitsForALateFamily() throws {
    resolver.zone.delay([.aaaa], by: 0.3)
    #expect(try client.run("--lookup", "a.lab.example").out.contains("::1"))
  }

  @Test func warmsTheCacheForManyNamesAndMakesNoRequest() throws {
    resolver.zone["*"] = ["127.0.0.1"]
    let (server, names) = (try WebServer(), (1...12).map { _ in Lab.uniqueName() })
    let reports = try client.run("--lookup", "--report", "json", names).documents()
    #expect(reports.compactMap { $0["name"].string } == names)
    #expect(server.connections.isEmpty)
    for name in [names[0], names[11]] {
      #expect(try client.source(server.url(host: name)) == "cache")
    }
  }

  @Test func unknownNameFailsAndTheOthersAreStillReported() throws {
    let outcome = try client.run(
      "--lookup", "--no-fallback", "--report", "json", "b.lab.example", "a.lab.example")
    #expect(outcome.code == 6)
    let answers = try outcome.documents().map { $0["answers"][0] }
    #expect(answers.map { $0["addresses"].strings.count } == [0, 2])
    #expect(answers.map { $0["error"].string != nil } == [true, false])
  }

  @Test func allAsksEachResolverAndTheBaseline() throws {
    let other = try MockResolver(.json(), zone: Zone(["*": ["127.0.0.8"]]), name: "other")
    let broken = try MockResolver(name: "broken", fault: Reply(status: 429))
    let baseline = try DNSServer(Zone(["*": ["127.0.0.9"]]))
    let answers = try Client(resolver, other, broken).run(
      "--lookup", "--all", "--baseline", "udp://\(baseline.endpoint)", "--report", "json",
      "a.lab.example"
    ).report()["answers"].array
    #expect(
      Set(answers.map { $0["addresses"].strings.sorted() }) == [
        ["127.0.0.7", "::1"], ["127.0.0.8"], [], ["127.0.0.9"],
      ])
    #expect(answers.first { $0["resolver"] == "broken" }?["error"].string?.contains("429") == true)
  }

  @Test(.isolated) func baselineIsTheSystemByDefault() throws {
    #expect(try client.run("--lookup", "--all", "a.lab.example").out.contains(Hijacker.address))
  }
}
