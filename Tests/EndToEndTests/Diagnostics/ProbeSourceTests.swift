import Foundation
import Lab
import Testing

/// The probe names the source that lies. The site is at 127.0.0.1, a stranger at .2, nothing at .3,
/// and a silent address at .4.
@Suite(.sideBySide) struct ProbeSourceTests {
  let server: WebServer
  let honest: MockResolver
  let other: MockResolver
  let baseline: DNSServer
  let client: Client

  init() throws {
    server = try WebServer(tls: .valid) { _ in
      .text("ok", headers: ["X-Edge: one", "Set-Cookie: id=hunter2"])
    }
    try FaultyAddress(.wrongCertificate, address: "127.0.0.2", port: server.port)
    try FaultyAddress(.silent, address: "127.0.0.4", port: server.port)
    (honest, other) = (try MockResolver(name: "honest"), try MockResolver(name: "other"))
    baseline = try DNSServer(Zone([server.host: ["127.0.0.1"]]))
    client = try Client(other, honest)
  }

  func probe(_ arguments: String..., url: String? = nil) throws -> Outcome {
    try client.fetch(
      "--probe", "--connect-timeout", "2", "--baseline", "udp://\(baseline.endpoint),name=isp",
      arguments,
      url ?? server.url())
  }

  @Test(arguments: [
    ("0.0.0.0", "dns"), ("127.0.0.2", "tls"), ("127.0.0.3", "connect"), ("127.0.0.4", "connect"),
  ])
  func baselineWithoutAWorkingAddressIsSuspected(lie: String, phase: String) throws {
    baseline.zone[server.host] = [lie]
    let outcome = try probe("--report", "json")
    let report = try outcome.report()
    #expect(
      outcome.code == 110
        && [report["verdict"], report["suspects"]] == ["hijack-suspected", ["isp"]])
    #expect(report["addresses"].array.map { $0["failed_phase"].string } == [nil, phase])
    #expect(report["command"].string?.contains("--no-fallback") == true)
    #expect(server.requests.count == 1)
  }

  @Test(.isolated) func nullAddressFromSystemDNSIsNeverTried() throws {
    try Lab.systemDNS()[server.host] = ["0.0.0.0"]
    let report = try client.fetch("--probe", "--report", "json", server.url()).report()
    #expect(report["suspects"] == ["system"] && server.requests.count == 1)
  }

  @Test(arguments: [
    ("0.0.0.0", true), ("127.0.0.2", true), ("127.0.0.3", false), ("127.0.0.4", false),
  ])
  func resolverIsSuspectedOnlyForAWrongCertificateOrANullAddress(lie: String, isSuspect: Bool)
    throws
  {
    other.zone["*"] = [lie]
    let report = try probe("--report", "json").report()
    #expect(report["verdict"] == (isSuspect ? "hijack-suspected" : "degraded"))
    #expect(report["suspects"] == (isSuspect ? ["other"] : []))
    #expect(report["evidence"].strings.contains { $0.hasPrefix("The resolver other gives") })
  }

  @Test func expiredEdgeIsNoLie() throws {
    _ = try WebServer(tls: TLS(.expired), address: "127.0.0.5", port: server.port)
    other.zone["*"] = ["127.0.0.5"]
    #expect(try probe("--report", "json").report()["verdict"] == "degraded")
  }

  @Test func liarThatAgreesWithTheBaselineIsNamedTooAndTheCommandAvoidsBoth() throws {
    other.zone["*"] = ["127.0.0.2"]
    baseline.zone[server.host] = ["127.0.0.2"]
    #expect(try probe("--report", "json").report()["suspects"] == ["other", "isp"])
    let lines = try probe().out.components(separatedBy: "\n")
    let command = lines.drop { !$0.hasPrefix("    ipcurl ") }.prefix { !$0.isEmpty }.joined(
      separator: "\n")
    #expect(lines.allSatisfy { $0.count <= 80 })
    var shell = client
    shell.program = ["sh", "-c"]
    let asked = other.requests.count
    let pasted = try shell.run("ipcurl() { '\(client.program[0])' -sS \"$@\"; }\n" + command)
    #expect(
      pasted.out == "ok" && pasted.err == "" && other.requests.count == asked,
      "\(command) \(pasted)")
  }

  @Test(.isolated) func lineOfEtcHostsIsASource() throws {
    let files = try SystemFiles(Zone(), hosts: "127.0.0.2 \(server.host)")
    let report = try files.applied(to: client).fetch("--probe", "--report", "json", server.url())
      .report()
    #expect(report["suspects"] == ["/etc/hosts"])
    #expect(report["command"].string?.contains("--no-etc-hosts") == true)
  }

  @Test func handshakeThatIsCutOnlyForTheNameIsToldApart() throws {
    try NameFilter(cutting: server.host, at: "127.0.0.6", port: server.port)
    try FaultyAddress(.closingInTLS, address: "127.0.0.7", port: server.port)
    let report = try probe("--ip", "127.0.0.6,127.0.0.7", "--report", "json").report()
    #expect(
      report["addresses"].array.map { [$0["failed_phase"], $0["cut_by_name"]] } == [
        ["tls", true], ["tls", false],
      ])
    #expect(report["evidence"].strings.joined().contains("HTTPDNS cannot cure"))
    #expect(server.received.isEmpty && !server.connections.isEmpty)
  }

  @Test func bareNameGetsANote() throws {
    let plain = try WebServer()
    baseline.zone["*"] = ["127.0.0.1"]
    let bare = try probe(url: "\(plain.host):\(plain.port)")
    #expect(bare.code == 0 && bare.out.contains("checks no certificate"))
    #expect(try !probe(url: plain.url()).out.contains("checks no certificate"))
  }

  @Test func baselineCanBeLeftOut() throws {
    baseline.zone[server.host] = ["127.0.0.2"]
    #expect(try probe("--baseline", "none").code == 0 && baseline.zone.queries.isEmpty)
    let lookup = try client.fetch(
      "--lookup", "--all", "--baseline", "none", "--report", "json", server.host)
    #expect(try lookup.report()["answers"].array.map { $0["resolver"] } == ["other", "honest"])
  }

  @Test(arguments: [["--probe"], ["--lookup"], ["--lookup", "--all"]])
  func eachRegionIsAsked(mode: [String]) throws {
    _ = try WebServer(tls: .valid, address: "127.0.0.5", port: server.port)
    honest.zone.serve(["127.0.0.1", "127.0.0.5"], toSubnet: "198.51.100.")
    let outcome = try Client(honest).fetch(
      mode, "--baseline", "none", "--client-subnet", "north=203.0.113.0/24", "--client-subnet",
      "198.51.100.0/24",
      "--report", "json", server.url())
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
    #expect(
      try outcome.report()["addresses"].array.map { [$0["address"], $0["regions"]] } == [
        ["127.0.0.1", ["north", "198.51.100.0/24"]], ["127.0.0.5", ["198.51.100.0/24"]],
      ])
  }

  @Test func transferUsesTheLastRegionAndSaysSo() throws {
    let outcome = try client.fetch(
      "--client-subnet", "a=203.0.113.0/24", "--client-subnet", "b=198.51.100.0/24", server.url())
    #expect(outcome.out == "ok" && outcome.warnings.count == 1)
    #expect(other.zone.queries.allSatisfy { $0.subnet?.hasPrefix("198.51.100.") == true })
  }

  @Test(arguments: [["--probe", "--baseline", "none"], [], ["--watch", "0", "--runs", "1"]])
  func namedHeadersAreReported(mode: [String]) throws {
    let flags = ["X-Edge", "set-cookie", "Absent"].flatMap { ["--report-header", $0] }
    let report = try client.fetch(mode, flags, "--report", "json", server.url()).report()
    let headers = (mode.first == "--probe" ? report["addresses"][0] : report)["headers"]
    #expect(headers == .object(["X-Edge": "one", "set-cookie": "id=***", "Absent": .null]))
    let text = try client.fetch(mode, flags, server.url())
    #expect((text.out + text.err).contains("one") && !(text.out + text.err).contains("hunter2"))
  }

  @Test func addressesComeFromAFile() throws {
    try client.home.write(
      "edges", "\u{FEFF}# edges\r\n127.0.0.3\u{A0}# down\r\n\r\nedge.example\r\n127.0.0.1\r\n")
    let outcome = try probe("--ip", "@edges", "--report", "json")
    #expect(
      try outcome.report()["addresses"].array.map { $0["address"] } == ["127.0.0.3", "127.0.0.1"])
    #expect(outcome.warnings.count == 1 && outcome.mentions("edges:4:"), "\(outcome)")
    try client.home.write("none", "# nothing\n")
    try client.home.write("many", (0..<5000).map { "127.0.\($0 / 250).\($0 % 250)\n" }.joined())
    for name in ["@none", "@many"] {
      #expect(try client.fetch("--ip", name, server.url()).code == 2)
    }
  }

  @Test func hostsReportHasVerifiedAddressesFastestFirstAndTheNextRequestFollowsIt() throws {
    _ = try WebServer(tls: .valid, address: "127.0.0.5", port: server.port) { _ in
      .text("ok").delayed(by: 1.5)
    }
    honest.zone["*"] = ["127.0.0.5", "127.0.0.2", "127.0.0.1"]
    let user = try Client(honest)
    let request = ["-w", " %{remote_ip}", "--happy-eyeballs-timeout-ms", "900", server.url()]
    #expect(try user.fetch(request).out == "ok 127.0.0.5")
    let hosts = try user.fetch("--probe", "--baseline", "none", "--report", "hosts", server.url())
    #expect(hosts.out == "127.0.0.1 \(server.host)\n127.0.0.5 \(server.host)\n")
    #expect(try user.fetch(request).out == "ok 127.0.0.1")
  }

  @Test func hostsReportHasNothingUnverified() throws {
    let insecure = try probe("-k", "--report", "hosts")
    #expect(insecure.out == "" && insecure.mentions("no certificate was verified"))
    baseline.zone[server.host] = ["127.0.0.2"]
    let lookup = try client.fetch(
      "--lookup", "--all", "--baseline", "udp://\(baseline.endpoint)", "--report", "hosts",
      server.host)
    #expect(lookup.out == "127.0.0.1 \(server.host)\n")
  }

  @Test func speedIsTheBodyOverTheTotal() throws {
    let row = try probe("--report", "json").report()["addresses"][0]
    let expected = try 2000 / #require(row["phases"]["total"].number)
    #expect(try abs(#require(row["speed_download"].number) - expected) <= 1)
    #expect(try probe().out.contains(" speed "))
  }

  @Test func eachRoundLooksTheNameUpAgain() throws {
    let zone = honest.zone
    let current = try WebServer(tls: .valid, address: "127.0.0.5") { _ in
      zone["*"] = ["127.0.0.6"]
      return .text("new")
    }
    _ = try WebServer(tls: .valid, address: "127.0.0.6", port: current.port) { _ in .text("old") }
    zone["*"] = ["127.0.0.5"]
    let outcome = try Client(honest).fetch(
      "--probe", "--baseline", "none", "--runs", "3", "--expect-body", "new", "--report", "json",
      current.url())
    #expect(outcome.code == 110)
    #expect(
      try outcome.report()["addresses"].array.map { [$0["runs"], $0["failures"]] } == [
        [3, 0], [2, 2],
      ])
  }

  @Test func regionWithoutAnAddressFailsTheProbe() throws {
    for resolver in [honest, other] { resolver.zone.serve([], toSubnet: "198.51.100.") }
    let outcome = try probe(
      "--client-subnet", "eu=203.0.113.0/24", "--client-subnet", "us=198.51.100.0/24")
    #expect(outcome.code == 6 && outcome.mentions("region us"), "\(outcome)")
  }

  @Test func checksThatPassWithoutAResolverSaySo() throws {
    other.zone.fail()
    let outcome = try probe("--expect-status", "200")
    #expect(
      outcome.code == 0 && outcome.warnings.count == 1 && outcome.mentions("other"), "\(outcome)")
  }

  @Test func hostsReportLeavesOutAnAddressThatFailsForAnyURL() throws {
    _ = try WebServer(tls: .valid, address: "127.0.0.5", port: server.port) {
      Reply(status: $0.path == "/b" ? 500 : 200)
    }
    let outcome = try probe(
      "--ip", "127.0.0.1,127.0.0.5", "--report", "hosts", url: server.url("/{a,b}"))
    #expect(outcome.out == "127.0.0.1 \(server.host)\n")
  }

  @Test func liarIsNamedWhileTheSiteAnswersWithAnError() throws {
    baseline.zone[server.host] = ["127.0.0.2"]
    let report = try probe("--expect-status", "204", "--report", "json").report()
    #expect(report["verdict"] == "down")
    #expect(report["evidence"][1].string?.hasPrefix("127.0.0.2 (from isp)") == true)
  }

  @Test func suggestedCommandKeepsInsecure() throws {
    baseline.zone[server.host] = ["127.0.0.3"]
    #expect(
      try probe("-k", "--report", "json").report()["command"].string?.contains(" -k ") == true)
  }

  @Test func regionBesideGivenAddressesIsWarnedOf() throws {
    let outcome = try probe("--ip", "127.0.0.1", "--client-subnet", "203.0.113.0/24")
    #expect(outcome.warnings.count == 1 && outcome.mentions("--client-subnet"))
  }

  @Test func loginInAReportedURLIsLeftOut() throws {
    let moved = try WebServer { _ in .redirect(to: "https://ada:hunter2@a.lab.example/x") }
    let report = try client.fetch("--report-header", "location", "--report", "json", moved.url())
      .report()
    #expect(report["headers"]["location"] == "https://a.lab.example/x")
  }
}
