import Lab
import Testing

/// What a request may send to another origin, and when it may be sent again.
@Suite(.sideBySide) struct ResendTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(.kerberos, arguments: ["--negotiate", "--anyauth"])
  func otherOriginsOwnLoginNeverStartsNegotiate(flag: String) throws {
    let other = try WebServer { _ in Reply(status: 401, headers: ["WWW-Authenticate: Negotiate"]) }
    let first = try WebServer { _ in .redirect(to: other.url(host: "x:y@\(other.host)")) }
    let outcome = try client.fetch("-vL", flag, "-u", ":", first.url())
    let afterRedirect = outcome.err.split(separator: "Issue another request").dropFirst().joined()
    #expect(afterRedirect.contains("401") && !afterRedirect.contains("gss_"), "\(outcome)")
    #expect(other.requests.allSatisfy { [nil, "Basic eDp5"].contains($0["Authorization"]) })
  }

  @Test func parallelPostsOutlastAServerThatClosesItsConnections() throws {
    let nginx = try Nginx(requestLimit: 300)
    defer { nginx.stop() }
    let outcome = try client.fetch("-Z", "-d", "a=b", nginx.url("/?[1-1000]"))
    #expect(outcome.code == 0, "\(outcome.err)")
    #expect(outcome.out == String(repeating: "hello from \(Nginx.www)\n", count: 1000))
  }

  @Test(arguments: ["@", ":@"]) func emptyLoginInARedirectIsNotSent(login: String) throws {
    try expectNoLoginAfterRedirect(to: login, flags: [])
  }

  @Test(.kerberos, arguments: ["@", ":@"])
  func emptyLoginInARedirectIsNotSentUnderNegotiate(login: String) throws {
    try expectNoLoginAfterRedirect(to: login, flags: ["--negotiate", "-u", ":"])
  }

  private func expectNoLoginAfterRedirect(to login: String, flags: [String]) throws {
    let other = try WebServer()
    let first = try WebServer { _ in .redirect(to: other.url(host: login + other.host)) }
    #expect(try client.fetch("-L", flags, first.url()).out == "ok")
    #expect(other.requests.map { $0["Authorization"] } == [nil])
  }

  @Test(arguments: [[], ["-d", "order=1"]])
  func requestIsNotSentAgainOnceItsResponseHasBegun(flags: [String]) throws {
    let server = try HTTP2Server([.complete, .resetAfterStatus])
    let outcome = try client.fetch(flags, server.url, server.url)
    #expect(server.requestCount == 2 && outcome.out == "ok", "\(outcome)")
  }

  @Test(arguments: [true, false]) func deadConnectionIsStillReplaced(throughProxy: Bool) throws {
    let count = Locked(0)
    let server = try WebServer(tls: .valid) { _ in
      count.update { $0 += 1 }
      return count.value == 2 ? .hangUp : .text("ok")
    }
    let proxy = throughProxy ? ["--proxy", try Proxy().url] : []
    #expect(try client.fetch(proxy, server.url(), server.url()).out == "okok")
  }

  /// The first server is replaced between two requests, as in a rolling deployment.
  @Test(arguments: [TLS.valid, nil]) func deadConnectionIsReplacedAtAnotherAddress(tls: TLS?) throws
  {
    let client = try Client(MockResolver(zone: Zone(["*": ["127.0.0.1", "127.0.0.2"]])))
    let first = Locked<WebServer?>(nil)
    first.value = try WebServer(tls: tls) { request in
      guard request.path == "/2", let server = first.value else { return .text("first ") }
      server.stop()
      _ = try? WebServer(tls: tls, address: "127.0.0.2", port: server.port)
      return .hangUp
    }
    let outcome = try client.fetch(try #require(first.value).url("/[1-2]"))
    #expect(outcome.out == "first ok" && outcome.err.isEmpty, "\(outcome)")
  }

  @Test func refusedGetIsSentAgain() throws { try expectRefusedStreamIsSentAgain(flags: []) }

  @Test(
    .enabled(
      if: !LoadedLibcurl.isAtLeast(8, 1) || LoadedLibcurl.isAtLeast(8, 23),
      "libcurl 8.14 does not say that a stream was refused"))
  func refusedPostIsSentAgain() throws {
    try expectRefusedStreamIsSentAgain(flags: ["-d", "order=1"])
  }

  private func expectRefusedStreamIsSentAgain(flags: [String]) throws {
    let server = try HTTP2Server([.complete, .refused])
    let outcome = try client.fetch(flags, server.url, server.url)
    #expect(server.requestCount == 3 && outcome.out == "okok", "\(outcome)")
  }
}
