import Lab
import Testing

/// `--no-sni` and `--verify-name`.
@Suite(.sideBySide) struct ServerNameTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [TLS.Version.v12, .v13]) func noSNISendsNone(version: TLS.Version) throws {
    let server = try WebServer(tls: TLS(.valid, newest: version))
    #expect(try client.fetch("--no-sni", server.url()).out == "ok")
    #expect(server.connections.map(\.serverName) == [nil])
    #expect(server.requests.map { $0["Host"] } == ["\(server.host):\(server.port)"])
  }

  @Test func noSNIStillVerifiesTheName() throws {
    try client.expect(60, from: TLS(.wrongName), labCA, "--no-sni")
  }

  @Test func noSNIShowsThatACDNNeedsIt() throws {
    let outcome = try client.fetch("--no-sni", Network.shared().nginx.url(host: Nginx.cdn))
    #expect(outcome.code == 60 && outcome.mentions(Nginx.defaultHost), "\(outcome)")
  }

  @Test func noSNIAppliesToItsOwnRequestOnly() throws {
    let (resolver, server) = (try MockResolver(), try WebServer(tls: .valid))
    let outcome = try Client(resolver).fetch(
      "--no-sni", server.url(), "--next", labCA, server.url())
    #expect(outcome.out == "okok", "\(outcome)")
    #expect(server.connections.map(\.serverName) == [nil, server.host])
    #expect(Set(resolver.server.connections.compactMap(\.serverName)) == ["dns.lab.example"])
  }

  @Test func verifyNameReplacesTheURLsName() throws {
    let options = labCA + ["--verify-name", "stranger.example"]
    try client.expect(0, from: TLS(.wrongName), options)
    let outcome = try client.expect(60, from: .valid, options)
    #expect(outcome.mentions("stranger.example"), "\(outcome)")
  }

  @Test func verifyNameStillChecksTheIssuer() throws {
    try client.expect(60, from: TLS(.selfSigned), labCA, "--verify-name", "a.lab.example")
  }

  @Test func verifyNameWorksWithAnAddressInTheURL() throws {
    let server = try WebServer(tls: .valid)
    #expect(
      try client.fetch("--verify-name", "a.lab.example", server.url(host: "127.0.0.1")).out == "ok")
  }

  @Test func verifyNameIsForTheURLsHostOnly() throws {
    for (certificate, code) in [(Certificate.valid, 0), (.wrongName, 60)] {
      let target = try WebServer(tls: TLS(certificate))
      let first = try WebServer(tls: TLS(.wrongName)) { _ in .redirect(to: target.url()) }
      #expect(try client.fetch("-L", "--verify-name", "stranger.example", first.url()).code == code)
      #expect(target.received.isEmpty == (code != 0))
    }
  }

  @Test func verifyNameDoesNotLeakIntoTheNextRequest() throws {
    let server = try WebServer(tls: TLS(.wrongName))
    let outcome = try client.fetch(
      "--verify-name", "stranger.example", server.url("/first"), "--next", labCA,
      server.url("/second"))
    #expect(outcome.code == 60, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/first"])
  }
}
