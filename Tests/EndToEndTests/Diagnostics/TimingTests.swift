import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct TimingTests {
  let client: Client

  init() throws { client = try Client(MockResolver()) }

  @Test(arguments: ["time_namelookup", "time_connect", "time_appconnect"])
  func reusedConnectionTakesNoTime(variable: String) throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch("--out-null", "-w", "%{\(variable)} ", server.url("/[1-2]"))
    let times = outcome.out.split(separator: " ").compactMap { Double($0) }
    #expect(times.map { $0 > 0 } == [true, false], "\(outcome)")
  }

  @Test func waterfallShowsEachHopAndLeavesTheBodyAlone() throws {
    let last = try WebServer(tls: .valid)
    let first = try WebServer { _ in .redirect(to: last.url()) }
    let outcome = try client.fetch("--timing", "-L", first.url())
    #expect(outcome.out == "ok")
    let labels = outcome.errorLines.compactMap { $0.split(separator: " ").first }
    #expect(
      labels.joined(separator: " ")
        == "GET HTTP/1.1 dns connect wait transfer GET HTTP/1.1 dns connect tls wait transfer total"
    )
    #expect(outcome.mentions("302 at 127.0.0.1 (from mock)"))
  }

  @Test(arguments: [Reply.text("ok"), .hangUp, .redirect(to: "https://a.lab.example:1/")])
  func phasesAddUpToTheTotal(reply: Reply) throws {
    let server = try WebServer(tls: .valid) { $0.path == "/" ? .redirect(to: "/next") : reply }
    let report = try client.fetch("-L", "--report", "json", server.url()).report()
    for phases in [report["phases"]] + report["hops"].array.map({ $0["phases"] }) {
      let parts = ["dns", "connect", "tls", "wait", "transfer"].compactMap { phases[$0].number }
      #expect(parts.allSatisfy { $0 >= 0 })
      #expect(try abs(parts.reduce(0, +) - #require(phases["total"].number)) < 0.01)
    }
  }

  /// The server's delay is a lower bound, which no load on this machine can break.
  @Test func firstByteIsNotThatOfAnInterimReply() throws {
    let server = try WebServer { _ in
      .script { send in
        _ = send(Data("HTTP/1.1 100 Continue\r\n\r\n"))
        Thread.sleep(forTimeInterval: 0.2)
        _ = send(Data("HTTP/1.1 204 Done\r\n\r\n"))
      }
    }
    let report = try client.fetch("-d", "a", "--report", "json", server.url()).report()
    #expect((report["phases"]["wait"].number ?? 0) >= 200)
  }

  @Test func firstByteOfAnHTTP2PostComesAfterItsUpload() throws {
    let url = try Network.shared().nginx.url("/sink")
    try client.home.writeSparse("body", size: 300_000)
    let outcome = try client.fetch(
      "--data-binary", "@body", "--limit-rate", "200k", "--report", "json", "-o", "/dev/null", "-w",
      "%{http_version}", url)
    #expect(try outcome.out == "2" && (outcome.report()["phases"]["wait"].number ?? 0) >= 300)
  }
}
