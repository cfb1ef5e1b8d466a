import Foundation
import Lab
import Testing

/// The effect of each way to log in, at a server and at a proxy.
@Suite(.sideBySide) struct LoginFlagTests {
  private static let host = "kerberos.lab.example"
  private static let kerberos = Result {
    try Kerberos(hosts: [host, "127.0.0.1", "other.lab.example"])
  }

  /// The scheme of each login that a peer gets, which offers those challenges until it gets one.
  private func logins(
    atProxy: Bool, offering challenges: [String], _ flags: [String], as client: Client
  ) throws -> [String] {
    let header = atProxy ? "Proxy-Authorization" : "Authorization"
    let lines = challenges.map { (atProxy ? "Proxy" : "WWW") + "-Authenticate: " + $0 }
    let peer = try WebServer {
      $0[header] == nil ? Reply(status: atProxy ? 407 : 401, headers: lines) : .text("ok")
    }
    let proxy = atProxy ? ["-x", "127.0.0.1:\(peer.port)"] : []
    _ = try client.fetch(proxy, flags, peer.url(host: Self.host))
    return peer.requests.compactMap { $0[header] }
  }

  @Test(
    arguments: [("basic", "Basic"), ("digest", "Digest"), ("ntlm", "NTLM"), ("anyauth", "Digest")],
    [true, false])
  func methodIsThatOfTheFlag(method: (flag: String, scheme: String), atProxy: Bool) throws {
    guard method.flag != "ntlm" || LoadedLibcurl.has("NTLM") else { return }
    let prefix = atProxy ? "--proxy-" : "--"
    let sent = try logins(
      atProxy: atProxy, offering: ["Basic realm=a", #"Digest realm="a", nonce="1""#, "NTLM"],
      [prefix + method.flag, prefix + "user", "ada:secret"], as: Client())
    #expect(sent.map { $0.prefix { $0 != " " } } == [method.scheme[...]])
  }

  @Test(.kerberos, arguments: [true, false], ["HTTP", "other"])
  func negotiateAsksForTheNamedService(atProxy: Bool, service: String) throws {
    let kerberos = try Self.kerberos.get()
    let client = try kerberos.client()
    let prefix = atProxy ? "--proxy-" : "--"
    let named = service == "HTTP" ? [] : [prefix + "service-name", service]
    let sent = try logins(
      atProxy: atProxy, offering: ["Negotiate"],
      [prefix + "negotiate", prefix + "user", ":"] + named, as: client)
    #expect(sent.first?.hasPrefix("Negotiate ") == true)
    #expect(
      try kerberos.services(askedBy: client) == ["\(service)/\(atProxy ? "127.0.0.1" : Self.host)"])
  }

  @Test(.kerberos) func delegationSendsTheUsersOwnTicketAlong() throws {
    let sizes = try ["none", "always"].map { level in
      try logins(
        atProxy: false, offering: ["Negotiate"], ["--negotiate", "-u", ":", "--delegation", level],
        as: Self.kerberos.get().client()
      ).first?.count ?? 0
    }
    #expect(sizes[0] > 0 && sizes[1] > sizes[0] + 300, "\(sizes)")
  }

  @Test(.kerberos, arguments: ["", "x:y@", "@"]) func redirectGetsNoTicketForAnotherOrigin(
    login: String
  )
    throws
  {
    let kerberos = try Self.kerberos.get()
    let client = try kerberos.client()
    let other = try WebServer { _ in Reply(status: 401, headers: ["WWW-Authenticate: Negotiate"]) }
    let first = try WebServer { _ in .redirect(to: other.url(host: login + "other.lab.example")) }
    _ = try client.fetch("-L", "--negotiate", "-u", ":", first.url(host: Self.host))
    #expect(
      try !other.requests.isEmpty && kerberos.services(askedBy: client) == ["HTTP/\(Self.host)"])
  }

  /// The bytes are the version, the number of methods, and the methods: 1 is GSS-API, 2 a password.
  @Test(
    .kerberos,
    arguments: [([], [0, 1, 2]), (["--socks5-basic"], [0, 2]), (["--socks5-gssapi"], [0, 1])]
      as [([String], [UInt8])])
  func socksProxyIsOfferedTheNamedMethods(flags: [String], methods: [UInt8]) throws {
    let proxy = try Eavesdropper()
    _ = try Client().fetch(
      "--socks5-hostname", "127.0.0.1:\(proxy.port)", "-U", "a:b", flags, "http://a.example/")
    #expect(proxy.openings.first.map { Array($0.dropFirst(2)) } == methods)
  }

  /// The libcurls of Debian 12 and 13 forget that they offered GSS-API, unless the proxy's reply has
  /// arrived by their first read.
  @Test(.kerberos, .enabled(if: LoadedLibcurl.isAtLeast(8, 23)), arguments: ["rcmd", "other"])
  func socksProxyIsAskedAsTheNamedService(service: String) throws {
    let kerberos = try Self.kerberos.get()
    let client = try kerberos.client()
    let proxy = try Eavesdropper(replying: Data([5, 1]))
    let named = service == "rcmd" ? [] : ["--socks5-gssapi-service", service]
    _ = try client.fetch("--socks5-hostname", "127.0.0.1:\(proxy.port)", named, "http://a.example/")
    #expect(try kerberos.services(askedBy: client) == ["\(service)/127.0.0.1"])
  }
}
