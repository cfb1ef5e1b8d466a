import Foundation
import Lab
import Testing

/// A report says what it has tested, and why a check failed.
@Suite(.sideBySide) struct GateReportTests {
  static let modes = [[], ["--probe", "--baseline", "none"], ["--watch", "0", "--runs", "1"]]

  let client: Client

  init() throws { client = try Client(MockResolver()) }

  /// All that a run has printed, on one line.
  func words(of outcome: Outcome) -> String {
    (outcome.out + outcome.err).split(whereSeparator: \.isWhitespace).joined(separator: " ")
  }

  @Test(
    arguments: modes,
    [
      (200, ["--expect-body", "ready"], true), (200, ["--expect-no-match", "pool"], true),
      (503, ["--expect-status", "200"], true), (500, ["--expect-json", ".s=UP"], true),
      (200, ["--expect-json", ".s=UP"], false), (200, ["--expect-header", "A:"], false),
    ])
  func failedCheckShowsAddressStatusAndMaybeText(
    mode: [String], row: (status: Int, check: [String], showsText: Bool)
  ) throws {
    let body = "{\"s\":\"DOWN\",\n\"why\":\"pool is empty\",\"token\":\"hunter2\"}"
    let server = try WebServer { _ in .text(body, status: row.status) }
    let outcome = try client.fetch(mode, "-o", "/dev/null", row.check, server.url())
    let text = words(of: outcome)
    #expect(
      outcome.code == 110 && text.contains("127.0.0.1") && text.contains("status \(row.status)"),
      "\(outcome)")
    #expect(text.contains("pool is empty") == row.showsText, "\(outcome)")
    #expect(!text.contains("hunter2"))
  }

  @Test func excerptIsShortTextFromAroundTheMatch() throws {
    let filler = String(repeating: "fine ", count: 2000)
    let server = try WebServer { _ in .text(filler + "\u{1B}[31m<Exception> in main " + filler) }
    let outcome = try client.fetch(
      "--out-null", "--expect-no-match", "Exception", "--report", "json", "--report-file", "r.xml",
      "--report-file", "s.xml", server.url())
    let check = try outcome.report()["checks"][0]
    let excerpt = try #require(check["excerpt"].string)
    #expect(excerpt.contains(#"\x1b[31m<Exception> in main"#) && excerpt.count < 210)
    #expect(check["address"] == "127.0.0.1" && check["status"] == 200)
    #expect(try client.home.read("r.xml").text.contains("&lt;Exception&gt; in main"))
  }

  @Test(arguments: [
    (5, [], 110), (60, [], 0), (60, [try Certificate("Spare", role: .authority, days: -9...2)], 0),
  ])
  func earliestExpiryOfTheVerifiedChainCounts(days: Int, spare: [Certificate], exit: Int) throws {
    let intermediate = try Certificate("Short Intermediate", role: .authority, days: -1...days)
    let leaf = try Certificate("*.lab.example", issuer: intermediate)
    let server = try WebServer(tls: TLS(leaf, chain: [intermediate] + spare))
    let outcome = try client.fetch(
      "--expect-cert-days", "30", "--report-file", "r.json", "--report-file", "r.prom", server.url()
    )
    #expect(
      outcome.code == exit && outcome.mentions("Short Intermediate") == (exit != 0), "\(outcome)")
    let certificate = try JSON(parsing: client.home.read("r.json"))["hops"][0]["certificate"]
    #expect(
      certificate["days_left"] == 89 && certificate["chain_days_left"].number == Double(days - 1))
    let gauge = try client.home.read("r.prom").text.firstMatch(
      of: /chain_expiry_timestamp_seconds\{.*\} (\d+)/)
    let left = try #require(gauge.flatMap { Double($0.1) }) - Date().timeIntervalSince1970
    #expect(Int(left / 86400) == days - 1)
  }

  @Test func chainIsSeenOnEveryConnection() throws {
    let server = try WebServer(tls: .valid) {
      .text("ok", headers: $0.path == "/b" ? ["Connection: close"] : [])
    }
    let outcome = try client.fetch(
      "--expect-cert-days", "30", ["/a", "/b", "/c"].map { server.url($0) })
    #expect(outcome.code == 0 && server.connections.count == 2, "\(outcome)")
  }

  @Test(arguments: modes)
  func defaultInsecureIsNamedAndFailsACertificateCheck(mode: [String]) throws {
    try client.home.write(".curlrc", "# mine\ninsecure\n")
    let server = try WebServer(tls: TLS(.wrongName))
    let passed = try client.run(mode, "--expect-status", "200", server.url())
    #expect(
      passed.code == 0 && words(of: passed).contains("No certificate was verified"), "\(passed)")
    #expect(words(of: passed).contains(".curlrc, line 2"), "\(passed)")
    let failed = try client.run(mode, "--expect-cert-days", "1", server.url())
    #expect(
      failed.code == 110 && failed.mentions("not verified, because of 'insecure'"), "\(failed)")
  }

  @Test(
    arguments: [["--probe"], ["--compare", "--runs", "1"]],
    [(true, [], true), (true, ["-k"], false), (false, [], false)])
  func jsonSaysWhetherAnythingWasVerified(
    mode: [String], row: (isHTTPS: Bool, flags: [String], verified: Bool)
  ) throws {
    let server = try WebServer(tls: row.isHTTPS ? .valid : nil)
    let outcome = try client.fetch(
      mode, row.flags, "--baseline", "udp://\(try DNSServer().endpoint)", "--report", "json",
      server.url())
    #expect(try outcome.report()["verified"] == .bool(row.verified))
  }

  @Test(arguments: modes)
  func hostBehindConnectToIsNamed(mode: [String]) throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch(
      mode, mode.isEmpty ? ["--timing"] : [], "--connect-to", "::edge.lab.example:\(server.port)",
      "https://www.lab.example/")
    #expect(
      outcome.code == 0 && words(of: outcome).contains("sent to edge.lab.example:\(server.port)"),
      "\(outcome)")
  }

  @Test(.enabled(if: Lab.hasIPv6), arguments: modes)
  func mappedAddressIsReportedAsIPv4(mode: [String]) throws {
    let server = try WebServer()
    let outcome = try client.fetch(
      mode, "--ip", "::ffff:127.0.0.1", "--expect-address", "::/0", server.url())
    #expect(
      outcome.code == 110 && words(of: outcome).contains("by IPv4 to 127.0.0.1"), "\(outcome)")
  }

  @Test(arguments: [
    ("a;=1+1;b", "a;'=1+1;b"), (#"a; "@x";-1"#, #"a;' ""@x"";'-1"#), ("a=1;b", "a=1;b"),
  ])
  func cellStaysTextWhereSemicolonsDivide(value: String, written: String) throws {
    let server = try WebServer { _ in .text("ok", headers: ["X-Pop: \(value)"]) }
    let outcome = try client.fetch("--report", "csv", "--report-header", "X-Pop", server.url())
    #expect(outcome.err.contains("\"X-Pop: \(written)\""), "\(outcome)")
  }

  @Test(arguments: [
    (503, [], 110, 0, 0), (503, ["--expect-status", "503"], 0, 1, 0), (404, [], 0, 1, 1),
    (200, [], 0, 1, 1),
  ])
  func serverErrorFailsARoundOfAWatch(
    status: Int, flags: [String], exit: Int, success: Int, up: Int
  ) throws {
    let server = try WebServer { _ in .text("no backend", status: status) }
    let outcome = try client.fetch(
      "--watch", "0", "--runs", "1", flags, "--report-file", "site.prom", server.url())
    let metrics = try client.home.read("site.prom").text
    #expect(outcome.code == exit && outcome.mentions("no backend") == (exit != 0), "\(outcome)")
    #expect(
      metrics.contains(#"address="127.0.0.1"} \#(success)\#n# HELP ipcurl_phase"#), "\(metrics)")
    #expect(metrics.contains(#"ipcurl_up{url="\#(server.url())"} \#(up)\#n"#), "\(metrics)")
  }

  @Test(arguments: [(["--probe"], 200, 0), (["--probe"], 503, 0), ([], 503, 0), ([], 200, 1)])
  func siteIsUpOnlyIfEveryAddressIs(mode: [String], status: Int, up: Int) throws {
    let server = try WebServer { _ in Reply(status: status) }
    _ = try client.fetch(
      mode, "--ip", "127.0.0.1,127.0.0.3", "--report-file", "site.prom", server.url())
    let lines = try client.home.read("site.prom").text.split(separator: "\n")
    #expect(
      lines.filter { $0.hasPrefix("ipcurl_up") } == [#"ipcurl_up{url="\#(server.url())"} \#(up)"#])
  }
}
