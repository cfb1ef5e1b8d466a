import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct PinningTests {
  static let flags = ["--pinnedpubkey", "--pin-cert"]

  let client: Client
  let chained = TLS(.viaIntermediate)

  init() throws { client = try Client() }

  @Test func publicKeyPinTakesHashesKeysAndCertificates() throws {
    let leaf = Certificate.valid
    let pins = [
      leaf.pin, "\(Certificate.expired.pin);\(leaf.pin)", leaf.file,
      try client.home.write("key.pem", leaf.publicKeyPEM),
      try client.home.write("leaf.cer", leaf.der),
    ]
    for pin in pins {
      try client.expect(0, from: .valid, labCA, "--pinnedpubkey", pin)
      try client.expect(90, from: chained, labCA, "--pinnedpubkey", pin)
    }
  }

  @Test(arguments: flags) func mismatchPrintsThePinThatTheServerHas(flag: String) throws {
    let outcome = try client.expect(90, from: .valid, labCA, flag, Certificate.selfSigned.file)
    #expect(outcome.err.contains(Certificate.valid.pin), "\(outcome)")
  }

  @Test(arguments: [Certificate.viaIntermediate, .intermediate, .authority])
  func anyCertificateOfTheVerifiedChainMatches(pinned: Certificate) throws {
    try client.expect(0, from: chained, labCA, "--pin-cert", pinned.file)
  }

  @Test func oneOfSeveralPinsIsEnough() throws {
    let der = try client.home.write("leaf.der", Certificate.valid.der)
    try client.expect(
      0, from: .valid, labCA, "--pin-cert", Certificate.expired.file, "--pin-cert", der)
  }

  @Test func certificateThatIsMerelySentAlongDoesNotCount() throws {
    let tls = TLS(.valid, chain: [.intermediate, .otherAuthority])
    for extra in [Certificate.intermediate, .otherAuthority] {
      try client.expect(90, from: tls, labCA, "--pin-cert", extra.file)
    }
  }

  @Test(arguments: flags) func pinDoesNotReplaceVerification(flag: String) throws {
    try client.expect(60, from: TLS(.wrongName), labCA, flag, Certificate.wrongName.file)
  }

  @Test(arguments: flags) func underInsecureOnlyTheLeafCounts(flag: String) throws {
    try client.expect(0, from: chained, "-k", flag, Certificate.viaIntermediate.file)
    try client.expect(90, from: chained, "-k", labCA, flag, Certificate.intermediate.file)
  }

  @Test func pinnedCertificateRefusesPlainHTTP() throws {
    let plain = try WebServer()
    let first = try WebServer(tls: .valid) { _ in .redirect(to: plain.url()) }
    for url in [plain.url(), first.url()] {
      #expect(try client.fetch("-L", "--pin-cert", Certificate.valid.file, url).code == 90)
    }
    #expect(plain.received.isEmpty)
  }

  @Test(arguments: flags) func pinHoldsOnEveryHop(flag: String) throws {
    let target = try WebServer(tls: chained)
    let first = try WebServer(tls: .valid) { _ in .redirect(to: target.url()) }
    #expect(try client.fetch("-L", flag, Certificate.valid.file, first.url()).code == 90)
    #expect(first.requests.count == 1 && target.received.isEmpty)
  }

  @Test func pinForAHostBindsOnlyThatHost() throws {
    let target = try WebServer(tls: chained)
    let first = try WebServer(tls: .valid) { _ in .redirect(to: target.url()) }
    let leaf = Certificate.valid.file
    #expect(
      try client.fetch("-L", "--pin-cert", "\(target.host.uppercased())=\(leaf)", first.url()).code
        == 90)
    #expect(first.requests.count == 1 && target.received.isEmpty)
    #expect(try client.fetch("-L", "--pin-cert", "\(first.host)=\(leaf)", first.url()).out == "ok")
  }

  @Test(arguments: flags) func pinHoldsOnEveryAddress(flag: String) throws {
    let server = try WebServer(tls: .valid)
    let stranger = try WebServer(tls: chained, address: "127.0.0.2", port: server.port)
    let outcome = try client.fetch(
      "--ip", "127.0.0.2,127.0.0.1", flag, Certificate.valid.file, server.url())
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(stranger.received.isEmpty)
  }

  /// A server that closes each connection makes the client resume; otherwise it reuses.
  @Test(arguments: flags, [[], ["Connection: close"]])
  func pinHoldsOnALaterConnection(flag: String, headers: [String]) throws {
    let server = try WebServer(tls: .valid) { _ in .text("ok", headers: headers) }
    let outcome = try client.fetch(
      flag, Certificate.valid.file, server.url("/matching"), "--next", labCA,
      server.url("/unpinned"),
      "--next", labCA, flag, Certificate.expired.file, server.url("/mismatching"))
    #expect(outcome.code == 90, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/matching", "/unpinned"])
  }

  @Test(arguments: [TLS.Version.v12, .v13], [[], ["Connection: close"]])
  func pinnedCAStillMatchesOnALaterConnection(version: TLS.Version, headers: [String]) throws {
    let server = try WebServer(tls: TLS(.viaIntermediate, newest: version)) { _ in
      .text("ok", headers: headers)
    }
    let outcome = try client.fetch(
      "--pin-cert", Certificate.authority.file, server.url(), server.url())
    #expect(outcome.out == "okok", "\(outcome)")
  }

  @Test(arguments: flags) func parallelTransfersKeepTheirOwnPins(flag: String) throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch(
      "-Z", flag, Certificate.expired.file, server.url("/pinned"), "--next", labCA,
      server.url("/free"))
    #expect(outcome.code == 90, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/free"])
  }
}
