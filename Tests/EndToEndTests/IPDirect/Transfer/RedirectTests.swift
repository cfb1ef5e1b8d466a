import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct RedirectTests {
  let resolver: MockResolver
  let client: Client
  let target: WebServer

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
    target = try WebServer(tls: .valid)
  }

  private func redirecting(_ status: Int = 302, to location: String? = nil) throws -> WebServer {
    let location = location ?? target.url("/end")
    return try WebServer(tls: .valid) {
      $0.path == "/" ? .redirect(status, to: location) : .text("ok")
    }
  }

  @Test func isNotFollowedUnlessAsked() throws {
    let outcome = try client.fetch("-w", " %{http_code} %{redirect_url}", redirecting().url())
    #expect(outcome.out == "moved 302 \(target.url("/end"))")
    #expect(target.connections.isEmpty)
  }

  @Test func everyHopIsResolvedAndPinned() throws {
    let middle = try redirecting()
    let first = try WebServer(address: "127.0.0.3") { _ in .redirect(to: middle.url()) }
    resolver.zone[first.host] = [first.address]
    let outcome = try client.fetch("-L", "-w", " %{num_redirects} %{url_effective}", first.url())
    #expect(outcome.out == "ok 2 \(target.url("/end"))", "\(outcome)")
    #expect(resolver.zone.lookups == [first.host, middle.host, target.host])
  }

  @Test func relativeLocationReusesTheAnswerAndTheConnection() throws {
    let server = try redirecting(to: "/a/../next page?x=1")
    #expect(try client.fetch("-L", "--no-dns-cache", server.url()).out == "ok")
    #expect(server.requests.map(\.target) == ["/", "/next%20page?x=1"])
    #expect(server.connections.count == 1)
    #expect(resolver.zone.lookups.count == 1)
  }

  @Test(arguments: [
    (301, [], "GET"), (302, [], "GET"), (303, [], "GET"), (307, [], "POST"), (308, [], "POST"),
    (301, ["--post301"], "POST"), (302, ["--post302"], "POST"), (303, ["--post303"], "POST"),
    (302, ["--post301"], "GET"),
  ])
  func postFollowsCurl(status: Int, options: [String], method: String) throws {
    _ = try client.fetch("-L", "-d", "a=1", options, redirecting(status).url())
    let request = try #require(target.requests.first)
    #expect(request.method == method)
    #expect(request.body.text == (method == "POST" ? "a=1" : ""))
  }

  @Test(arguments: [(302, "PUT data"), (303, "GET "), (307, "PUT data")])
  func putBecomesGetOn303Only(status: Int, expected: String) throws {
    let first = try WebServer { [target] _ in .redirect(status, to: target.url()) }
    _ = try client.fetch("-L", "-T", client.home.write("file", "data"), first.url("/file"))
    #expect(target.requests.map { "\($0.method) \($0.body.text)" } == [expected])
  }

  @Test(arguments: [(["-I"], "HEAD"), (["-X", "POST", "-d", "a=1"], "POST")])
  func headAndACustomMethodStay(options: [String], method: String) throws {
    _ = try client.fetch("-L", options, redirecting(302).url())
    #expect(target.requests.map { "\($0.method) \($0.bodySize)" } == ["\(method) 0"])
  }

  @Test(arguments: [0, 3])
  func limitEndsALoop(limit: Int) throws {
    let server = try redirecting(to: "/")
    #expect(try client.fetch("-L", "--max-redirs", limit, server.url()).code == 47)
    #expect(server.requests.count == limit + 1)
  }

  @Test func defaultLimitIsFifty() throws {
    let server = try redirecting(to: "/")
    #expect(try client.fetch("-L", server.url()).code == 47)
    #expect(server.requests.count == 51)
  }

  @Test(
    arguments: [
      ["-u", "ada:secret"], ["-H", "Authorization: Bearer secret"], ["-H", "Cookie: id=secret"],
      ["-b", "id=secret"],
    ], [false, true])
  func secretsStayWithTheirOrigin(options: [String], onlyThePortDiffers: Bool) throws {
    let first = try redirecting()
    let url = first.url(host: onlyThePortDiffers ? target.host : nil)
    #expect(try client.fetch("-L", "-H", "X-Plain: 1", options, url).out == "ok")
    #expect(first.requests.map { $0["Authorization"] ?? $0["Cookie"] } != [nil])
    let request = try #require(target.requests.first)
    #expect(request["Authorization"] == nil && request["Cookie"] == nil)
    #expect(request["X-Plain"] == "1")
  }

  @Test func credentialsInTheURLStayWithTheirOrigin() throws {
    let first = try redirecting()
    _ = try client.fetch("-L", first.url(host: "ada:secret@\(first.host)"))
    #expect(first.requests.map { $0["Authorization"] } == ["Basic YWRhOnNlY3JldA=="])
    #expect(target.requests.map { $0["Authorization"] } == [nil])
  }

  @Test(arguments: [false, true])
  func handSetHostStaysWithItsOrigin(onlyThePortDiffers: Bool) throws {
    let first = try redirecting()
    let url = first.url(host: onlyThePortDiffers ? target.host : nil)
    _ = try client.fetch("-L", "-H", "Host: inner.example", url)
    #expect(first.requests.map { $0["Host"] } == ["inner.example"])
    #expect(target.requests.map { $0["Host"] } == ["\(target.host):\(target.port)"])
  }

  @Test func credentialsFollowWithinTheOriginAndAreNotPrinted() throws {
    let server = try redirecting(to: "/end")
    let outcome = try client.fetch(
      "-L", "-u", "ada:secret", "-w", " %{url_effective}", server.url())
    #expect(outcome.out == "ok \(server.url("/end"))")
    #expect(server.requests.last?["Authorization"] == "Basic YWRhOnNlY3JldA==")
  }

  @Test func locationTrustedSendsCredentialsOn() throws {
    _ = try client.fetch("--location-trusted", "-u", "ada:secret", redirecting().url())
    #expect(target.requests.map { $0["Authorization"] } == ["Basic YWRhOnNlY3JldA=="])
  }

  @Test func fileIsRefused() throws {
    let file = try client.home.write("private", "private text")
    let outcome = try client.fetch("-L", redirecting(to: "file://\(file)").url())
    #expect(outcome.code == 1 && !outcome.out.contains("private text"), "\(outcome)")
  }

  @Test func protoRedirLimitsTheSchemes() throws {
    let plain = try WebServer()
    #expect(
      try client.fetch("-L", "--proto-redir", "=https", redirecting(to: plain.url()).url()).code
        == 1)
    #expect(plain.connections.isEmpty)
    #expect(try client.fetch("-L", "--proto-redir", "=https", redirecting().url()).out == "ok")
  }

  @Test func automaticRefererIsThePreviousURL() throws {
    let first = try redirecting()
    _ = try client.fetch("-L", "-e", ";auto", first.url("/#part"))
    #expect(target.requests.map { $0["Referer"] } == [first.url()])
  }

  @Test func includeShowsEveryHeadAndOnlyTheLastBody() throws {
    let outcome = try client.fetch("-Li", redirecting().url())
    #expect(outcome.out.hasPrefix("HTTP/1.1 302") && outcome.out.contains("HTTP/1.1 200"))
    #expect(outcome.out.hasSuffix("\r\n\r\nok") && !outcome.out.contains("moved"))
  }

  @Test func locationOnASuccessIsIgnored() throws {
    #expect(try client.fetch("-L", redirecting(201).url()).out == "moved")
  }
}
