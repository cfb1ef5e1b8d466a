import Lab
import Testing

/// What a TLS failure tells the user.
@Suite(.sideBySide) struct ExplanationTests {
  let client: Client

  init() throws { client = try Client(MockResolver(name: "labdns")) }

  /// If a session's ticket has come by the time that a connection closes, later handshakes are resumed.
  /// The delay after each write gives the ticket that time, as a busy machine does.
  @Test(arguments: [[], ["-Z", "--parallel-max", "4"], ["--tls-max", "1.2"]])
  func everyErrorSaysWhomTheCertificateIsFor(flags: [String]) throws {
    let delayed = client.plain.running(
      in: #"exec strace -o /dev/null -e inject=write,sendto:delay_exit=3000 "$@""#)
    let outcome = try delayed.fetch(
      "--no-fallback", flags, Network.shared().nginx.url("/[1-40]", host: "stranger.example"))
    #expect(outcome.errorLines.count { $0.contains("The certificate is for") } == 40, "\(outcome)")
  }

  private func expectNoInsecureHint(_ outcome: Outcome) {
    let words = outcome.err.split { $0.isWhitespace || "`'\"(),.".contains($0) }
    #expect(!words.contains("-k") && !words.contains("--insecure"), "\(outcome)")
  }

  @Test(arguments: [
    (Certificate.wrongName, ["name", "not for", "not valid for", "not cover"]),
    (.expired, ["expired"]),
    (.notYetValid, ["not yet valid", "not valid until", "not valid before"]),
    (.viaOtherAuthority, ["unknown", "not trusted", "untrusted"]),
    (.selfSigned, ["self-signed"]), (.viaIntermediate, ["intermediate certificate", "missing"]),
  ])
  func namesTheAddressTheCertificateAndTheFault(certificate: Certificate, fault: [String]) throws {
    let outcome = try client.expect(60, from: TLS(certificate, chain: []), labCA)
    #expect(outcome.err.hasPrefix("ipcurl: (60) ") && outcome.errorLines.count <= 3, "\(outcome)")
    for fact in [
      "127.0.0.1", "labdns", certificate.subject, (certificate.issuer ?? certificate).subject,
    ] {
      #expect(outcome.mentions(fact), "\(outcome)")
    }
    #expect(outcome.mentions(fault), "\(outcome)")
    expectNoInsecureHint(outcome)
  }

  @Test(arguments: [TLS(.selfSigned), TLS(.viaOtherAuthority, chain: [.otherAuthority])])
  func untrustedCertificateLeadsToTrust(tls: TLS) throws {
    let outcome = try client.expect(60, from: tls)
    #expect(outcome.mentions("--trust"), "\(outcome)")
  }

  @Test func pinnedAddressIsNamedAsSuch() throws {
    let outcome = try client.expect(60, from: TLS(.expired), labCA, "--ip", "127.0.0.1")
    #expect(outcome.mentions("--ip", "pinned") && !outcome.mentions("labdns"), "\(outcome)")
  }

  @Test func addressInTheURLWithAHostHeaderLeadsToIP() throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch(
      "-H", "Host: \(server.host)", server.url("/a", host: "127.0.0.1"))
    #expect(outcome.code == 60, "\(outcome)")
    #expect(outcome.mentions("--ip 127.0.0.1") && outcome.mentions(server.url("/a")), "\(outcome)")
    expectNoInsecureHint(outcome)
    #expect(try client.fetch("--ip", "127.0.0.1", server.url("/a")).out == "ok")
  }

  @Test func failedHandshakeKeepsItsCodeAndNamesTheAddress() throws {
    let port = try Lab.freePort()
    let faulty = try FaultyAddress(.closingInTLS, port: port)
    let outcome = try client.fetch("--ip", faulty.address, "https://a.lab.example:\(port)/")
    #expect(outcome.code == 35 && outcome.mentions(faulty.address), "\(outcome)")
  }

  /// libcurl looks for dead connections once a second, and closes them in the next transfer's name.
  @Test func errorIsNotThatOfClosingAnotherConnection() throws {
    let first = try WebServer(tls: .valid)
    let relay = try Relay(to: first.port, roundTrip: 0)
    let second = try WebServer(tls: .valid) { _ in
      relay.resetConnections()
      return .text("ok").delayed(by: 1.1)
    }
    let third = try WebServer(tls: .valid) { _ in .hangUp }
    // With one name, no lookup comes between to close the connection.
    let outcome = try client.fetch(
      [relay.port, second.port, third.port].map { "https://\(first.host):\($0)/" })
    #expect(outcome.out == "okok" && outcome.code == 52, "\(outcome)")
    #expect(outcome.err.contains(/Empty reply|returned nothing/), "\(outcome)")
  }

  @Test func escapesInACertificateDoNotReachTheTerminal() throws {
    let issuer = try Certificate("Odd\u{1b}[2J Root", role: .authority, issuer: nil)
    let outcome = try client.expect(
      60, from: TLS(Certificate("*.lab.example", issuer: issuer)), labCA)
    #expect(outcome.mentions("Odd") && !outcome.errors.contains(0x1b), "\(outcome)")
  }
}
