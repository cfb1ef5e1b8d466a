import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct HTTPCacheReplayTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [
    (200, ["-i"]), (200, ["-D", "-"]), (404, ["-f"]), (404, ["-fi"]), (404, ["--fail-with-body"]),
    (200, ["--max-filesize", "3"]), (200, ["--max-filesize", "4"]), (204, ["-i"]),
  ])
  func hitLooksLikeAnUncachedRequest(status: Int, options: [String]) throws {
    let server = try WebServer { _ in
      .text("body", status: status, headers: [freshForAnHour, "Content-Type: a/b", "X-Own: 1"])
    }
    let format = "%{http_code} %{size_download} %{content_type} %header{x-own} %{http_version}"
    let arguments = options + ["-w", options.contains("3") ? "%{http_code}" : format, server.url()]
    let plain = try client.fetch(arguments)
    _ = try client.cached(server.url())
    let hit = try client.cached(arguments)
    #expect(hit.out.replacing(/Age: \d+\r\n/, with: "") == plain.out)
    #expect(hit.code == plain.code && hit.err == plain.err, "\(hit) and \(plain)")
    #expect(server.requests.count == 2)
  }

  @Test(arguments: [(freshForAnHour, "hit"), ("Expires: 0", "revalidated")])
  func largeBodyLandsInTheFileThatTheServerNames(lifetime: String, use: String) throws {
    let body = Data.binary(count: 1_000_003)
    let headers = [lifetime, "ETag: t", "Content-Disposition: attachment; filename=named"]
    let server = try WebServer {
      Reply(status: $0["If-None-Match"] == nil ? 200 : 304, headers: headers, body: body)
    }
    for expected in ["miss", use, use] {
      #expect(try client.cacheUse("-OJ", server.url("/file")) == expected)
      #expect(try client.home.read("named") == body)
      unlink(client.home["named"])
    }
  }

  @Test func decodedAndEncodedBodiesOverHTTP2AreKeptApart() throws {
    let nginx = try Nginx()
    defer { nginx.stop() }
    let format = ["-w", "|%{http_version} %{size_download}"]
    for options in [["--compressed"], ["-H", "Accept-Encoding: gzip"], []] {
      let first = try client.cached(options, format, nginx.url("/gzip"))
      #expect(first.out.hasPrefix(Nginx.longText) == (options.count < 2))
      #expect(try client.cached(options, format, nginx.url("/gzip")).output == first.output)
      #expect(
        try client.cacheUse(options, "-H", "Pragma: no-cache", nginx.url("/gzip")) == "revalidated")
    }
  }

  @Test func checksAskTheServerAndSeeTheStoredReply() throws {
    let server = try WebServer.tagged(freshForAnHour)
    _ = try client.cached(server.url())
    let checks = ["--expect-status", "200", "--expect-body", "body", "--expect-cert-days", "1"]
    #expect(try client.cacheUse(checks, server.url()) == "revalidated")
    #expect(try client.cached("--expect-body", "other", server.url()).code == 110)
  }

  @Test func hitIsReported() throws {
    let server = try WebServer.tagged(freshForAnHour)
    _ = try client.cached(server.url())
    let timed = try client.cached("--timing", server.url())
    #expect(timed.out == "body|hit" && timed.mentions("total"), "\(timed)")
  }
}
