import Foundation
import Lab
import Testing

/// What libcurl would do by itself if it followed redirects and kept one handle per URL.
@Suite(.sideBySide) struct HopTests {
  let client: Client

  init() throws { client = try Client(MockResolver()) }

  @Test func refusedTunnelIsTheProxysFailureAndNoLookupFailure() throws {
    let proxy = try WebServer { _ in .text("", status: 403) }
    let outcome = try client.fetch("-x", "127.0.0.1:\(proxy.port)", "https://a.lab.example/")
    // libcurl 8 calls it a failure to connect.
    #expect([56, 7].contains(outcome.code) && outcome.mentions("403"))
  }

  @Test func blankLocationIsTheFinalReply() throws {
    let server = try WebServer { _ in .text("stay", status: 302, headers: ["Location: "]) }
    let outcome = try client.fetch("-L", server.url())
    #expect(outcome.code == 0 && outcome.out == "stay" && server.requests.count == 1)
  }

  @Test func resumingKeepsItsConnectionAcrossARedirect() throws {
    let server = try WebServer {
      $0.path == "/old"
        ? .text("moved", status: 301, headers: ["Location: /new"])
        : .text("cd", status: 206, headers: ["Content-Range: bytes 2-3/4"])
    }
    try client.home.write("part", "ab")
    #expect(try client.fetch("-L", "-C", "-", "-o", "part", server.url("/old")).code == 0)
    #expect(try client.home.read("part").text == "abcd" && server.connections.count == 1)
  }

  @Test(arguments: [("--location-trusted", true), ("-L", false)])
  func credentialsInTheURLReachAnotherHostOnlyIfItIsTrusted(flag: String, reach: Bool) throws {
    let second = try WebServer { _ in .text("ok") }
    let first = try WebServer { _ in .redirect(to: second.url()) }
    let url = first.url().replacing("://", with: "://me:pw@")
    #expect(try client.fetch(flag, url).out == "ok")
    #expect(second.requests.first?.head.text.contains("Basic bWU6cHc=") == reach)
  }

  @Test(arguments: [[], ["-Z", "--parallel-max", "2"]])
  func eachURLOfAGlobGetsItsOwnResult(flags: [String]) throws {
    let server = try WebServer {
      .text(String(repeating: "x", count: $0.path.count), status: $0.path == "/22" ? 404 : 200)
    }
    let outcome = try client.fetch(
      flags, "-o", "#1", "-w", "%{filename_effective} %{http_code} %{size_download}\n",
      server.url("/{1,22,333,4444}"))
    #expect(
      outcome.out.split(separator: "\n").sorted() == [
        "1 200 2", "22 404 3", "333 200 4", "4444 200 5",
      ])
  }

  @Test func headersOfOneOperationDoNotReachTheNext() throws {
    let server = try WebServer { _ in .text("") }
    _ = try client.fetch(
      "-u", "me:pw", "-H", "X-One: 1", server.url("/{a,b}"), "--next", server.url("/c"))
    let heads = server.requests.map(\.head.text)
    #expect(heads.map { $0.contains("X-One") } == [true, true, false])
    #expect(heads.map { $0.contains("Authorization") } == [true, true, false])
  }

  @Test func reportNamesNoURLThatDoesNotParse() throws {
    let outcome = try client.fetch("--report", "json", "http://me:secret@a b/")
    #expect(outcome.code == 3 && outcome.mentions("\"exit_code\":3") && !outcome.mentions("secret"))
  }

  @Test func retryAsksTheServerAndNotTheHTTPCache() throws {
    let server = try WebServer { _ in
      .text("", status: 404, headers: ["Cache-Control: max-age=600"])
    }
    let flags = [
      "--http-cache", "store", "--fail-with-body", "--retry-all-errors", "--retry-delay", "0.01",
    ]
    #expect(try client.fetch(flags, "--retry", "2", server.url()).code == 22)
    #expect(server.requests.count == 3)
  }
}
