import Foundation
import Lab
import Testing

/// `--compare` over time and sites, shared report files, and `--summarize`.
@Suite(.sideBySide) struct StudyTests {
  private static let released = GuideTests.root + "/Tests/Vectors/released"

  let server: WebServer
  let baseline: DNSServer
  let client: Client

  init() throws {
    (server, baseline, client) = (try WebServer(), try DNSServer(), try Client(MockResolver()))
  }

  private func compare(_ flags: any Arguments...) throws -> Command {
    try client.command(
      "-sS", "--compare", "--baseline", "udp://\(baseline.endpoint)", flags.flatMap(\.rawArguments))
  }

  private func measure(rounds: Int = 2, label: String, _ paths: [String] = ["/"]) throws -> Command
  {
    try compare(
      "--watch", "0.01", "--runs", rounds, "--label", label, "-g", "--report-append", "study.json",
      paths.map { server.url($0) })
  }

  private func records(in text: String) throws -> [JSON] {
    try text.split(separator: "\n").map { try JSON(parsing: Data(String($0))) }
  }

  private func summary(_ files: String...) throws -> [JSON] {
    try records(in: client.command("--summarize", files, "--report", "json").check().out)
  }

  @Test func eachRoundTakesOneSampleOfEachRouteForEachURL() throws {
    #expect(try measure(rounds: 3, label: "office", ["/a", "/b"]).check().out == "")
    let all = try records(in: client.home.read("study.json").text)
    #expect(
      all.map { $0["round"] } == [1, 1, 2, 2, 3, 3] && all.allSatisfy { $0["label"] == "office" })
    for name in ["direct", "httpdns", "cached", "kept"] {
      #expect(
        all.allSatisfy {
          $0["routes"][name]["samples"].array.compactMap { $0["time"].string }.count == 1
        })
    }
    // Only the first round has a warm-up that reaches the site.
    #expect(server.requests.count == 2 * 4 * (3 + 1))
  }

  @Test func keptRouteHasAnOpenConnectionInEveryRound() throws {
    let resolver = try MockResolver()
    try compare("-4", "--resolver", resolver.spec, "--watch", "0.01", "--runs", "3", server.url())
      .check()
    // One for each lookup of `httpdns`, and one for each round of `kept`.
    #expect(resolver.server.connections.count == 4 + 3 && resolver.zone.lookups.count == 4 + 6)
  }

  @Test func roundFailsIfARouteDoesAndTheWatchGoesOn() throws {
    baseline.zone["*"] = nil
    let outcome = try compare("--watch", "0.01", "--runs", "5", server.url()).run()
    #expect(outcome.code == 110 && outcome.out.ranges(of: "FAIL").count == 5, "\(outcome)")
    #expect(outcome.out.contains("Conclusion: Use HTTPDNS"), "\(outcome)")
  }

  @Test func serverErrorsCountAgainstARouteAlsoInASummary() throws {
    _ = try WebServer(address: "127.0.0.2", port: server.port) { _ in Reply(status: 503) }
    baseline.zone["*"] = ["127.0.0.2"]
    #expect(try measure(rounds: 5, label: "a").run().code == 110)
    let pooled = try summary("study.json")[0]
    #expect(
      pooled["routes"]["direct"]["server_errors"] == 5
        && pooled["effects"]["success"]["verdict"] == "better")
  }

  @Test func severalURLsEndWithOneTableAndARanking() throws {
    let (slow, fast) = (try MockResolver(name: "slow"), try MockResolver(name: "fast"))
    slow.zone.delay(by: 0.2)
    let text = try compare(
      "--all", "--resolver", slow.spec, "--resolver", fast.spec, "--runs", "3", server.url("/[1-2]")
    ).check().out
    let ending = text.components(separatedBy: "\nSummary\n").last ?? ""
    #expect(ending.contains(server.url("/1")) && ending.contains(server.url("/2")), "\(text)")
    #expect(
      ending.ranges(of: "Conclusion:").count == 1 && ending.contains(/fast\s+ranks\s+first/),
      "\(text)")
    #expect(text.split(separator: "\n").allSatisfy { $0.count <= 80 }, "\(text)")
  }

  @Test func samplesArePooledByURLAndLabelAndEachRecordCountsOnce() throws {
    let processes = try ["office", "office", "hotspot"].map {
      try measure(rounds: 3, label: $0, ["/a", "/b"]).start()
    }
    for process in processes { #expect(try process.wait().code == 0) }
    let requests = server.requests.count
    let pairs = try summary("study.json", "study.json")
    #expect(
      pairs.map { "\($0["label"].string ?? "") \($0["routes"]["kept"]["samples"].array.count)" }
        .sorted() == ["hotspot 3", "hotspot 3", "office 6", "office 6"])
    #expect(pairs.allSatisfy { $0["first_time"].string ?? "z" < $0["last_time"].string ?? "" })
    #expect(server.requests.count == requests)
  }

  @Test func summaryOfOneComparisonAgreesWithIt() throws {
    baseline.zone.delay(by: 0.2)
    try compare("--runs", "6", "--report-file", "one.json", server.url()).check()
    let (live, pooled) = (
      try records(in: client.home.read("one.json").text)[0], try summary("one.json")[0]
    )
    #expect(live["routes"]["kept"]["samples"] == pooled["routes"]["kept"]["samples"])
    #expect(
      [live, pooled].allSatisfy {
        $0["effects"]["lookup"]["verdict"] == "faster" && $0["runs"] == 6
      })
  }

  @Test func tornLineIsNamedAndSkippedAndTheNextAppendStartsANewOne() throws {
    try measure(label: "a").check()
    try client.home.write("study.json", client.home.read("study.json").dropLast(100))
    try measure(label: "a").check()
    let outcome = try client.run("--summarize", "study.json", "--report", "json")
    #expect(
      outcome.code == 0 && outcome.warnings.count == 1 && outcome.mentions("study.json:2:"),
      "\(outcome)")
    #expect(try records(in: outcome.out)[0]["runs"] == 3)
  }

  @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian]) func savedCopyReadsLikeTheOriginal(
    encoding: String.Encoding
  ) throws {
    try measure(label: "a").check()
    let text =
      try "\u{FEFF}" + client.home.read("study.json").text.replacing("\n", with: "\r\n\r\n")
    try client.home.write("copy.json", text.data(using: encoding) ?? Data())
    #expect(try summary("copy.json")[0]["routes"] == summary("study.json")[0]["routes"])
  }

  @Test(arguments: [
    ("compare-0.1.0.json", [6]), ("compare-0.2.0.json", [6]), ("watch-0.2.0.json", [3, 2]),
  ])
  func reportsOfReleasedVersionsAreSummarized(name: String, runs: [Int]) throws {
    let path = "\(Self.released)/\(name)"
    #expect(try summary(path).map { $0["runs"].number } == runs.map(Double.init))
    let page = try client.run("--summarize", path, "--report", "html")
    #expect(page.code == 0 && page.err == "" && page.out.contains("<figure>"), "\(page.err)")
  }

  @Test func csvFileGetsOneHeaderAndRefusesOtherColumns() throws {
    for _ in 1...2 {
      try client.command("-sS", "--label", "=1", "--report-append", "a.csv", server.url()).check()
    }
    let lines = try client.home.read("a.csv").text.split(separator: "\n")
    #expect(lines.map { $0.split(separator: ",").last } == ["label", "'=1", "'=1"])
    #expect(try compare("--runs", "1", "--report-append", "a.csv", server.url()).run().code == 23)
    #expect(try client.home.read("a.csv").text.split(separator: "\n") == lines)
  }

  @Test func labelIsOnEveryPrometheusSeries() throws {
    let text = try compare("--runs", "1", "--label", "a\"b", "--report", "prometheus", server.url())
      .check().out
    let series = text.split(separator: "\n").filter { !$0.hasPrefix("#") }
    #expect(!series.isEmpty && series.allSatisfy { $0.contains(#"label="a\"b"}"#) })
  }

  @Test func labelsAndURLsStayTextInHTMLAndMarkdown() throws {
    try measure(label: "<img src=x> | *b* [c](d) `e`\n# f", ["/<script>_a_|b"]).check()
    try client.command(
      "--summarize", "study.json", "--report-file", "a.html", "--report-file", "a.md"
    ).check()
    let pages = [
      try client.home.read("a.html").text,
      try Command("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", client.home["a.md"])
        .check().out,
    ]
    for page in pages {
      #expect(
        page.contains(#"&lt;img src=x&gt; | *b* [c](d) `e`\x0a# f"#)
          && page.contains("/&lt;script&gt;_a_|b"), "\(page)")
      #expect(!page.contains(/<(img|script|link|em|a )/) && page.contains("<table>"), "\(page)")
    }
  }

  @Test(arguments: [
    [], ["--lookup"], ["--probe", "--baseline", "none"], ["--watch", "0.01", "--runs", "2"],
  ])
  func everyModeHasMarkdown(flags: [String]) throws {
    try client.command("-sS", flags, "--report-file", "a.md", server.url()).check()
    let html = try Command("cmark-gfm", "-e", "table", client.home["a.md"]).check().out
    #expect(html.contains(server.host) && html.contains(/<table>|<pre>/), "\(html)")
  }

  @Test(arguments: [
    (["--summarize", "study.json", "--report-file", "./study.json"], 2), (["--summarize"], 2),
    (["--summarize", "study.json", "--report", "junit"], 2),
    (["--summarize", "study.json", "--watch", "1"], 2),
    (["--summarize", "study.json", "--report-append", "b.json"], 2),
    (["--summarize", "missing"], 26),
    (["--summarize", "study.json"], 26), (["--summarize", "/dev/zero"], 26),
    (["--probe", "--report", "html", "a.example"], 2),
    (["--compare", "--report-append", "b.html", "a.example"], 2),
  ])
  func whatCannotWorkIsRefused(arguments: [String], exit: Int) throws {
    try client.home.write("study.json", "{\"version\":2}\n")
    let outcome = try client.run(arguments)
    #expect(outcome.code == exit && outcome.out == "", "\(outcome)")
    #expect(try client.home.read("study.json").text == "{\"version\":2}\n")
  }

  @Test func runThatWritesOnlyToFilesSaysSoOnATerminal() throws {
    try measure(label: "a").check()
    let arguments = ["--summarize", "study.json", "--report-file", "a.html"]
    #expect(try client.run(arguments).err == "")
    let onTerminal = try client.running(in: #"exec script -qec "$*" /dev/null"#).run(arguments)
    #expect(onTerminal.out == "Wrote the html report to 'a.html'.\r\n", "\(onTerminal)")
  }
}
