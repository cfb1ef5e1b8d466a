import Foundation
import Lab
import Testing

/// A report's file is never emptied by a run that has nothing to put in it.
@Suite(.sideBySide) struct ReportFileTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  @Test(arguments: ["r.json", "r.xml", "r.csv", "r.txt", "r.prom"])
  func killLeavesTheEarlierReport(name: String) throws {
    let server = try WebServer { _ in .stall }
    try client.home.write(name, "earlier")
    let process = try client.command(
      "--report-file", name, "--report-file", "new.json", server.url()
    ).start()
    try #require(eventually { !server.requests.isEmpty })
    process.signal(SIGKILL)
    _ = try process.wait()
    #expect(try client.home.read(name).text == "earlier")
    #expect(client.visibleFiles == [name])
  }

  @Test func killedWatchLeavesWholeDocuments() throws {
    let server = try WebServer.replying(.text("ok"), .text("ok"), .stall)
    let process = try client.command(
      "--watch", "0.01", "--report-file", "r.json", "--report-file", "r.xml", server.url()
    ).start()
    try #require(eventually { server.requests.count == 3 })
    process.signal(SIGKILL)
    _ = try process.wait()
    #expect(try client.home.read("r.json").split(separator: 10).count == 2)
    let xml = try client.home.read("r.xml").text
    #expect(xml.ranges(of: "<testsuite ").count == 2)
    #expect(
      xml.hasSuffix("</testsuite>\n</testsuites>\n") && xml.ranges(of: "</testsuites>").count == 1)
  }

  private func writeHosts(_ arguments: any Arguments...) throws -> Outcome {
    try client.fetch(
      "--lookup", "--no-dns-cache", "--report", "hosts", "--report-file", "hosts",
      arguments.flatMap(\.rawArguments))
  }

  @Test(arguments: [[], ["--no-fallback"], ["--all"]]) func outageLeavesAHostsFileAndFails(
    flags: [String]
  ) throws {
    let earlier = "# mine\n192.0.2.1\ta.lab.example\n"
    try client.home.write("hosts", earlier)
    resolver.fault = Reply(status: 500)
    #expect(try writeHosts(flags, "a.lab.example").code == 6)
    #expect(try client.home.read("hosts").text == earlier)
  }

  @Test(arguments: [true, false]) func nameKeepsItsLinesUnlessItIsDenied(isDenied: Bool) throws {
    try client.home.write("hosts", "192.0.2.1 a.lab.example b.lab.example c.lab.example\n")
    resolver.zone["*"] = nil
    resolver.zone["a.lab.example"] = ["127.0.0.1"]
    if !isDenied { resolver.zone.failUnknownNames() }
    #expect(try writeHosts("--no-fallback", "a.lab.example", "b.lab.example").code == 6)
    let kept = isDenied ? "" : "192.0.2.1 b.lab.example\n"
    #expect(try client.home.read("hosts").text == "127.0.0.1 a.lab.example\n" + kept)
  }
}
