import Lab
import Testing

@Suite(.sideBySide) struct AppTransportSecurityTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [Certificate.valid, .rsa2048, .viaIntermediate], [TLS.Version.v12, .v13])
  func acceptsAModernServer(certificate: Certificate, version: TLS.Version) throws {
    try client.expect(0, from: TLS(certificate, newest: version), labCA, "--ats")
  }

  @Test func refusesPlainHTTPOnAnyHop() throws {
    let plain = try WebServer()
    let first = try WebServer(tls: .valid) { _ in .redirect(to: plain.url()) }
    for url in [plain.url(), first.url()] {
      let outcome = try client.fetch("--ats", "-L", url)
      #expect(outcome.code == 1 && outcome.mentions("HTTPS"), "\(outcome)")
    }
    #expect(plain.connections.isEmpty)
  }

  @Test func refusesAnOldProtocol() throws {
    let outcome = try client.expect(35, from: TLS(.valid, newest: .v11), labCA, "--ats")
    #expect(outcome.mentions("TLS 1.2", "TLSv1.2"), "\(outcome)")
    #expect(outcome.mentions("TLS 1.1", "TLSv1.1"), "\(outcome)")
  }

  @Test func refusesAKeyExchangeWithoutForwardSecrecy() throws {
    let tls = TLS(.rsa2048, newest: .v12, ciphers: "AES128-GCM-SHA256")
    let outcome = try client.expect(35, from: tls, labCA, "--ats")
    #expect(
      outcome.mentions("forward secrecy") && outcome.mentions("AES128", "AES_128"), "\(outcome)")
  }

  @Test(
    arguments: [
      (Certificate.rsa1024, ["1024"], ["2048"]), (.rsa2000, ["2000"], ["2048"]),
      (.sha1, ["SHA-1", "SHA1"], ["SHA-256", "SHA256"]),
      (.sha224, ["SHA-224", "SHA224"], ["SHA-256", "SHA256"]),
    ], [labCA, ["-k"]])
  func refusesAWeakCertificate(
    weak: (Certificate, offered: [String], rule: [String]), trust: [String]
  )
    throws
  {
    let outcome = try client.expect(60, from: TLS(weak.0), trust, "--ats")
    #expect(outcome.mentions(weak.offered) && outcome.mentions(weak.rule), "\(outcome)")
  }

  @Test(arguments: [Certificate.rsa2000, .sha224])
  func whatOnlyATSRefusesPassesWithoutIt(certificate: Certificate) throws {
    let server = try WebServer(tls: TLS(certificate))
    let outcome = try client.fetch(
      server.url("/plain"), "--next", labCA, "--ats", server.url("/ats"))
    #expect(outcome.code == 60, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/plain"])
  }

  @Test func refusesAWeakIntermediate() throws {
    let weak = try Certificate("Weak Intermediate", role: .authority, digest: "SHA224")
    try client.expect(60, from: TLS(Certificate("*.lab.example", issuer: weak)), labCA, "--ats")
  }

  @Test func judgesTheRedirectTargetToo() throws {
    let target = try WebServer(tls: TLS(.rsa2000))
    let first = try WebServer(tls: .valid) { _ in .redirect(to: target.url()) }
    #expect(try client.fetch("--ats", "-L", first.url()).code == 60)
    #expect(target.received.isEmpty)
  }
}
