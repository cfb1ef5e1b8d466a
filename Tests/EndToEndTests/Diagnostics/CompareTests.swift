import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct CompareTests {
  let resolver: MockResolver
  let baseline: DNSServer
  let client: Client

  init() throws {
    (resolver, baseline) = (try MockResolver(), try DNSServer())
    client = try Client(resolver)
  }

  func compare(runs: Int = 4, as format: String = "json", _ arguments: any Arguments...) throws
    -> Outcome
  {
    try client.fetch(
      "--compare", "--runs", runs, "--baseline", "udp://\(baseline.endpoint)", "--report", format,
      arguments.flatMap(\.rawArguments))
  }

  @Test func eachSampleHasItsOwnLookupConnectionAndHandshake() throws {
    let server = try WebServer(tls: .valid)
    let outcome = try compare(server.url())
    let report = try outcome.report()
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
    #expect([report["version"], report["runs"], report["same_reply"]] == [1, 4, true])
    for name in ["direct", "httpdns", "cached", "kept"] {
      let route = report["routes"][name]
      #expect([route["addresses"], route["failures"]] == [["127.0.0.1"], 0])
      let totals = route["samples"].array.compactMap { $0["total"].number }
      #expect(totals.count == 4)
      #expect(route["phases"]["total"]["min"].number == totals.min())
      #expect(route["phases"]["total"]["max"].number == totals.max())
    }
    // One more of each for the warm-up.
    #expect(baseline.zone.lookups.count == 5 && resolver.zone.lookups.count == 10)
    #expect(resolver.server.connections.count >= 5)
    #expect(server.connections.map(\.isResumed) == Array(repeating: false, count: 20))
  }

  @Test func slowBaselineMakesTheOtherRoutesFaster() throws {
    baseline.zone.delay(by: 0.5)
    let differences = try compare(runs: 6, WebServer().url()).report()["differences"]
    for name in ["httpdns", "cached"] {
      #expect(differences[name]["verdict"] == "faster")
      let figures = ["low_ms", "median_ms", "high_ms"].compactMap { differences[name][$0].number }
      #expect(figures.count == 3 && figures == figures.sorted())
    }
  }

  @Test func roundsAreShuffled() throws {
    let order = Locked<[String]>([])
    let server = try WebServer { [baseline, resolver] _ in
      order.update { $0.append("\(baseline.zone.lookups.count * 2 - resolver.zone.lookups.count)") }
      return .text("ok")
    }
    #expect(try compare(runs: 15, server.url()).code == 0)
    let leaders = stride(from: 4, to: 64, by: 4).map { order.value[$0] }
    #expect(Set(leaders).count > 1)
  }

  @Test func failuresAreCountedAndNeverTimed() throws {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      return (5...8).contains(count.value) ? .hangUp : .text("ok")
    }
    let outcome = try compare(server.url())
    #expect(outcome.code == 0)
    for name in ["direct", "httpdns", "cached", "kept"] {
      let route = try outcome.report()["routes"][name]
      #expect(route["failures"] == 1 && route["samples"].array.count == 3)
    }
  }

  @Test(.isolated, arguments: [[], ["--resolver", "system"]])
  func sampleThatNeedsSystemDNSIsAFailure(chain: [String]) throws {
    let server = try WebServer()
    try Lab.systemDNS()[server.host] = ["127.0.0.1"]
    resolver.fault = Reply(status: 500)
    let outcome = try compare("--resolver", resolver.spec, chain, server.url())
    let report = try outcome.report()
    #expect(outcome.code == 6)
    #expect(
      [report["routes"]["httpdns"]["failures"], report["routes"]["cached"]["failures"]] == [4, 4])
    #expect(report["differences"]["httpdns"]["verdict"] == "unavailable")
  }

  @Test func saysWhenARouteGotAHijackersPage() throws {
    let server = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: server.port) { _ in .text("ads") }
    baseline.zone["*"] = ["127.0.0.2"]
    #expect(try compare(server.url()).report()["same_reply"] == false)
    #expect(try compare(as: "text", server.url()).out.contains("different replies"))
  }

  @Test func dynamicPageIsTheSameReply() throws {
    let report = try compare(WebServer { _ in .text(UUID().uuidString) }.url()).report()
    #expect(report["same_reply"] == true && report["notes"].strings.count == 1)
  }

  @Test func badCertificateFailsEverySampleAndKeepsItsCode() throws {
    let server = try WebServer(tls: .valid)
    let stranger = try WebServer(tls: TLS(.selfSigned), address: "127.0.0.2", port: server.port)
    baseline.zone["*"] = ["127.0.0.2"]
    let outcome = try compare(server.url())
    #expect(outcome.code == 60 && stranger.received.isEmpty)
    #expect(try outcome.report()["routes"]["direct"]["failures"] == 4)
  }

  @Test func authoritiesAreLoadedInTheWarmUpOnly() throws {
    let file = try client.home.write("ca.pem", Certificate.authority.pem)
    let server = try WebServer(tls: .valid) { [client] _ in
      if !resolver.zone.lookups.isEmpty { _ = try? client.home.write("ca.pem", "") }
      return .text("ok")
    }
    let spec = resolver.spec.replacing(Certificate.authority.file, with: file)
    let outcome = try compare("--cacert", file, "--resolver", spec, server.url())
    #expect(outcome.code == 0 && server.requests.count == 20, "\(outcome)")
  }

  @Test func answerWithoutATTLHasNoCachedRoute() throws {
    resolver.zone.setTTL(0)
    let outcome = try compare(WebServer().url())
    #expect(try outcome.code == 0 && outcome.report()["routes"]["cached"]["samples"] == [])
    #expect(try outcome.report()["differences"]["cached"]["verdict"] == "unavailable")
  }

  @Test func cachedRouteNeedsNoCacheOnDisk() throws {
    let report = try compare("--no-dns-cache", WebServer().url()).report()
    #expect(report["routes"]["cached"]["samples"].array.count == 4)
    #expect(resolver.zone.lookups.count == 10 && client.home.files().isEmpty)
  }

  @Test(arguments: [
    (["--resolve", "*:1:127.0.0.1", "--connect-to", ":::1"], "--resolve"),
    (["--resolver", "system"], "system"),
    (["--httpdns-skip", "*"], "filter"), (["-x", "127.0.0.1:1"], "--tunnel-ip"),
    (["--connect-to", "::127.0.0.1:"], "no lookup"), (["-d", "a"], "--repeat-unsafe"),
    (["-X", "DELETE"], "--repeat-unsafe"), (["--repeat-unsafe", "-T", "/dev/null"], "twice"),
    (["-o", "page"], "--output"), (["-c", "jar"], "--cookie-jar"),
  ])
  func refusesWhatWouldMisleadOrHarm(arguments: [String], cause: String) throws {
    let server = try WebServer()
    let outcome = try compare(arguments, server.url())
    #expect(outcome.code == 2 && outcome.mentions(cause) && outcome.out == "", "\(outcome)")
    #expect(server.connections.isEmpty)
  }

  @Test(arguments: [["-T", "body"], ["--data-binary", "@body"]])
  func everyRepeatHasTheWholeBody(arguments: [String]) throws {
    let server = try WebServer()
    try client.home.write("body", "payload")
    #expect(try compare(runs: 1, "--repeat-unsafe", arguments, server.url()).code == 0)
    #expect(server.requests.map(\.body.text) == Array(repeating: "payload", count: 8))
  }

  @Test func budgetJudgesTheMedianAndOtherChecksEverySample() throws {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      return count.value == 5 ? .text("late", status: 503).delayed(by: 1.1) : .text("ok")
    }
    let outcome = try compare("--budget", "total=1s", "--expect-status", "200", server.url())
    let failed = try outcome.report()["checks"].array.filter { $0["passed"] == false }
    #expect(outcome.code == 110 && failed.map { $0["actual"] } == ["503 (1 of 4 runs)"])
  }

  @Test func interruptReportsWhatWasMeasured() throws {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      return count.value > 12 ? .stall : .text("ok")
    }
    let process = try client.command(
      "--compare", "--baseline", "udp://\(baseline.endpoint)", "--report", "json", server.url()
    ).start()
    #expect(eventually { count.value == 13 })
    process.signal(SIGTERM)
    let outcome = try process.wait()
    let report = try outcome.report()
    #expect(outcome.code == -Int(SIGTERM) && [report["runs"], report["interrupted"]] == [2, true])
    #expect(report["routes"]["direct"]["failures"] == 0)
  }

  @Test func keptRouteReusesOnlyTheConnectionToTheResolver() throws {
    let network = try Network.shared()
    let relay = try Relay(to: network.nginx.httpsPort, roundTrip: 0)
    let resolver = try MockResolver()
    let outcome = try compare(
      runs: 8, "-4", "--resolver", resolver.spec, "https://www.lab.example:\(relay.port)/")
    #expect(outcome.code == 0 && relay.connectionCount == 36, "\(outcome)")
    #expect(resolver.zone.lookups.count == 18 && resolver.server.connections.count == 9 + 1)
  }

  @Test func givenAddressesAndEachResolverGetARoute() throws {
    let server = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: server.port)
    _ = try WebServer(address: "127.0.0.3", port: server.port)
    let second = try MockResolver(zone: Zone(["*": ["127.0.0.3"]]), name: "second")
    let routes = try compare(
      runs: 1, "--all", "--ip", "127.0.0.2", "--resolver", resolver.spec, "--resolver", second.spec,
      server.url()
    ).report()["routes"]
    #expect(
      ["direct", "pinned", "httpdns:mock", "httpdns:second"].map { routes[$0]["addresses"][0] }
        == ["127.0.0.1", "127.0.0.2", "127.0.0.1", "127.0.0.3"])
  }

  @Test func underAHijackTheConclusionIsAboutSuccess() throws {
    let server = try WebServer(tls: .valid)
    try FaultyAddress(.wrongCertificate, port: server.port)
    baseline.zone["*"] = ["127.0.0.2"]
    let report = try compare(server.url()).report()
    #expect(report["effects"]["success"]["verdict"] == "better")
    #expect(
      [report["routes"]["direct"]["success_rate"], report["routes"]["httpdns"]["success_rate"]] == [
        0, 1,
      ])
    let ending =
      try compare(as: "text", server.url()).out.components(separatedBy: "\n\n").last ?? ""
    #expect(
      ending.hasPrefix("Conclusion:") && ending.contains("direct failed 4 of 4, HTTPDNS none"),
      "\(ending)")
  }

  @Test func breakEvenRateFollowsFromTheMedians() throws {
    baseline.zone.delay(by: 0.15)
    resolver.zone.delay(by: 0.6)
    let report = try compare(runs: 3, WebServer().url()).report()
    let medians = try ["direct", "httpdns", "cached"].map {
      try #require(report["routes"][$0]["phases"]["total"]["median"].number)
    }
    let expected = max(0, (medians[1] - medians[0]) / (medians[1] - medians[2]))
    #expect(try abs(#require(report["break_even_hit_rate"].number) - expected) < 0.002)
    #expect(report["ttl"] == 600)
  }

  @Test(.tags(.lengthy)) func routeThatOnlyTimesOutIsCutShort() throws {
    let server = try WebServer()
    try FaultyAddress(.silent, port: server.port)
    baseline.zone["*"] = ["127.0.0.2"]
    let outcome = try compare(runs: 6, "--connect-timeout", "2", server.url())
    let report = try outcome.report()
    #expect(
      outcome.code == 28
        && [report["routes"]["direct"]["runs"], report["routes"]["httpdns"]["runs"]] == [2, 6])
    #expect(report["notes"].strings.contains { $0.contains("cut short after 2 of 6 runs") })
  }

  @Test func worseSuccessRateDecidesTheConclusion() throws {
    let (server, count) = (try WebServer(), Locked(0))
    _ = try WebServer(address: "127.0.0.2", port: server.port) { _ in
      count.update { $0 += 1 }
      return count.value % 4 == 0 ? .text("ok") : .hangUp
    }
    resolver.zone["*"] = ["127.0.0.2"]
    let conclusion = try compare(runs: 30, server.url()).report()["conclusion"].string ?? ""
    #expect(
      conclusion.hasPrefix("Keep") && conclusion.contains("fails more often"), "\(conclusion)")
  }

  @Test func cacheIsNoReasonToUseHTTPDNS() throws {
    baseline.zone.delay(by: 0.05)
    resolver.zone.delay(by: 0.25)
    let report = try compare(runs: 10, WebServer().url()).report()
    #expect(
      ["server", "lookup"].map { report["effects"][$0]["verdict"] } == ["inconclusive", "slower"])
    #expect(report["conclusion"].string?.hasPrefix("Keep the present DNS") == true)
  }

  @Test func conclusionIsAboutTheBestResolver() throws {
    baseline.zone.delay(by: 0.15)
    resolver.zone.delay(by: 0.2)
    let fast = try MockResolver(name: "fast")
    let report = try compare(
      runs: 8, "--all", "--resolver", resolver.spec, "--resolver", fast.spec, WebServer().url()
    ).report()
    #expect(
      report["effects"]["resolver"] == "fast" && report["effects"]["lookup"]["verdict"] == "faster")
    #expect(report["conclusion"].string?.hasPrefix("Use HTTPDNS with fast") == true)
  }

  @Test func betterServerIsAnEffectOfItsOwn() throws {
    let server = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: server.port) { _ in .text("ok").delayed(by: 0.3) }
    baseline.zone["*"] = ["127.0.0.2"]
    let report = try compare(runs: 8, server.url()).report()
    #expect(report["effects"]["server"]["verdict"] == "faster")
    #expect(report["conclusion"].string?.hasPrefix("Use HTTPDNS") == true)
  }
}
