import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct ClientCertificateTests {
  static let pem = ["--cert", Certificate.client.file, "--key", Certificate.client.keyFile]

  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer(tls: TLS(.valid, clientAuthority: .authority))
    try client.home.write("client.p12", Certificate.client.pkcs12(password: "hunter2"))
    let key = try Data(contentsOf: URL(fileURLWithPath: Certificate.client.keyFile))
    try client.home.write("both.pem", Data(Certificate.client.pem) + key)
  }

  @Test(arguments: [
    pem, ["-E", "both.pem"], ["--cert-type", "P12", "--cert", "client.p12:hunter2"],
    ["--cert-type", "P12", "--cert", "client.p12", "--pass", "hunter2"],
  ])
  func isPresented(options: [String]) throws {
    #expect(try client.source(options, server.url()) == "httpdns")
    #expect(server.connections.map(\.clientCertificate) == [Certificate.client.der])
  }

  @Test func wrongPasswordFailsAndIsNotShown() throws {
    let outcome = try client.fetch(
      "--cert-type", "P12", "--cert", "client.p12:hunter3", server.url())
    #expect(outcome.code == 58 && !outcome.mentions("hunter3"), "\(outcome)")
  }

  @Test func isPresentedToTheAddressThatWins() throws {
    try FaultyAddress(.stallingInTLS, port: server.port)
    #expect(try client.fetch(Self.pem, "--ip", "127.0.0.2,127.0.0.1", server.url()).out == "ok")
  }

  @Test func neverReachesTheResolver() throws {
    let resolver = try MockResolver(tls: TLS(.resolver, clientAuthority: .authority))
    #expect(try Client(resolver).fetch(Self.pem, "--no-fallback", server.url()).code == 6)
    #expect(resolver.server.received.isEmpty)
    #expect(Set(resolver.server.connections.map(\.clientCertificate)) == [nil])
  }

  @Test func doesNotLeakIntoTheNextRequest() throws {
    let outcome = try client.fetch(
      Self.pem, server.url("/with"), "--next", labCA, server.url("/without"))
    #expect(outcome.code != 0)
    #expect(server.requests.map(\.path) == ["/with"])
  }
}
