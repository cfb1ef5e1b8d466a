import Foundation
import Lab
import Testing

/// A gate must not pass a wrong release.
@Suite(.sideBySide) struct GateTests {
  static let health = #"""
    {"status":"DOWN","db":{"status":"UP"},"version":"1.4.20","n":2,"x":0.1,"ok":true,"none":null,
     "items":[{"id":7}],"a.b":"dot","é":"e\u0301","big":9007199254740993,"text":"a=b"}
    """#

  let client: Client

  init() throws { client = try Client(MockResolver()) }

  func code(_ body: String, _ arguments: String...) throws -> Int {
    try client.fetch(arguments, WebServer { _ in .text(body) }.url()).code
  }

  func digest(_ text: String) -> String { Crypto.digest("SHA256", Data(text)).hex }

  @Test(arguments: [
    (".status=UP", false), (".status=DOWN", true), (".db.status=UP", true), ("db.status=UP", true),
    (".status!=UP", true), (".status!=DOWN", false), (".version=1.4.2", false),
    (".version=1.4.20", true),
    (#".version="1.4.20""#, true), (".n=2", true), (".n=2.0", true), (#".n="2""#, false),
    (".n=20", false),
    (".x=0.1", true), (".ok=true", true), (".ok=1", false), (".none=null", true),
    (".absent=null", false),
    (".absent!=1", false), (".items[0].id=7", true), (".items[1].id!=7", false),
    (".n[0]!=1", false),
    (#".["a.b"]=dot"#, true), (#"."a.b"=dot"#, true), (#".db={"status":"UP"}"#, true),
    (".db=UP", false),
    (".é=\u{E9}", false), (".é=e\u{301}", true), (".big=9007199254740992", false),
    (".big=9007199254740993", true), (".big=9007199254740992.0", false), (".text=a=b", true),
  ])
  func valueOfJSONIsComparedExactly(expectation: String, passes: Bool) throws {
    #expect(try code(Self.health, "--expect-json", expectation) == (passes ? 0 : 110))
  }

  @Test(arguments: [
    ("<html>", ".a!=1", 110), (#"{"a":2} x"#, ".a=2", 110), ("", ".!=1", 110),
    ("\u{FEFF}[1]\r\n", "[0]=1", 0),
    (#""UP""#, ".=UP", 0), (#"{"id":123456789012345678901,"a":1}"#, ".a=1", 0),
    (#"{"id":123456789012345678901}"#, ".id=123456789012345678902", 110),
  ])
  func onlyAWholeJSONBodyIsJudged(body: String, expectation: String, exit: Int) throws {
    #expect(try code(body, "--expect-json", expectation) == exit)
  }

  @Test(arguments: [
    (#"{"s":"DOWN"}"#, ".s!==DOWN", 2), (#"{"a":[1.0]}"#, ".a!=[1]", 110),
    (#"{"s":"UP","t":"\ud83d"}"#, ".s=UP", 0), (#"{"n":3}"#, "$.n <= 3", 0),
  ])
  func slipInAJSONCheckNeverPasses(body: String, expectation: String, exit: Int) throws {
    #expect(try code(body, "--expect-json", expectation) == exit)
  }

  @Test func largestJSONBodyNeedsLittleMemory() throws {
    let body = #"{"a":["# + String(repeating: "{},", count: 2_700_000) + #"{}],"s":"UP"}"#
    let server = try WebServer { _ in .text(body) }
    let outcome = try client.withLittleMemory.fetch(
      "--out-null", "--expect-json", ".s=UP", server.url())
    #expect(outcome.code == 0, "\(outcome)")
  }

  @Test(
    arguments: [
      ["--expect-no-match", "Exception"], ["--expect-no-header", "X-Debug"],
      ["--expect-json", ".s!=DOWN"],
    ],
    [
      (200, [], 0), (503, [], 110), (404, [], 110), (302, [], 110),
      (503, ["--expect-status", "5xx"], 0),
    ])
  func negativeCheckNeedsAGoodStatus(check: [String], row: (status: Int, more: [String], exit: Int))
    throws
  {
    let server = try WebServer { _ in .text(#"{"s":"busy"}"#, status: row.status) }
    let outcome = try client.fetch(check, row.more, server.url())
    #expect(outcome.code == row.exit, "\(outcome)")
  }

  @Test(arguments: [
    ["--expect-no-header"], ["--probe", "--report", "json", "--expect-same-header"],
  ])
  func headerThatIsNamedLikeASecretIsNotShown(flags: [String]) throws {
    let server = try WebServer { _ in .text("ok", headers: ["X-Api-Key: hunter2"]) }
    let outcome = try client.fetch("--ip", "127.0.0.1", flags, "X-Api-Key", server.url())
    #expect(
      (outcome.out + outcome.err).contains("***")
        && !(outcome.out + outcome.err).contains("hunter2"))
  }

  @Test(arguments: [("x-debug: on", 110), ("X-Debug:", 110), ("X-Debugger: on", 0)])
  func forbiddenHeaderFails(header: String, exit: Int) throws {
    let server = try WebServer { _ in .text("ok", headers: [header]) }
    #expect(try client.fetch("--expect-no-header", "X-Debug", server.url()).code == exit)
  }

  @Test(arguments: [
    (["-O"], "/v1/app.bin", 0), (["-o", "app.bin"], "/latest", 0), (["-o", "x"], "/my%20app", 0),
    (["-OJ"], "/named", 0), (["--probe", "--ip", "127.0.0.1"], "/app.bin", 0),
    (["-O"], "/other.bin", 110),
  ])
  func digestComesFromAList(flags: [String], path: String, exit: Int) throws {
    let server = try WebServer { _ in
      .text("payload", headers: ["Content-Disposition: attachment; filename=app.bin"])
    }
    try client.home.write(
      "SUMS",
      "\(digest("x"))  other.bin\r\n\(digest("payload")) *app.bin\r\nSHA256 (my app) = \(digest("payload"))\r\n"
    )
    let outcome = try client.fetch("--expect-sha256", "@SUMS", flags, server.url(path))
    #expect(outcome.code == exit, "\(outcome)")
    #expect(try code("payload", "--expect-sha256", "sha256:" + digest("payload")) == 0)
  }

  @Test func nameWithoutALineFailsBeforeTheDownload() throws {
    let server = try WebServer()
    try client.home.write("SUMS", "\(digest("ok"))  other.bin\n")
    let outcome = try client.fetch(
      "--expect-sha256", "@SUMS", "-O", "--report-file", "r.xml", server.url("/app.bin"))
    #expect(outcome.code == 110 && outcome.mentions("no line for 'app.bin'"), "\(outcome)")
    #expect(try client.home.read("r.xml").text.contains("<failure"))
    #expect(server.connections.isEmpty)
  }

  @Test(arguments: [["--expect-json", ".a!=1"], ["--expect-no-match", "x"]], [[], ["--probe"]])
  func bodyPastTheLimitFailsClearly(check: [String], mode: [String]) throws {
    let endless = try WebServer { _ in
      .script { send in
        _ = send(Data("HTTP/1.1 200 OK\r\n\r\n"))
        while send(Data(repeating: 32, count: 65536)) {}
      }
    }
    let outcome = try client.withLittleMemory.fetch(
      mode, check, "--out-null", "--ip", "127.0.0.1", endless.url())
    #expect(outcome.code == 110 && outcome.mentions("8 MiB"), "\(outcome)")
  }

  @Test func bodyThatWasNotSeenWholeMatchesNothingAndFails() throws {
    let cut = try WebServer { _ in .raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nfine") }
    let report = try client.fetch("--expect-no-match", "error", "--report", "json", cut.url())
      .report()
    #expect(report["checks"][0]["passed"] == false)
    #expect(try code("error", "-I", "--expect-no-match", "error") == 110)
  }

  @Test(arguments: ["payload", ""])
  func wrongDigestLeavesTheOlderFile(body: String) throws {
    let server = try WebServer { _ in .text(body, headers: [#"ETag: "1""#]) }
    try client.home.write("file", "old")
    let wrong = try client.fetch(
      "--expect-sha256", digest("x"), "-o", "file", "--etag-save", "tag", server.url())
    #expect(wrong.code == 110 && wrong.mentions(digest(body)), "\(wrong)")
    #expect(try client.home.read("file").text == "old")
    #expect(try client.home.read("tag").isEmpty)
    #expect(
      try client.fetch("--expect-sha256", digest(body).uppercased(), "-o", "file", server.url())
        .code == 0)
    #expect(try client.home.read("file").text == body)
  }

  @Test(arguments: [("abc", [], 0), ("xyz", [], 110), ("xyz", ["--retry", "1"], 0)])
  func digestCoversAResumedFile(start: String, more: [String], exit: Int) throws {
    let server = try WebServer { request in
      request["Range"] == nil
        ? .text("abcdef") : .text("def", status: 206, headers: ["Content-Range: bytes 3-5/6"])
    }
    try client.home.write("file", start)
    let outcome = try client.fetch(
      "-C", "-", more, "-o", "file", "--expect-sha256", digest("abcdef"), server.url())
    #expect(outcome.code == exit, "\(outcome)")
    #expect((try? client.home.read("file").text) == (exit == 0 ? "abcdef" : nil))
  }

  @Test func failedTransferLeavesAnEarlierFileAlone() throws {
    try client.home.write("file", "old")
    let server = try WebServer { _ in Reply(status: 404) }
    #expect(
      try client.fetch("-f", "--expect-sha256", digest("x"), "-o", "file", server.url()).code == 22)
    #expect(try client.home.read("file").text == "old")
  }

  @Test func everyHTTPSHopNeedsItsDays() throws {
    let last = try WebServer(tls: .valid)
    let expiring = TLS(try Certificate("*.lab.example", days: -1...3))
    let first = try WebServer(tls: expiring) { _ in .redirect(to: last.url()) }
    let outcome = try client.fetch("-L", "--expect-cert-days", "14", first.url())
    #expect(outcome.code == 110 && outcome.mentions("2 days at \(first.host)"), "\(outcome)")
    let plain = try WebServer { $0.path == "/" ? .redirect(to: last.url()) : .text("ok") }
    #expect(try client.fetch("-L", "--expect-cert-days", "14", plain.url()).code == 0)
    let leaving = try WebServer(tls: .valid) { _ in .redirect(to: plain.url("/end")) }
    #expect(try client.fetch("-L", "--expect-cert-days", "14", leaving.url()).code == 110)
  }

  @Test(arguments: [(Reply.text("ok"), 0), (.text("old"), 110), (.text("ok", status: 203), 110)])
  func everyAddressMustServeTheSame(reply: Reply, exit: Int) throws {
    let server = try WebServer()
    _ = try WebServer(address: "127.0.0.2", port: server.port) { _ in reply }
    _ = try WebServer(address: "127.0.0.3", port: server.port)
    let outcome = try client.fetch(
      "--probe", "--expect-same", "--ip", "127.0.0.2,127.0.0.1,127.0.0.3", "--report", "json",
      server.url())
    let failed = try outcome.report()["checks"].array.filter { $0["passed"] == false }
    #expect(
      outcome.code == exit && failed.map { $0["subject"] } == (exit == 0 ? [] : ["127.0.0.2"]))
  }

  @Test(arguments: [Reply(status: 502), .text("old")])
  func everyRunMustBeGood(fault: Reply) throws {
    let (server, count) = (try WebServer(), Locked(0))
    let flaky = try WebServer(address: "127.0.0.2", port: server.port) { _ in
      count.update { $0 += 1 }
      return count.value % 4 == 2 ? fault : .text("ok")
    }
    let outcome = try client.fetch(
      "--probe", "--runs", "8", "--retry", "1", "--expect-body", "ok", "--ip",
      "127.0.0.1,127.0.0.2",
      "--report", "json", server.url())
    let report = try outcome.report()
    #expect(outcome.code == 110 && report["verdict"] == "degraded")
    #expect(report["addresses"].array.map { [$0["runs"], $0["failures"]] } == [[8, 0], [8, 2]])
    #expect(flaky.connections.count == 16)
  }

  @Test(arguments: [
    [], ["--probe", "--baseline", "none"], ["--watch", "0", "--runs", "1"],
    ["--compare", "--runs", "1"],
  ])
  func logNamesEveryFailedCheckBesideAReportFile(mode: [String]) throws {
    let baseline =
      mode.first == "--compare" ? ["--baseline", "udp://\(try DNSServer().endpoint)"] : []
    let outcome = try client.fetch(
      mode, baseline, "--expect-body", "first", "--expect-json", ".second=1", "--report-file",
      "r.xml", WebServer().url())
    let failures = outcome.errorLines.filter { $0.hasPrefix("FAIL") }.joined()
    #expect(
      outcome.code == 110 && failures.contains("first") && failures.contains(".second"),
      "\(outcome)")
  }

  @Test(arguments: [
    (["-H", "Accept-Encoding: gzip"], "--compressed"), (["--compressed"], "a match"),
  ])
  func patternNeverPassesACompressedBody(flags: [String], cause: String) throws {
    let outcome = try client.fetch(
      "--out-null", "--expect-no-match", "work", flags, Network.shared().nginx.url("/gzip"))
    #expect(outcome.code == 110 && outcome.mentions(cause), "\(outcome)")
  }
}
