import Foundation
import FoundationXML
import Lab
import Testing

@Suite(.sideBySide) struct WatchTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver(zone: Zone(ttl: 0))
    client = try Client(resolver)
  }

  /// The third request fails.
  func flakyServer() throws -> WebServer {
    let count = Locked(0)
    return try WebServer(tls: .valid) { _ in
      count.update { $0 += 1 }
      return Reply(status: count.value == 3 ? 503 : 200)
    }
  }

  @Test(arguments: [["-f"], ["--probe", "--baseline", "none"]])
  func printsALineARoundAndASummary(mode: [String]) throws {
    let server = try flakyServer()
    let outcome = try client.fetch(mode, "--watch", "0", "--runs", "4", server.url())
    let lines = outcome.out.components(separatedBy: "\n")
    let rounds = lines.filter { $0.contains(#/^\d\d:\d\d:\d\d /#) }
    #expect(outcome.code == 110 && outcome.mentions("1 of 4 rounds failed"), "\(outcome)")
    #expect(
      rounds.map { $0.contains("new verdict") } == [false, false, true, true], "\(outcome.out)")
    #expect(
      lines.contains {
        $0.contains(/^127\.0\.0\.1 +4 +25\.0% +[\d.]+ +[\d.]+ +[_.=#-]{2}x[_.=#-]$/)
      }, "\(outcome.out)")
    #expect(lines.allSatisfy { $0.count <= 80 } && server.connections.count == 4)
  }

  @Test(arguments: [[], ["--probe", "--baseline", "none"]])
  func marksANewAddressAndANewCertificate(mode: [String]) throws {
    let server = try WebServer(tls: .valid) { [resolver] _ in
      resolver.zone["*"] = ["127.0.0.2"]
      return .text("ok")
    }
    _ = try WebServer(tls: .valid, address: "127.0.0.2", port: server.port) { [resolver] _ in
      resolver.zone["*"] = ["127.0.0.3"]
      return .text("ok")
    }
    _ = try WebServer(tls: TLS(.rsa2048), address: "127.0.0.3", port: server.port)
    let outcome = try client.fetch(
      mode, "--watch", "0", "--runs", "4", "--report", "json", server.url())
    let records = try outcome.documents()
    #expect(outcome.code == 0 && records.map { $0["round"] } == [1, 2, 3, 4])
    #expect(records.map { $0["changes"] } == [[], ["address"], ["address", "certificate"], []])
  }

  /// The interval is a lower bound, which no load on this machine can break.
  @Test func roundsKeepTheirInterval() throws {
    let outcome = try client.fetch(
      "--watch", "0.3", "--runs", "4", "-w", "[%{http_code}]", "--report-file", "r",
      WebServer().url())
    #expect(outcome.seconds >= 0.9 && outcome.out == "[200][200][200][200]")
  }

  @Test(arguments: [(200, 0), (503, 110)])
  func controlCIsTheNormalEnd(status: Int, exit: Int) throws {
    let server = try WebServer { _ in Reply(status: status) }
    let process = try client.command(
      "-f", "--watch", "0.05", "--report-file", "r.xml", "--report", "text", "--report-file",
      "r.json", server.url()
    ).start()
    #expect(eventually { server.requests.count >= 3 })
    process.signal(SIGINT)
    let outcome = try process.wait()
    #expect(outcome.code == exit && outcome.out.contains("p95"), "\(outcome)")
    let suites = try XMLDocument(data: client.home.read("r.xml")).nodes(forXPath: "//testsuite")
      .count
    #expect(
      try suites >= 2 && suites == client.home.read("r.json").text.split(separator: "\n").count)
  }

  @Test func endsWhenItsReaderHasGoneOrUnderFailEarly() throws {
    let piped = try client.running(in: #""$@" | head -n 2"#).fetch(
      "--watch", "0", WebServer().url())
    #expect(piped.out.split(separator: "\n").count == 2)
    let server = try flakyServer()
    #expect(try client.fetch("-f", "--fail-early", "--watch", "0", server.url()).code == 110)
    #expect(server.requests.count == 3)
  }

  @Test func prometheusFileIsReplacedEachRound() throws {
    let seen = Locked<[String]>([])
    let server = try WebServer(tls: .valid) { [client] _ in
      let file = try? FileManager.default.attributesOfItem(atPath: client.home["m.prom"])[
        .systemFileNumber]
      seen.update { $0.append("\(file ?? "none")") }
      return Reply(status: seen.value.count == 3 ? 500 : 200)
    }
    #expect(
      try client.fetch("-f", "--watch", "0", "--runs", "3", "--report-file", "m.prom", server.url())
        .code == 110)
    #expect(seen.value[0] == "none" && Set(seen.value).count == 3)
    let successes = try client.home.read("m.prom").text.split(separator: "\n").filter {
      $0.hasPrefix("ipcurl_success")
    }
    #expect(successes == [#"ipcurl_success{url="\#(server.url())",address="127.0.0.1"} 0"#])
  }

  @Test(
    .tags(.lengthy), .enabled(if: Client.sanitizerReports == nil), arguments: [[], ["--probe"]])
  func memoryAndDescriptorsStayFlat(mode: [String]) throws {
    let server = try WebServer(records: false)
    func peak(runs: Int) throws -> Int {
      let limited = client.running(in: #"ulimit -n 40 && exec /usr/bin/time -f %M "$@""#)
      var command = try limited.command(
        "-s", mode, "--ip", "127.0.0.1", "--watch", "0", "--runs", runs, "--report-file", "r.xml",
        "--report-file", "r.prom", "--report-file", "r.txt", server.url())
      command.limit = 120
      return try #require(Int(command.check().errorLines.last ?? ""))
    }
    #expect(try peak(runs: 3000) - peak(runs: 200) < 1200)
  }
}
