import Foundation
import Lab
import Testing

/// In a tunnel by HTTP/2, the server's handshake has the server's rules and not the proxy's.
@Suite(
  .sideBySide, .systemStore, .enabled(if: LoadedLibcurl.isAtLeast(8, 1), "needs --proxy-http2"))
final class HTTP2ProxyTests {
  private let apache: Apache
  private var client: Client
  private var proxy: [String] { ["-x", apache.proxyURL, "--proxy-http2", "--tunnel-ip"] }

  init() throws {
    apache = try Apache()
    client = try Client()
    client.program = try SystemStore(adding: .authority).wrapper + client.program
  }

  deinit { apache.stop() }

  @Test func systemsCAsServeTheProxyAlone() throws {
    let other = ["--cacert", Certificate.otherAuthority.file]
    try client.expect(0, from: TLS(.viaOtherAuthority), proxy, other)
    try client.expect(60, from: .valid, proxy, other)
  }

  @Test func largeBundleIsSearchedForTheServer() throws {
    let system = try SystemStore.machineBundle
    let bundle = try client.home.write("bundle.pem", system + Certificate.otherAuthority.pem)
    try client.expect(0, from: TLS(.viaOtherAuthority), proxy, "--cacert", bundle)
  }

  @Test func handshakeFlagsReachTheServer() throws {
    let server = try WebServer(tls: .valid)
    #expect(try client.run("-sS", proxy, "--no-sni", server.url()).out == "ok")
    #expect(server.connections.map(\.serverName) == [nil])
    try client.expect(35, from: .valid, proxy, "--sigalgs", "RSA+SHA256")
  }
}
