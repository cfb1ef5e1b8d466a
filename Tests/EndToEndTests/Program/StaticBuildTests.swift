import Foundation
import Lab
import Testing

/// The static build, in a tree that has no `/proc`, `/dev`, `/tmp` or libraries.
@Suite(
  .sideBySide, .enabled(if: LoadedLibcurl.isStatic && Lab.isIsolated, "run by make test-static"))
struct StaticBuildTests {
  private static let debianBundle = "etc/ssl/certs/ca-certificates.crt"

  private let resolver: MockResolver
  /// Its home is the root of the tree.
  private var client: Client
  private var root: Scratch { client.home }

  init() throws {
    resolver = try MockResolver()
    // The resolver is verified with the tree's CAs too.
    let spec = resolver.spec.replacing(/,cacert=[^,]*/, with: "")
    client = try Client(resolvers: [spec]).plain
    let directory = URL(fileURLWithPath: client.program[0]).deletingLastPathComponent().path
    try Command("mkdir", root["bin"]).check()
    try Command("cp", "\(directory)/ipcurl", "\(directory)/ipcurl-warm", root["bin"]).check()
    client.program = ["chroot", root.path, "ipcurl"]
    client.environment = ["PATH": "/bin:\(Command.searchPath)", "IPCURL_RESOLVER": spec]
  }

  private func installCAs(at path: String = debianBundle) throws {
    let system = try SystemStore.machineBundle
    try root.write(path, system + Certificate.authority.pem)
  }

  @Test(arguments: [
    debianBundle, "etc/pki/tls/certs/ca-bundle.crt",
    "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "etc/ssl/ca-bundle.pem", "etc/ssl/cert.pem",
    "etc/ipcurl/ssl/cert.pem",
  ])
  func findsTheBundle(path: String) throws {
    try installCAs(at: path)
    let outcome = try client.expect(0, from: .valid, "-w", " %{dns_resolver}")
    #expect(outcome.out == "ok mock")
    try client.expect(60, from: TLS(.viaOtherAuthority))
  }

  @Test func findsAHashedDirectoryWithoutABundle() throws {
    try root.write("etc/ssl/certs/" + Certificate.authority.hashedName, Certificate.authority.pem)
    try root.write("etc/ipcurl/ssl/certs/README", "")
    try client.expect(0, from: .valid)
  }

  @Test func withoutCAsForAProxyItNamesTheFlag() throws {
    try installCAs(at: "bundle.pem")
    let proxy = try Proxy(tls: TLS(.resolver)).url
    let outcome = try client.expect(60, from: .valid, "--cacert", "bundle.pem", "-x", proxy)
    #expect(outcome.mentions("--proxy-cacert"), "\(outcome)")
  }

  @Test func verifiesAnHTTPSProxyWithTheBundle() throws {
    try installCAs(at: "etc/ssl/cert.pem")
    try client.expect(0, from: .valid, "-x", Proxy(tls: TLS(.resolver)).url)
  }

  @Test(arguments: [[], ["--ip", "127.0.0.1"]], [false, true])
  func withoutCAsItSaysWhatToDo(flags: [String], hasEmptyDirectory: Bool) throws {
    if hasEmptyDirectory { try root.write("etc/ssl/certs/README", "") }
    let outcome = try client.expect(77, from: .valid, flags)
    #expect(outcome.errorLines.count == 1, "\(outcome)")
    #expect(outcome.mentions("ca-certificates"))
    #expect(outcome.mentions("SSL_CERT_FILE"))
  }

  @Test mutating func takesTheBundleThatItsAdviceNames() throws {
    try installCAs(at: "bundle.pem")
    client.environment["SSL_CERT_FILE"] = "/bundle.pem"
    try client.expect(0, from: .valid)
  }

  @Test mutating func warmProgramRunsTheOneBesideIt() throws {
    try installCAs()
    client.program[2] = "ipcurl-warm"
    try client.expect(0, from: .valid)
  }

  @Test(arguments: [
    "hosts: mdns4_minimal [NOTFOUND=return] resolve myhostname\npasswd: compat sss systemd\n",
    "hosts: [[[\n", "",
  ])
  mutating func loadsNoModuleOfTheHost(nsswitch: String) throws {
    let server = try WebServer()
    try root.write("etc/nsswitch.conf", nsswitch)
    try root.write("etc/hosts", "127.0.0.1 \(server.host)\n")
    let log = try Scratch()["calls"]
    client.program = ["strace", "-f", "-e", "trace=%file", "-o", log] + client.program
    let outcome = try client.run("-sS", "--resolver", "system", server.url())
    #expect(outcome.out == "ok", "\(outcome)")
    let calls = try String(contentsOfFile: log, encoding: .utf8)
    let own = try #require(calls.firstRange(of: #"execve("/bin/ipcurl""#)).upperBound
    #expect(calls[own...].contains("/etc/passwd"))
    #expect(!calls[own...].contains(".so"))
  }

  @Test func readsUTF16AndInternationalNames() throws {
    try installCAs()
    let server = try WebServer(tls: .valid)
    let config = "url = \(server.url(host: "bücher.lab.example"))\r\nheader = \"X-Word: 好😀\"\r\n"
    try root.write("config", try #require(config.data(using: .utf16)))
    let outcome = try client.run("-sS", "-K", "config")
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(resolver.zone.wasAsked(about: "xn--bcher-kva.lab.example"))
    #expect(server.requests.first?["X-Word"] == "好😀")
  }

  @Test func knowsThePublicSuffixes() throws {
    let server = try WebServer { _ in
      .text("", headers: ["Set-Cookie: wide=1; Domain=co.uk", "Set-Cookie: own=1; Domain=a.co.uk"])
    }
    let outcome = try client.run(
      "-sS", "--ip", "127.0.0.1", "-c", "-", server.url(host: "w.a.co.uk"))
    #expect(outcome.out.contains("own"), "\(outcome)")
    #expect(!outcome.out.contains("wide"))
  }

  @Test func holdsALargeBodyBackForItsDigest() throws {
    let body = Data(repeating: 7, count: 3 << 20)
    let server = try WebServer { _ in Reply(body: body) }
    let digest = try Command("sha256sum", Scratch().write("body", body)).check().out.prefix(64)
    let outcome = try client.run(
      "-sS", "--ip", "127.0.0.1", "--expect-sha256", String(digest), server.url())
    #expect(outcome.code == 0, "\(outcome)")
    #expect(outcome.output == body)
  }

  @Test func probeSendsStandardInputToEachAddress() throws {
    try installCAs()
    let first = try WebServer()
    let second = try WebServer(address: "127.0.0.2", port: first.port)
    resolver.zone[first.host] = ["127.0.0.1", "127.0.0.2"]
    let outcome = try client.run(
      "--probe", "--baseline", "none", "--repeat-unsafe", "-T", "-", first.url("/file"),
      input: .pipe(Data("body")))
    #expect(first.requests.map(\.body) == [Data("body")], "\(outcome)")
    #expect(second.requests.map(\.body) == [Data("body")])
  }

  @Test func keepsOtherAltSvcEntries() throws {
    try installCAs()
    let other = #"h2 other.example 443 h2 alt.example 443 "20991231 00:00:00" 0 0"#
    try root.write("alt-svc", other + "\n")
    let server = try WebServer(tls: .valid) { _ in .text("ok", headers: [#"Alt-Svc: h2=":1""#]) }
    let outcome = try client.run("-sS", "--alt-svc", "alt-svc", server.url())
    let saved = try root.read("alt-svc").text
    #expect(saved.contains("alt.example"), "\(outcome)")
    #expect(saved.contains(server.host))
  }

  @Test(arguments: [
    ["--negotiate"], ["--proxy-negotiate"], ["--socks5-gssapi"], ["--delegation", "always"],
  ])
  func flagThatItLacksIsRefusedByName(flag: [String]) throws {
    try installCAs()
    #expect(try client.expect(2, from: .valid, flag).mentions("option \(flag[0]):"))
  }

  @Test func closedOutputIsAnError() throws {
    let server = try WebServer()
    let outcome = try client.running(in: #"exec "$@" >&-"#).run(
      "-sS", "--ip", "127.0.0.1", server.url())
    #expect(outcome.code == 23, "\(outcome)")
  }

  @Test(arguments: [
    "libcurl", "OpenSSL", "zlib", "brotli", "zstd", "libidn2", "libpsl", "nghttp2", "ngtcp2",
    "nghttp3", "Swift", "glibc", "libstdc++", "libunistring", "PCRE2", "YAJL", "http-parser",
  ])
  func versionNames(library: String) throws {
    let words = try Client().run("-V").out.split(whereSeparator: \.isWhitespace)
    let word = try #require(words.first { $0.hasPrefix(library + "/") })
    #expect(word.dropFirst(library.count + 1).first?.isNumber == true)
  }
}
