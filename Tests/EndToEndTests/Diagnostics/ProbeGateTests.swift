import Foundation
import Lab
import Testing

/// A probe as a deployment gate. The first server is at 127.0.0.1, and has the new release.
@Suite(.sideBySide) struct ProbeGateTests {
  static let new = Reply.text(#"{"v":2}"#)
  static let old = Reply.text(#"{"v":1}"#)

  let server: WebServer
  let resolver: MockResolver
  let client: Client

  init() throws {
    server = try WebServer { _ in Self.new }
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  func gate(_ arguments: String...) throws -> Outcome {
    try client.fetch(
      "--probe", "--baseline", "none", "--expect-json", ".v=2", "--report", "json", arguments,
      server.url())
  }

  /// A second server, which is told the number of each request.
  func edge(at address: String = "127.0.0.2", _ reply: @escaping @Sendable (Int) -> Reply) throws
    -> WebServer
  {
    let count = Locked(0)
    return try WebServer(address: address, port: server.port) { _ in
      count.update { count in
        count += 1
        return reply(count)
      }
    }
  }

  @Test(arguments: [(600, 110), (0, 0)])
  func addressThatFailedIsProbedWhileItsTTLLasts(ttl: Int, exit: Int) throws {
    resolver.zone.setTTL(ttl)
    resolver.zone[server.host] = ["127.0.0.2"]
    let old = try edge { [resolver, server] _ in
      resolver.zone[server.host] = ["127.0.0.1"]
      return Self.old
    }
    let outcome = try gate("--retry", "1")
    #expect(outcome.code == exit, "\(outcome)")
    #expect(old.requests.count == (exit == 0 ? 1 : 2))
    #expect(outcome.out.contains("until its TTL ends") == (exit != 0))
  }

  @Test func edgeThatIsMostlyStaleNeverPasses() throws {
    resolver.zone[server.host] = ["127.0.0.1", "127.0.0.2"]
    let flaky = try edge { $0 % 4 == 2 ? Self.new : Self.old }
    #expect(try gate("--retry", "2", "--retry-delay", "1").code == 110)
    #expect(flaky.requests.count == 4)
  }

  @Test func mendedAddressPassesAfterThreeGoodRounds() throws {
    resolver.zone[server.host] = ["127.0.0.1", "127.0.0.2"]
    let late = try edge { $0 == 1 ? Self.old : Self.new }
    let outcome = try gate("--retry", "1")
    #expect(try outcome.code == 0 && outcome.report()["runs"] == 3, "\(outcome)")
    #expect(late.requests.count == 4)
  }

  @Test(arguments: [[], ["--expect-same"]])
  func rowsAndVerdictFollowTheChecks(more: [String]) throws {
    _ = try [edge { _ in Self.old }, edge(at: "127.0.0.3") { _ in Self.old }]
    let outcome = try client.fetch(
      "--probe", "--ip", "127.0.0.2,127.0.0.1,127.0.0.3", "--expect-json", ".v=2", more, "--report",
      "json", server.url())
    let report = try outcome.report()
    #expect(outcome.code == 110 && report["verdict"] == "degraded")
    #expect(
      report["addresses"].array.map { $0["result"] } == ["failed-check", "ok", "failed-check"])
  }

  @Test(arguments: [
    ["--probe", "--baseline", "none"], ["--compare", "--runs", "1", "--expect-status", "200"],
  ])
  func retryWaitsAsLongAsTheServerAsks(mode: [String]) throws {
    let busy = try WebServer { _ in Reply(status: 503, headers: ["Retry-After: 3"]) }
    let baseline =
      mode[0] == "--compare" ? ["--baseline", "udp://\(try DNSServer().endpoint)"] : []
    let outcome = try client.fetch(mode, baseline, "--retry", "1", busy.url())
    #expect(outcome.mentions("Will retry in 3.0 s"), "\(outcome)")
  }

  @Test func bodyThatTimesOutHasItsSpeedSoFar() throws {
    _ = try edge { _ in
      .script { send in
        _ = send(Data("HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n"))
        while send(Data(count: 1000)) { Thread.sleep(forTimeInterval: 0.1) }
      }
    }
    let outcome = try client.fetch(
      "--probe", "--ip", "127.0.0.2", "-m", "2", "--report", "json", server.url())
    let row = try outcome.report()["addresses"][0]
    #expect(outcome.code == 110 && row["failed_phase"] == "transfer")
    #expect(row["speed_download"].number ?? 0 > 0)
  }

  @Test(arguments: [
    (["ETag: a", "ETag: a", "ETag: a"], []), (["A: a", "A: b", "A: c"], []),
    (["ETag: b", "ETag: a", "ETag: a"], ["127.0.0.2"]),
    (["ETag: a", "A: a", "ETag: a"], ["127.0.0.3"]),
  ])
  func everyAddressMustGiveTheSameHeader(headers: [String], failing: [String]) throws {
    let addresses = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
    for (address, header) in zip(addresses, headers) {
      _ = try edge(at: address) { _ in .text(#"{"v":2}"#, headers: [header]) }
    }
    let outcome = try gate("--ip", addresses.joined(separator: ","), "--expect-same-header", "etag")
    let failed = try outcome.report()["checks"].array.filter { $0["passed"] == false }
    #expect(failed.compactMap { $0["subject"].string } == failing)
    #expect(outcome.code == (failing.isEmpty ? 0 : 110))
  }
}
