import Foundation
import FoundationXML
import Lab
import Testing

@Suite(.sideBySide) struct ReportFormatTests {
  static let modes = [
    ["--timing"], ["--compare", "--runs", "4"], ["--probe"], ["--lookup", "--all"],
    ["--watch", "0", "--runs", "1"],
  ]

  let resolver: MockResolver
  let client: Client

  init() throws {
    let zone = Zone(["*": ["127.0.0.1", "2001:db8:aaaa:bbbb:cccc:dddd:eeee:ffff"]])
    resolver = try MockResolver(zone: zone, name: "=resolver<with>a&very\"long-label-of-its-own")
    client = try Client(resolver)
  }

  /// Two long URLs, with secrets, on a server whose every text is awkward.
  func run(_ mode: [String], _ arguments: String...) throws -> Outcome {
    let certificate = try Certificate("=cmd|\u{1B}[2J<&\">", "*.lab.example")
    let server = try WebServer(tls: TLS(certificate)) { _ in
      .text("ok", headers: ["X-A: \u{1B}[31m]]><&\"\\},\u{9B}", "Set-Cookie: id=hunter2"])
    }
    let host = "user:hunter2@" + String(repeating: "long", count: 15) + ".lab.example"
    let urls = ["/a", "/b"].map { server.url($0 + String(repeating: "x", count: 90), host: host) }
    let baseline =
      ["--timing", "--watch"].contains(mode[0])
      ? [] : ["--baseline", "udp://\(try DNSServer().endpoint)"]
    let checks = [
      "--expect-header", "X-A: b", "--expect-header", "Set-Cookie: other", "--report-header", "X-A",
      "--report-header", "Set-Cookie",
    ]
    return try client.fetch(mode, baseline, mode[0] == "--lookup" ? [] : checks, arguments, urls)
  }

  @Test(arguments: modes, ["text", "json", "csv", "junit", "prometheus"])
  func reportIsWellFormedAndKeepsSecrets(mode: [String], format: String) throws {
    let outcome = try run(mode, "--report", format, "--report-file", "report")
    let data = try client.home.read("report")
    let lines = data.text.split(separator: "\n").map(String.init)
    #expect(outcome.code == (mode[0] == "--lookup" ? 0 : 110), "\(outcome)")
    for text in [data.text, outcome.err] {
      #expect(!text.contains("hunter2") && !text.contains("\u{1B}") && !text.contains("\u{9B}"))
    }
    if ["json", "csv", "junit"].contains(format) {
      #expect(data.text.matches(of: /20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/).count >= 2)
    }
    switch format {
    case "text": #expect(lines.count > 3 && lines.allSatisfy { $0.count <= 80 }, "\(data.text)")
    case "json": #expect(try lines.map { try JSON(parsing: Data($0))["version"] } == [1, 1])
    case "csv":
      let rows = lines.map { $0.replacing(/"[^"]*"/, with: "").filter { $0 == "," }.count }
      #expect(Set(rows).count == 1 && lines.filter { $0.hasPrefix("version,") }.count == 1)
      #expect(lines.count >= 3 && !data.text.contains(/,"?=/))
    case "prometheus":
      var check = Command("promtool", "check", "metrics")
      check.input = .pipe(data)
      try check.check()
      #expect(lines.contains { $0.hasPrefix("ipcurl_success{url=") })
      #expect(mode[0] == "--lookup" || data.text.contains(#"value="\\x1b[31m]]><&\"\\},\\x9b"} 1"#))
    default:
      let document = try XMLDocument(data: data)
      #expect(try document.nodes(forXPath: "/testsuites/testsuite").count == 2)
      let failures = try document.nodes(forXPath: "//testcase/failure").count
      let total = document.rootElement()?.attribute(forName: "failures")?.stringValue
      #expect(total == (mode[0] == "--watch" ? nil : "\(failures)"))
      #expect((failures > 0) == (outcome.code != 0))
    }
  }

  @Test(arguments: [("r.json", "{"), ("r.CSV", "version,"), ("r.xml", "<?xml"), ("r.log", "GET")])
  func fileNameSuggestsTheFormatAndAFailureIsReported(name: String, start: String) throws {
    let outcome = try client.fetch("--report-file", name, "http://127.0.0.1:\(Lab.freePort())/")
    let report = try client.home.read(name).text
    #expect(outcome.code == 7 && report.hasPrefix(start) && report.contains("refused"), "\(report)")
  }

  @Test(arguments: [("missing/report", 0), ("/dev/full", 1)])
  func reportThatCannotBeWrittenFails(path: String, requests: Int) throws {
    let server = try WebServer()
    let outcome = try client.fetch("--report-file", path, server.url())
    #expect(outcome.code == 23 && server.requests.count == requests, "\(outcome)")
  }

  @Test(arguments: [nil, "1"])
  func terminalGetsColourUnlessNoColorIsSet(noColor: String?) throws {
    var client = client
    let line = "'\(client.program[0])' --lookup a.lab.example"
    client.program = [try Command.locate("script")]
    client.environment["NO_COLOR"] = noColor
    let outcome = try client.run("-qec", line, "/dev/null")
    #expect(outcome.out.contains("127.0.0.1"))
    #expect(outcome.out.contains("\u{1B}[") == (noColor == nil))
  }

  @Test func eachFileHasTheFormatOfItsEnding() throws {
    let files = ["r.json", "r.xml", "r.prom", "r.out"].flatMap { ["--report-file", $0] }
    #expect(try client.fetch("--report", "csv", files, WebServer().url()).code == 0)
    for (name, start) in [
      ("r.json", "{"), ("r.xml", "<?xml"), ("r.prom", "# HELP"), ("r.out", "version,"),
    ] {
      #expect(try client.home.read(name).text.hasPrefix(start))
    }
  }

  @Test func casesOfARepeatedURLHaveDistinctKeysAndClassNamesHaveNoDot() throws {
    let url = try WebServer().url("/v1.2")
    _ = try client.fetch(
      "--expect-body", "ok", "--expect-body", "ok", "--report-file", "r.xml", url, url)
    let cases = try XMLDocument(data: client.home.read("r.xml")).nodes(forXPath: "//testcase")
    let keys = cases.map { node in
      ["classname", "name"].map {
        (node as? XMLElement)?.attribute(forName: $0)?.stringValue ?? "."
      }
    }
    #expect(Set(keys).count == 6 && !keys.contains { $0[0].contains(".") })
  }

  @Test(arguments: [
    (
      ["--timing"],
      "version,url,exit_code,error,status,hops,address,dns_source,resolver,failed_checks,dns_ms"
    ),
    (
      ["--probe"],
      "version,url,verdict,address,resolvers,result,status,body_sha256,cert_days,error,failed_checks,dns_ms"
    ),
    (
      ["--compare", "--runs", "1"], "version,url,route,run,address,status,body_sha256,error,dns_ms"
    ),
  ])
  func newColumnsComeLast(mode: [String], start: String) throws {
    _ = try run(mode, "--report-file", "r.csv")
    #expect(
      try client.home.read("r.csv").text.hasPrefix(
        start + ",connect_ms,tls_ms,wait_ms,transfer_ms,ttfb_ms,total_ms,time,"))
  }
}
