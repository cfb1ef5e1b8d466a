import Foundation
import Lab
import Testing

/// Which CAs count: the system's, `--cacert`, `--trust` and the CA variables.
@Suite(.sideBySide) struct TrustTests {
  enum Format: CaseIterable {
    case pem, crlf, byteOrderMark, textAround, several, der, pkcs7PEM, pkcs7DER

    func encode(_ certificate: Certificate) -> Data {
      switch self {
      case .pem: Data(certificate.pem)
      case .crlf: Data(certificate.pem.replacing("\n", with: "\r\n"))
      case .byteOrderMark: Data("\u{feff}" + certificate.pem)
      case .textAround: Data("Here is our CA:\n\n\(certificate.pem)\nRegards\n")
      case .several: Data(Certificate.wrongName.pem + certificate.pem + Certificate.expired.pem)
      case .der: certificate.der
      case .pkcs7PEM, .pkcs7DER:
        Certificate.pkcs7([.wrongName, certificate], asPEM: self == .pkcs7PEM)
      }
    }
  }

  let client: Client
  let other = TLS(.viaOtherAuthority)

  init() throws { client = try Client() }

  /// A client whose `/etc/ssl/certs` is this store.
  private func client(seeing store: SystemStore) -> Client {
    var client = client
    client.program = store.wrapper + client.program
    return client
  }

  @Test func privateCAIsUnknownByDefault() throws { try client.expect(60, from: .valid) }

  @Test(arguments: [Certificate.wrongName, .expired, .selfSigned])
  func insecureAcceptsAnything(certificate: Certificate) throws {
    try client.expect(0, from: TLS(certificate), "-k")
  }

  @Test func intermediateFromTheServerCompletesTheChain() throws {
    try client.expect(0, from: TLS(.viaIntermediate), labCA)
  }

  @Test(arguments: Format.allCases) func trustReadsEveryFormat(format: Format) throws {
    let file = try client.home.write("anchor.txt", format.encode(.otherAuthority))
    try client.expect(0, from: other, "--trust", file)
    try client.expect(60, from: TLS(.selfSigned), "--trust", file)
  }

  @Test func trustTakesASelfSignedLeafAndRepeats() throws {
    let options = [
      "--trust", Certificate.selfSigned.file, "--trust", Certificate.otherAuthority.file,
    ]
    try client.expect(0, from: TLS(.selfSigned), options)
    try client.expect(0, from: other, options)
    try client.expect(60, from: .valid, options)
  }

  @Test func trustStillChecksTheNameAndTheDates() throws {
    let certificates = [
      try Certificate("stranger.example", issuer: nil),
      try Certificate("*.lab.example", issuer: nil, days: -9 ... -2),
    ]
    for certificate in certificates {
      try client.expect(60, from: TLS(certificate), "--trust", certificate.file)
    }
  }

  @Test func trustAddsToCacert() throws {
    for tls in [.valid, other] {
      try client.expect(0, from: tls, labCA, "--trust", Certificate.otherAuthority.file)
    }
  }

  @Test func fileGivenByMistakeIsNamed() throws {
    let mistakes = [
      (Certificate.valid.keyFile, "private key"),
      (try client.home.write("notes", "hello\n"), "certificate"),
      (try client.home.write("nothing", ""), "nothing"), ("absent", "absent"),
    ]
    for (file, word) in mistakes {
      let outcome = try client.expect(77, from: .valid, "--trust", file)
      #expect(outcome.mentions(file) && outcome.mentions(word), "\(outcome)")
    }
  }

  @Test func cacertTakesDER() throws {
    try client.expect(
      0, from: .valid, "--cacert", client.home.write("ca.cer", Certificate.authority.der))
  }

  @Test(arguments: ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"])
  func variableNamesTheStoreAndCacertOutranksIt(variable: String) throws {
    var client = client
    let file = try client.home.write(
      "store/" + Certificate.authority.hashedName, Certificate.authority.pem)
    client.environment[variable] = variable == "SSL_CERT_DIR" ? client.home["store"] : file
    try client.expect(0, from: .valid)
    try client.expect(60, from: other)
    try client.expect(60, from: .valid, "--cacert", Certificate.otherAuthority.file)
  }

  @Test(.systemStore) func trustAddsToTheSystemsStoreAndCacertReplacesIt() throws {
    let client = client(seeing: try SystemStore(adding: .authority))
    try client.expect(0, from: .valid)
    try client.expect(60, from: other)
    for tls in [.valid, other] {
      try client.expect(0, from: tls, "--trust", Certificate.otherAuthority.file)
    }
    try client.expect(60, from: .valid, "--cacert", Certificate.otherAuthority.file)
  }

  @Test(.systemStore) func bundleServesWhereTheDirectoryHasNoHashedNames() throws {
    let store = try SystemStore(adding: .authority)
    for name in store.directory.files() where name != SystemStore.bundleName {
      try FileManager.default.removeItem(atPath: store.directory[name])
    }
    try client(seeing: store).expect(0, from: .valid)
  }

  @Test(.systemStore) func caAppendedToTheBundleByHandCounts() throws {
    let store = try SystemStore()
    let bundle = try store.directory.read(SystemStore.bundleName)
    try store.directory.write(SystemStore.bundleName, bundle + Data(Certificate.authority.pem))
    try FileManager.default.setAttributes(
      [.modificationDate: Date() - 86400], ofItemAtPath: store.directory.path)
    try client(seeing: store).expect(0, from: .valid)
  }

  @Test(
    arguments: [
      ["-k"], ["--trust", Certificate.otherAuthority.file],
      ["--cacert", Certificate.otherAuthority.file],
    ], [[], ["-Z"]])
  func trustDoesNotLeakIntoTheNextRequest(options: [String], mode: [String]) throws {
    let server = try WebServer(tls: other)
    let outcome = try client.run(
      "-sS", mode, options, server.url("/trusting"), "--next", server.url("/strict"))
    #expect(outcome.code == 60, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/trusting"])
  }

  @Test func redirectTargetIsVerifiedToo() throws {
    let target = try WebServer(tls: other)
    let first = try WebServer(tls: .valid) { _ in .redirect(to: target.url()) }
    #expect(try client.fetch("-L", first.url()).code == 60)
    #expect(target.received.isEmpty)
  }
}
