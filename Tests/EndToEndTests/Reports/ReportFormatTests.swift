import Foundation
import FoundationXML
import Lab
import Testing

struct ReportFormatTests {
  static let modes = [
    ["--timing"], ["--compare", "--runs", "4"], ["--probe"], ["--lookup", "--all"],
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
      .text("ok", headers: ["X-A: \u{1B}[31m]]><&\",\u{9B}", "Set-Cookie: id=hunter2"])
    }
    let host = "user:hunter2@" + String(repeating: "long", count: 15) + ".lab.example"
    let urls = ["/a", "/b"].map { server.url($0 + String(repeating: "x", count: 90), host: host) }
    let baseline = mode == ["--timing"] ? [] : ["--baseline", "udp://\(try DNSServer().endpoint)"]
    let checks = ["--expect-header", "X-A: b", "--expect-header", "Set-Cookie: other"]
    return try client.fetch(mode, baseline, mode[0] == "--lookup" ? [] : checks, arguments, urls)
  }

  @Test(arguments: modes, ["text", "json", "csv", "junit"])
  func reportIsWellFormedAndKeepsSecrets(mode: [String], format: String) throws {
    let outcome = try run(mode, "--report", format, "--report-file", "report")
    let data = try client.home.read("report")
    let lines = data.text.split(separator: "\n").map(String.init)
    #expect(outcome.code == (mode[0] == "--lookup" ? 0 : 110), "\(outcome)")
    for text in [data.text, outcome.err] {
      #expect(!text.contains("hunter2") && !text.contains("\u{1B}") && !text.contains("\u{9B}"))
    }
    switch format {
    case "text": #expect(lines.count > 3 && lines.allSatisfy { $0.count <= 80 }, "\(data.text)")
    case "json": #expect(try lines.map { try JSON(parsing: Data($0))["version"] } == [1, 1])
    case "csv":
      let rows = lines.map { $0.replacing(/"[^"]*"/, with: "").filter { $0 == "," }.count }
      #expect(Set(rows).count == 1 && lines.filter { $0.hasPrefix("version,") }.count == 1)
      #expect(lines.count >= 3 && !data.text.contains(/,"?=/))
    default:
      let document = try XMLDocument(data: data)
      #expect(try document.nodes(forXPath: "/testsuites/testsuite").count == 2)
      let failures = try document.nodes(forXPath: "//testcase/failure").count
      #expect(document.rootElement()?.attribute(forName: "failures")?.stringValue == "\(failures)")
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
}
