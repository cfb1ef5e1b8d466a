import Foundation
import Lab
import Testing

/// The effect of each TLS flag, on a server and on an HTTPS proxy.
@Suite(.sideBySide) struct TLSFlagTests {
  enum Peer: CaseIterable {
    case server, proxy

    func flag(_ name: String) -> String { (self == .proxy ? "--proxy-" : "--") + name }
  }

  let client: Client

  init() throws { client = try Client() }

  /// The exit code of a request to or through a peer that speaks TLS so.
  private func code(_ peer: Peer, _ tls: TLS, _ flags: [String], trustsLab: Bool = true) throws
    -> Int
  {
    let trust = trustsLab ? [peer.flag("cacert"), Certificate.authority.file] : []
    let target =
      try peer == .proxy
      ? ["-x", Proxy(tls: tls).url, WebServer().url()]
      : [WebServer(tls: tls).url(host: "127.0.0.1")]
    return try client.run("-sS", trust, flags, target).code
  }

  /// The ClientHello that the peer gets.
  private func hello(_ peer: Peer, _ flags: [String]) throws -> Data {
    let listener = try Eavesdropper()
    let url = "https://127.0.0.1:\(listener.port)"
    _ = try client.run(flags, peer == .proxy ? ["-x", url, "http://a.example/"] : [url])
    return try #require(listener.openings.first)
  }

  @Test(arguments: Peer.allCases) func caDirectoryIsTrusted(peer: Peer) throws {
    try client.home.write("cas/\(Certificate.authority.hashedName)", Certificate.authority.pem)
    #expect(try code(peer, TLS(.resolver), [], trustsLab: false) == 60)
    #expect(try code(peer, TLS(.resolver), [peer.flag("capath"), "cas"], trustsLab: false) == 0)
  }

  @Test(.systemStore, arguments: Peer.allCases) func nativeCAsAreAdded(peer: Peer) throws {
    var user = client
    user.program = try SystemStore(adding: .authority).wrapper + user.program
    let target =
      try peer == .proxy
      ? ["-x", Proxy(tls: TLS(.resolver)).url, WebServer().url()] : [WebServer(tls: .valid).url()]
    let others = [
      peer.flag("cacert"), Certificate.otherAuthority.file, peer.flag("capath"), "/var",
    ]
    #expect(try user.run(others, peer.flag("ca-native"), target).code == 0)
    let later = try user.run(others, peer.flag("ca-native"), target, "--next", others, target)
    #expect(later.code == 60, "\(later)")
  }

  @Test(arguments: Peer.allCases) func revokedCertificateIsRefused(peer: Peer) throws {
    let revoking = try Certificate.authority.revocationList(of: .resolver)
    #expect(try code(peer, TLS(.resolver), [peer.flag("crlfile"), revoking]) == 60)
    let other = try Certificate.authority.revocationList(of: .valid)
    #expect(try code(peer, TLS(.resolver), [peer.flag("crlfile"), other]) == 0)
  }

  @Test(arguments: Peer.allCases) func keyPinIsChecked(peer: Peer) throws {
    let flag = peer.flag("pinnedpubkey")
    #expect(try code(peer, TLS(.resolver), [flag, Certificate.resolver.pin]) == 0)
    #expect(try code(peer, TLS(.resolver), [flag, Certificate.valid.pin]) == 90)
  }

  @Test(arguments: Peer.allCases) func insecureHoldsForThatPeerOnly(peer: Peer) throws {
    let other: Peer = peer == .proxy ? .server : .proxy
    #expect(try code(peer, TLS(.selfSigned), [peer.flag("insecure")]) == 0)
    #expect(try code(peer, TLS(.selfSigned), [other.flag("insecure")]) == 60)
  }

  @Test(arguments: Peer.allCases) func clientCertificateIsShownInEachForm(peer: Peer) throws {
    let tls = TLS(.resolver, newest: .v12, clientAuthority: .authority)
    let own = Certificate.client
    #expect(try code(peer, tls, []) != 0)
    let locked = try own.keyFile(converted: "-aes128", "-passout", "pass:secret")
    let pem = [peer.flag("cert"), own.file, peer.flag("key"), locked, peer.flag("pass")]
    #expect(try code(peer, tls, pem + ["secret"]) == 0)
    #expect(try code(peer, tls, pem + ["wrong"]) != 0)
    let der = [
      peer.flag("cert"), try client.home.write("own.der", own.der), peer.flag("cert-type"), "DER",
      peer.flag("key"), try own.keyFile(converted: "-outform", "DER"),
    ]
    #expect(try code(peer, tls, der + [peer.flag("key-type"), "DER"]) == 0)
    #expect(try code(peer, tls, der) != 0)
  }

  @Test(arguments: Peer.allCases) func cipherListsAreOffered(peer: Peer) throws {
    let tls = TLS(.resolver, newest: .v12, ciphers: "ECDHE-ECDSA-AES128-GCM-SHA256")
    #expect(try code(peer, tls, [peer.flag("ciphers"), "ECDHE-ECDSA-AES128-GCM-SHA256"]) == 0)
    #expect(try code(peer, tls, [peer.flag("ciphers"), "ECDHE-ECDSA-AES256-GCM-SHA384"]) == 35)
    let newest = TLS(.resolver, oldest: .v13)
    #expect(try code(peer, newest, [peer.flag("tls13-ciphers"), "TLS_AES_128_GCM_SHA256"]) == 0)
    #expect(try code(peer, newest, [peer.flag("tls13-ciphers"), "TLS_AES_128_CCM_8_SHA256"]) == 35)
  }

  @Test(arguments: Peer.allCases)
  func srpUserIsIgnored(peer: Peer) throws {
    let flags = [
      peer.flag("tlsuser"), "srp-ada", peer.flag("tlspassword"), "x", peer.flag("tlsauthtype"),
      "SRP",
    ]
    #expect(try hello(peer, flags).range(of: Data("srp-ada")) == nil)
  }

  @Test(arguments: [
    ("--tlsv1", TLS.Version.v10), ("--tlsv1.0", .v10), ("--tlsv1.1", .v11), ("--tlsv1.2", .v12),
    ("--tlsv1.3", .v13),
  ])
  func oldestVersionIsThatOfTheFlag(flag: String, oldest: TLS.Version) throws {
    for version in [TLS.Version.v10, .v11, .v12, .v13] {
      let exit = try code(
        .server, TLS(.resolver, newest: version), [flag, "--ciphers", "ALL:@SECLEVEL=0"])
      #expect(exit == (version.rawValue >= oldest.rawValue ? 0 : 35), "\(version)")
    }
  }

  @Test func proxyMayHaveTLS10OnlyUnderItsFlag() throws {
    let flags = ["--proxy-ciphers", "ALL:@SECLEVEL=0", "--proxy-tlsv1"]
    #expect(try code(.proxy, TLS(.resolver, newest: .v10), flags) == 0)
  }

  @Test func curvesAndSignatureAlgorithmsAreOffered() throws {
    let tls = TLS(.resolver, newest: .v12)
    #expect(try code(.server, tls, ["--curves", "P-256"]) == 0)
    #expect(try code(.server, tls, ["--curves", "P-384"]) == 35)
    #expect(try code(.server, tls, ["--sigalgs", "ECDSA+SHA256"]) == 0)
    #expect(try code(.server, tls, ["--sigalgs", "RSA+SHA256"]) == 35)
    #expect(try code(.server, tls, ["--sigalgs", "nonsense"]) == 59)
    let url = try WebServer(tls: .valid).url()
    #expect(try client.run(labCA, url, "--next", labCA, "--sigalgs", "RSA+SHA256", url).code == 35)
  }

  @Test func staplingIsRequiredOfTheServerOrTheResolver() throws {
    #expect(try code(.server, TLS(.resolver), ["--cert-status"]) == 91)
    let doh = ["--doh-url", try MockResolver().server.url("/dns-query", host: "127.0.0.1")]
    #expect(try client.fetch(doh, WebServer().url()).code == 0)
    #expect(try client.fetch(doh, "--refresh", "--doh-cert-status", WebServer().url()).code == 6)
  }

  @Test func alpnAndSessionsCanBeTurnedOff() throws {
    #expect(try hello(.server, []).range(of: Data("http/1.1")) != nil)
    #expect(try hello(.server, ["--no-alpn"]).range(of: Data("http/1.1")) == nil)
    for (flags, isResumed) in [([], true), (["--no-sessionid"], false)] {
      let server = try WebServer(tls: TLS(.valid, newest: .v12)) { _ in
        .text("ok", headers: ["Connection: close"])
      }
      #expect(try client.fetch(flags, server.url(), server.url()).out == "okok")
      #expect(server.connections.last?.isResumed == isResumed)
    }
  }

  /// The defence is an empty record before each one with data, under TLS 1.0 with a block cipher.
  @Test(arguments: Peer.allCases) func beastDefenceCanBeSkipped(peer: Peer) throws {
    func records(_ flags: [String]) throws -> Int {
      let tls = TLS(.resolver, newest: .v10, ciphers: "ECDHE-ECDSA-AES128-SHA")
      let target =
        try peer == .proxy
        ? ["-x", Proxy(tls: tls).url, WebServer().url()] : [WebServer(tls: tls).url()]
      let weak = [
        peer.flag("insecure"), peer.flag("tlsv1"), peer.flag("ciphers"), "ALL:@SECLEVEL=0",
      ]
      let outcome = try client.plain.running(
        in: #"exec strace -xx -s 999 -e trace=write,sendto "$@""#
      )
      .run("-s", weak, flags, target)
      #expect(outcome.out == "ok")
      return outcome.err.ranges(of: #"\x17\x03\x01\x00"#).count
    }
    #expect(try records([peer.flag("ssl-allow-beast")]) < records([]))
  }
}
