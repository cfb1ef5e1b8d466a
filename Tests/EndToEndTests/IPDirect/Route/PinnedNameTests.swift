import Lab
import Testing

/// `--ip NAME` and `--ip @FILE`. The site's own address is 127.0.0.9, where nothing listens.
@Suite(.sideBySide) struct PinnedNameTests {
  let server: WebServer
  let resolver: MockResolver
  let client: Client

  init() throws {
    server = try WebServer(tls: .valid)
    resolver = try MockResolver(
      zone: Zone([
        server.host: ["127.0.0.9"], "edge.cdn.example": ["127.0.0.1"],
        "old.cdn.example": ["127.0.0.2"],
      ]))
    client = try Client(resolver)
  }

  @Test(arguments: ["edge.cdn.example", "127.0.0.3,EDGE.cdn.example.,old.cdn.example"])
  func requestGoesToTheNamesAddresses(list: String) throws {
    let outcome = try client.fetch("--ip", list, "--report", "json", server.url())
    let hop = try outcome.report()["hops"][0]
    #expect(
      outcome.code == 0 && hop["dns_source"] == "pinned" && hop["ip_name"] == "edge.cdn.example",
      "\(outcome)")
    #expect(server.connections.map(\.serverName) == [server.host])
    #expect(!resolver.zone.wasAsked(about: server.host))
  }

  @Test func probeTriesEveryNameAndAddress() throws {
    try FaultyAddress(.wrongCertificate, address: "127.0.0.2", port: server.port)
    _ = try WebServer(tls: .valid, address: "127.0.0.3", port: server.port)
    let outcome = try client.fetch(
      "--probe", "--ip", "edge.cdn.example,127.0.0.3", "--ip", "old.cdn.example", "--report",
      "json", server.url())
    let report = try outcome.report()
    #expect(outcome.code == 110 && report["verdict"] == "degraded", "\(outcome)")
    #expect(
      report["addresses"].array.map { $0["ip_names"] } == [
        [], ["edge.cdn.example"], ["old.cdn.example"],
      ])
  }

  @Test(arguments: [["--no-fallback"], ["--probe"]])
  func nameWithoutAnAddressFails(mode: [String]) throws {
    let outcome = try client.fetch(mode, "--ip", "127.0.0.1,typo.cdn.example", server.url())
    #expect(outcome.code == 6 && outcome.mentions("typo.cdn.example"), "\(outcome)")
  }

  @Test func plainRequestNeverFallsBackForTheName() throws {
    let plain = try WebServer()
    let outcome = try client.fetch("--ip", "typo.cdn.example", plain.url())
    #expect(outcome.code == 6 && !outcome.mentions("system DNS"), "\(outcome)")
  }

  @Test func comparisonHasARouteForTheName() throws {
    resolver.zone[server.host] = ["127.0.0.1"]
    let outcome = try client.fetch(
      "--compare", "--runs", "1", "--baseline", "udp://\(try DNSServer().endpoint)", "--ip",
      "edge.cdn.example", server.url())
    #expect(
      outcome.code == 0 && outcome.out.contains("an address of edge.cdn.example"), "\(outcome)")
  }

  @Test(arguments: [(0, 0), (1, 1)])
  func portThatIsNotTheURLsIsWarnedOf(difference: Int, warnings: Int) throws {
    try client.home.write(
      "edges.csv", "address,latency\n127.0.0.1:\(server.port + difference),12.5\n")
    let outcome = try client.fetch("--ip", "@edges.csv", server.url(), server.url())
    #expect(outcome.code == 0 && outcome.warnings.count == warnings, "\(outcome)")
  }
}
