import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct HTTPCacheRuleTests {
  let client: Client

  init() throws { client = try Client() }

  @Test func hitMakesNoLookupAndNoConnection() throws {
    let (resolver, server) = (try MockResolver(), try WebServer.tagged(freshForAnHour))
    let client = try Client(resolver)
    #expect(try client.cached("--no-dns-cache", server.url()).out == "body|miss")
    let hit = try client.cached("--no-dns-cache", "-v", server.url("/a/../#part"))
    #expect(hit.out == "body|hit" && hit.mentions("* HTTP cache: hit"), "\(hit)")
    #expect(resolver.zone.lookups == [server.host] && server.connections.count == 1)
    #expect(try client.cacheUse(server.url("/?query")) == "miss")
    #expect(try client.cached("--http-cache", "", server.url()).out == "body|")
  }

  @Test(arguments: [
    (["Expires: \(httpDate(secondsFromNow: 3600))"], "hit"),
    (["Last-Modified: \(httpDate(secondsFromNow: -864000))"], "hit"),
    (["Expires: 0"], "revalidated"), ([], "revalidated"),
    ([freshForAnHour, "Age: 3600"], "revalidated"),
    ([freshForAnHour, "Date: \(httpDate(secondsFromNow: -7200))"], "revalidated"),
    ([freshForAnHour, "cache-control: No-Cache"], "revalidated"),
    ([freshForAnHour + ", no-store"], "miss"), ([freshForAnHour, "Vary: *"], "miss"),
  ])
  func replyDecidesItsReuse(headers: [String], expected: String) throws {
    let server = try WebServer {
      .text("body", status: $0["If-None-Match"] == nil ? 200 : 304, headers: headers + ["ETag: t"])
    }
    #expect(try client.cached(server.url()).out == "body|miss")
    #expect(try client.cached(server.url()).out == "body|\(expected)")
    #expect(server.requests.count == (expected == "hit" ? 1 : 2))
  }

  @Test func requestDirectivesAreObeyed() throws {
    let server = try WebServer.tagged(freshForAnHour, "Age: 100")
    let unknown = try client.cached("-i", "-H", "Cache-Control: only-if-cached", server.url())
    #expect(unknown.out.hasPrefix("HTTP/1.1 504") && server.requests.isEmpty)
    #expect(try client.cacheUse(server.url()) == "miss")
    for (header, expected) in [
      ("Cache-Control: no-cache", "revalidated"), ("Pragma: no-cache", "revalidated"),
      ("Cache-Control: max-age=50", "revalidated"), ("Cache-Control: max-age=500", "hit"),
      ("Cache-Control: min-fresh=3550", "revalidated"), ("Cache-Control: no-store", "bypass"),
      ("Cache-Control: only-if-cached", "hit"),
    ] {
      #expect(try client.cacheUse("-H", header, server.url()) == expected, "\(header)")
    }
  }

  @Test func notModifiedRenewsTheHeadersAndIsNotShown() throws {
    let modified = httpDate(secondsFromNow: -60)
    let server = try WebServer {
      $0["If-Modified-Since"] == modified
        ? Reply(status: 304, headers: [freshForAnHour, "X-Round: 2", "Content-Length: 0"])
        : .text("body", headers: ["Expires: 0", "Last-Modified: \(modified)", "X-Round: 1"])
    }
    _ = try client.cached(server.url())
    let shown = try client.cached("-i", server.url()).out
    #expect(shown.hasPrefix("HTTP/1.1 200") && shown.hasSuffix("\r\n\r\nbody|revalidated"))
    #expect(!shown.contains("HTTP/1.1 304") && shown.contains("Content-Length: 4\r\n"))
    let format = "%{http_code} %header{x-round} %{http_cache}"
    #expect(try client.cached("-w", format, server.url()).out == "body200 2 hit")
  }

  @Test(arguments: ["ETag: \"2\"\r\n\r\n", "ETag: \"1\"\r\n"])
  func notModifiedThatConfirmsNothingIsAskedAgain(ending: String) throws {
    let server = try WebServer {
      $0["If-None-Match"] == nil
        ? .text("body", headers: ["ETag: \"1\""]) : .raw("HTTP/1.1 304 Lab\r\n" + ending)
    }
    _ = try client.cached(server.url())
    #expect(try client.cached(server.url()).out == "body|miss")
    #expect(server.requests.map { $0["If-None-Match"] } == [nil, "\"1\"", nil])
  }

  @Test func newReplyReplacesTheOldAndAnOutageDoesNot() throws {
    let reply = Locked(Reply.text("old", headers: [freshForAnHour]))
    let server = try WebServer { _ in reply.value }
    _ = try client.cached(server.url())
    for (next, expected) in [
      (Reply.text("busy", status: 503, headers: [freshForAnHour]), "old|hit"),
      (.text("new", headers: [freshForAnHour]), "new|hit"),
      (.text("private", headers: ["Cache-Control: no-store"]), "private|miss"),
    ] {
      reply.value = next
      #expect(try client.cacheUse("-H", "Cache-Control: no-cache", server.url()) == "miss")
      #expect(try client.cached(server.url()).out == expected)
    }
  }

  @Test func variantsLiveSideBySide() throws {
    let server = try WebServer {
      .text($0["Accept-Language"] ?? "none", headers: [freshForAnHour, "Vary: accept-language"])
    }
    for use in ["miss", "hit"] {
      for language in ["de", "fr", "zh"] {
        let outcome = try client.cached(
          "-A", use, "-H", "Accept-Language: \(language)", server.url())
        #expect(outcome.out == "\(language)|\(use)")
      }
      #expect(try client.cached(server.url()).out == "none|\(use)")
    }
  }

  @Test func unsafeMethodInvalidatesItsOwnOriginForEveryUser() throws {
    let other = try WebServer.tagged(freshForAnHour)
    let server = try WebServer { request in
      request.method == "GET"
        ? .text("body", headers: [freshForAnHour])
        : Reply(
          status: request.method == "PUT" ? 403 : 201,
          headers: [
            "Location: /made", "Content-Location: /shown", "Content-Location: \(other.url())",
          ])
    }
    let urls = ["/", "/made", "/shown", "/apart"].map { server.url($0) } + [other.url()]
    func uses() throws -> String { try client.cached("-u", "a:b", urls).out }
    _ = try uses()
    #expect(try client.cacheUse("-X", "PUT", server.url()) == "bypass")
    #expect(try uses() == String(repeating: "body|hit", count: 5))
    #expect(try client.cacheUse("-d", "x", server.url()) == "bypass")
    #expect(try uses() == "body|missbody|missbody|missbody|hitbody|hit")
  }

  @Test(arguments: [
    ["-r", "0-1"], ["-H", "Range: bytes=0-1"], ["-C", "4"], ["-H", "If-None-Match: x"], ["-I"],
    ["-z", "1 Jan 2020"], ["-X", "GET", "-d", "x"], ["--raw"], ["--ignore-content-length", "-0"],
    ["--request-target", "/other"],
  ])
  func requestGoesPastTheCache(options: [String]) throws {
    let server = try WebServer.tagged(freshForAnHour, "Connection: close")
    _ = try client.cached(options, server.url())
    #expect(try client.cacheUse(server.url()) == "miss")
    #expect(try client.cached(options, server.url()).out.hasSuffix("|bypass"))
    #expect(server.requests.count == 3)
  }

  @Test func redirectsAreCachedHopByHop() throws {
    let target = try WebServer.tagged()
    let server = try WebServer { _ in .redirect(301, to: target.url(), headers: [freshForAnHour]) }
    #expect(try client.cached("-L", server.url()).out == "body|miss")
    #expect(try client.cached("-L", server.url()).out == "body|revalidated")
    #expect(server.requests.count == 1)
    #expect(try client.cached(server.url()).out == "moved|miss")
    #expect(
      try client.cached("-w", " %{redirect_url}", server.url()).out == "moved \(target.url())")
    #expect(server.requests.count == 2)
  }

  @Test func storedRedirectLoopEnds() throws {
    let server = try WebServer { _ in .redirect(301, to: "/", headers: [freshForAnHour]) }
    #expect(try client.cached("-L", server.url()).code == 47)
    #expect(try client.cached("-L", "--max-redirs", -1, "-m", "0.2", server.url()).code == 28)
  }

  @Test(arguments: ["--compare", "--probe"])
  func measurementsRefuseTheCache(flag: String) throws {
    let outcome = try client.cached(flag, WebServer().url())
    #expect(outcome.code == 2 && outcome.mentions(flag) && outcome.mentions("--http-cache"))
  }
}
