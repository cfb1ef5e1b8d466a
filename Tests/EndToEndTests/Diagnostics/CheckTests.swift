import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct CheckTests {
  let client: Client

  init() throws { client = try Client(MockResolver()) }

  @Test(arguments: [
    ("--expect-status", "201", "200", "201"), ("--expect-status", "404, 2XX", "3xx,404", "201"),
    ("--expect-header", "x-version: 1.2", "X-Version: 1.3", "v1.2.0"),
    ("--expect-header", "X-Version:", "X-Other:", "no such header"),
    ("--expect-body", "is up", "is down", "no match in 13 bytes"),
    ("--expect-address", "::1,127.0.0.0/8", "10.0.0.0/8", "127.0.0.1"),
    ("--expect-cert-days", "89", "90", "89 days"), ("--budget", "ttfb=20s", "total=0.001ms", " ms"),
  ])
  func checkPassesAndFails(flag: String, good: String, bad: String, actual: String) throws {
    let server = try WebServer(tls: .valid) { _ in
      .text("service is up", status: 201, headers: ["X-Version: v1.2.0"])
    }
    let passed = try client.fetch(flag, good, server.url())
    #expect(passed.code == 0 && passed.out == "service is up" && passed.err == "", "\(passed)")
    let failed = try client.fetch(flag, bad, server.url())
    #expect(
      failed.code == 110 && failed.mentions("expected") && failed.mentions(actual), "\(failed)")
  }

  @Test func nothingPassesWithoutAConnection() throws {
    let outcome = try client.fetch(
      "--report", "json", "--expect-status", "200", "--expect-header", "A:", "--expect-body", "a",
      "--expect-address", "127.0.0.1", "--expect-cert-days", "0", "--budget", "total=9s",
      "--budget",
      "ttfb=9s", "https://a.lab.example:\(Lab.freePort())/")
    let report = try outcome.report()
    #expect(outcome.code == 7 && report["exit_code"] == 7 && report["phases"]["ttfb"] == .null)
    #expect(report["checks"].array.map { $0["passed"] } == Array(repeating: false, count: 7))
  }

  @Test func whatCannotBeSeenDoesNotPass() throws {
    let server = try WebServer()
    #expect(try client.fetch("--expect-cert-days", "0", server.url()).code == 110)
    let proxied = try client.fetch(
      "-x", Proxy().url, "--expect-address", "127.0.0.0/8", server.url())
    #expect(proxied.code == 110, "\(proxied)")
  }

  @Test func onlyTheFinalReplyCounts() throws {
    let server = try WebServer { $0.path == "/" ? .redirect(to: "/next") : .text("ok") }
    #expect(try client.fetch("--expect-status", "200", server.url()).code == 110)
    #expect(try client.fetch("-L", "--expect-status", "200", server.url()).code == 0)
    #expect(try client.fetch("-L", "--expect-body", "moved", server.url()).code == 110)
  }

  @Test func retryWaitsForADeployment() throws {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      return .text("v\(count.value)")
    }
    let outcome = try client.fetch(
      "--retry", "3", "--expect-body", "v2", "--report", "json", "-o", "page", server.url())
    #expect(try outcome.code == 0 && count.value == 2 && outcome.report()["exit_code"] == 0)
    #expect(try client.home.read("page").text == "v2")
  }

  @Test(arguments: [[], ["-Z"]])
  func laterSuccessDoesNotHideAFailedCheck(mode: [String]) throws {
    let server = try WebServer { Reply(status: $0.path == "/bad" ? 500 : 200) }
    let outcome = try client.fetch(
      mode, "--expect-status", "200", "--report", "json", server.url("/bad"), server.url("/good"))
    #expect(outcome.code == 110)
    #expect(try outcome.records().compactMap { $0["exit_code"].number }.sorted() == [0, 110])
  }

  @Test(arguments: [
    ["--expect-status", "20"], ["--expect-status", "200,"], ["--expect-status", "2x0"],
    ["--expect-header", "Name"], ["--expect-header", ": a"], ["--expect-body", ""],
    ["--expect-address", "10.0.0.0/33"], ["--expect-cert-days", "-1"], ["--budget", "total=300"],
    ["--budget", "total=nans"], ["--budget", "speed=1s"], ["--budget", "1s"], ["--runs", "5"],
    ["--runs", "0", "--compare"], ["--all"], ["--baseline", "system"], ["--repeat-unsafe"],
    ["--timing", "--probe"], ["--expect-status", "200", "--lookup"], ["--report", "yaml"],
    ["--expect-json", ".a"], ["--expect-json", "=1"], ["--expect-json", ".a < b"],
    ["--expect-json", ".a[x]=1"], ["--expect-json", ".a..b=1"], ["--expect-json", #".["a=1"#],
    ["--expect-match", ""], ["--expect-match", "(a"], ["--expect-match", "a)"],
    ["--expect-match", "[a"],
    ["--expect-no-header", "A: b"], ["--expect-no-header", "A,B"], ["--expect-no-header", "X-*"],
    ["--expect-same-header", "A"], ["--ip", "192.0.2"], ["--ip", "192.0.2.1:443"],
    ["--expect-match", "((a{200}){200}){200}"], ["--expect-sha256", "abc"], ["--expect-same"],
    ["--watch", "1", "--lookup"], ["--watch", "soon"],
    ["--watch", "1", "-d", "a"], ["--watch", "1", "-O"],
    ["--watch", "1", "a.lab.example", "--next"],
    ["--runs", "10001", "--probe"], ["--baseline", "none", "--compare"],
    ["--report-header", "A: b"],
    ["--report-header", "A", "--lookup"], ["--client-subnet", "=10.0.0.0/8"],
  ])
  func badOrIdleFlagIsRefusedByName(arguments: [String]) throws {
    let server = try WebServer()
    let outcome = try client.fetch(arguments, server.url())
    #expect(outcome.code == 2 && outcome.mentions(arguments[0]), "\(outcome)")
    #expect(server.connections.isEmpty)
  }
}
