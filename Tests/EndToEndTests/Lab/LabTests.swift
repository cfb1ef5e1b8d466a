import Foundation
import Lab
import Testing

/// The lab itself, checked with the system's curl, so that a failure elsewhere is the product's.
@Suite(.sideBySide) struct LabTests {
  let curl: Client

  init() throws { curl = try Client(program: "curl") }

  @Test func nginxAndDnsdistServeTheMainJob() throws {
    let network = try Network.shared()
    let outcome = try curl.fetch(
      "--doh-url", network.dnsdist.dohURL, "-L", "-b", "", "-d", "body", "-w",
      " %{http_version} %header{x-sni} %header{x-cookie}", network.nginx.url("/login"))
    #expect(outcome.out == "body 2 cdn.lab.example session=lab", "\(outcome)")
  }

  @Test func mockResolverAndServerRecordWhatTheySee() throws {
    let (resolver, server) = (try MockResolver(), try WebServer(tls: TLS(.viaIntermediate)))
    resolver.zone.alias(server.host, to: "edge.lab.example")
    let body = Data.binary(count: 200_000)
    let outcome = try curl.fetch(
      "--doh-url", resolver.server.url("/dns-query", host: "127.0.0.1"), "-T", "-", server.url(),
      input: .pipe(body))
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(resolver.zone.lookups == [server.host])
    #expect(server.connections.map(\.serverName) == [server.host])
    #expect(server.requests.map(\.body) == [body])
  }

  @Test(
    arguments: [
      (.silent, 28), (.refusing, 7), (.stallingInTLS, 28), (.closingInTLS, 35),
      (.wrongCertificate, 60),
    ] as [(FaultyAddress.Fault, Int)])
  func faultyAddressFails(fault: FaultyAddress.Fault, code: Int) throws {
    let port = try Lab.freePort()
    let faulty = try FaultyAddress(fault, port: port)
    let outcome = try curl.fetch(
      "-m", code == 28 ? "0.5" : "9", "https://\(faulty.address):\(port)")
    #expect(outcome.code == code, "\(outcome)")
  }

  @Test(arguments: Proxy.Kind.allCases)
  func proxyRecordsItsTarget(kind: Proxy.Kind) throws {
    let (proxy, server) = (try Proxy(kind), try WebServer(tls: .valid))
    let outcome = try curl.fetch(
      "-x", proxy.url, "--resolve", "\(server.host):\(server.port):127.0.0.1", server.url())
    #expect(outcome.out == "ok", "\(outcome)")
    let host = [.socks4, .socks5].contains(kind) ? "127.0.0.1" : server.host
    #expect(proxy.targets == ["\(host):\(server.port)"])
  }

  @Test func httpProxyForwardsAPlainRequest() throws {
    let (proxy, server) = (try Proxy(), try WebServer())
    #expect(try curl.fetch("-x", proxy.url, "-d", "a=1", server.url("/p?q")).out == "ok")
    #expect(server.requests.map { "\($0.target) \($0.body.text)" } == ["/p?q a=1"])
  }

  @Test(arguments: [
    TLS(.valid, newest: .v11), TLS(.rsa1024), TLS(.sha1),
    TLS(.rsa2048, newest: .v12, ciphers: "AES128-GCM-SHA256"),
  ])
  func weakServerWorksForALenientClient(tls: TLS) throws {
    let server = try WebServer(tls: tls)
    let outcome = try curl.fetch(
      "--tlsv1.0", "--ciphers", "ALL:@SECLEVEL=0", "--connect-to", "::127.0.0.1:", server.url())
    #expect(outcome.out == "ok", "\(outcome)")
  }

  @Test(arguments: [(Cipher.cbc, "-aes-128-cbc", 16), (.des, "-des-ecb", 8)])
  func cipherAgreesWithTheOpenSSLCommand(cipher: Cipher, name: String, keySize: Int) throws {
    let (key, plain) = (Data("0123456789abcdef").prefix(keySize), Data("www.lab.example"))
    let message = cipher.encrypt(plain, key: key)
    let options = cipher == .des ? ["-provider", "legacy"] : ["-iv", message.prefix(16).hex]
    var command = Command("openssl", "enc", "-d", name, "-K", key.hex, options)
    command.input = .pipe(message.suffix(16))
    #expect(try command.check().output == plain)
    #expect(cipher.decrypt(message, key: key) == plain)
  }

  @Test(.isolated) func systemDNSLeadsToTheHijacker() throws {
    let url = try Network.shared().nginx.url(host: Lab.uniqueName(), secure: false)
    #expect(try curl.fetch(url).out == Hijacker.page)
  }

  /// This option is what keeps a fallback on the machine where there is no namespace.
  @Test(.isolated) func noAttemptsMeansNoSystemQuery() throws {
    var curl = curl
    curl.environment["RES_OPTIONS"] = "attempts:0"
    let name = Lab.uniqueName()
    #expect(try curl.fetch("http://\(name)/").code == 6)
    #expect(try !Lab.systemDNS().wasAsked(about: name))
  }
}
