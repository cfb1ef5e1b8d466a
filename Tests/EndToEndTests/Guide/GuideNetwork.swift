import Foundation
import Lab

/// The network that the examples in the docs are typed on. Needs `Lab.isIsolated`.
///
/// The site is the lab's nginx, as in the demo. The docs show addresses and write no ports, so each
/// server listens on a standard port of a fixed address in 127.0.2.0/24, which no other test uses.
///
/// | Name | The resolver gives | System DNS gives |
/// | --- | --- | --- |
/// | `www.lab.example` | nginx | The hijacker |
/// | `cdn.lab.example` | nginx | nginx |
/// | `app.lab.example` | Two servers, of which one gets a release late | The hijacker |
/// | `shop.lab.example`, `shop.newcdn.example` | The old CDN's edge; the new one's two | The hijacker |
/// | `dl.lab.example` | Two servers of a file, of which the first breaks off | The hijacker |
/// | `wiki.corp.example.com` | nginx, which has no certificate for it | The wiki |
struct GuideNetwork: Sendable {
  private enum Address {
    static let site = "127.0.2.10"
    static let updatedApp = "127.0.2.21"
    static let lateApp = "127.0.2.22"
    static let wiki = "127.0.2.30"
    static let oldEdge = "127.0.2.40"
    static let newEdges = ["127.0.2.41", "127.0.2.42"]
    static let mirrors = ["127.0.2.61", "127.0.2.62"]
    static let resolver = "127.0.2.53"
    static let pollutedResolver = "127.0.2.54"
    static let hijacker = "127.0.2.66"
  }

  private static let app = "app.lab.example"
  private static let wiki = "wiki.corp.example.com"
  private static let instance = Result { try GuideNetwork() }

  private let systemFiles: SystemFiles
  private let lateAppRequests = Locked(0)

  static func shared() throws -> GuideNetwork { try instance.get() }

  private init() throws {
    systemFiles = try SystemFiles(
      Zone(["*": [Address.hijacker], Nginx.cdn: [Address.site], Self.wiki: [Address.wiki]]))
    // Slow enough that HTTPDNS wins a comparison on a busy machine too.
    systemFiles.zone.delay(by: 0.12)
    try startResolvers()
    try startHijacker()
    try startSite()
    try startApp()
    try startEdges()
    _ = try Edges(
      [Edge(fault: .cutting(after: 1 << 20)), Edge()], size: 4 << 20, tls: .valid,
      addresses: Address.mirrors, port: 443)
    _ = try WebServer(tls: TLS(Certificate(Self.wiki)), address: Address.wiki, port: 443) { _ in
      .text("hello from the wiki\n")
    }
  }

  /// The bash of a user who has not run ipcurl yet. This also puts the late server back on the old
  /// release, so only one shell may be in use at a time.
  func newShell() throws -> Client {
    lateAppRequests.value = 0
    let resolver = "https://dns.lab.example/dns-query,address=\(Address.resolver),name=doh"
    var shell = try Client(resolvers: [resolver], program: "/bin/bash")
    let programs = try Scratch()
    let binary = try Client().plain.program[0]
    for suffix in ["", "-warm"] {
      try FileManager.default.createSymbolicLink(
        atPath: programs["ipcurl" + suffix], withDestinationPath: binary + suffix)
    }
    shell.environment["XDG_RUNTIME_DIR"] = shell.home.path
    shell.environment["PATH"] = "\(programs.path):/usr/bin:/bin:/usr/sbin:/sbin"
    for name in ["CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT"] {
      shell.environment[name] = Certificate.authority.file
    }
    // A terminal shows no meter beside a body, but the test reads the output from a pipe.
    try shell.home.write(".curlrc", "no-progress-meter\n")
    try FileManager.default.createSymbolicLink(
      atPath: shell.home["docs"], withDestinationPath: GuideTests.root + "/docs")
    return systemFiles.applied(to: shell)
  }

  private func startResolvers() throws {
    let honest = Zone([
      Nginx.www: [Address.site], Nginx.cdn: [Address.site], Self.wiki: [Address.site],
      Self.app: [Address.updatedApp, Address.lateApp], "shop.lab.example": [Address.oldEdge],
      "shop.newcdn.example": Address.newEdges, "dl.lab.example": Address.mirrors,
    ])
    _ = try MockResolver(zone: honest, address: Address.resolver, port: 443)
    _ = try DNSServer(Zone(["*": [Address.hijacker]]), address: Address.pollutedResolver, port: 53)
  }

  private func startHijacker() throws {
    let tls = TLS(try Certificate("ads.hijacker.example", issuer: nil))
    _ = try WebServer(address: Address.hijacker, port: 80) { _ in .text(Hijacker.page) }
    _ = try WebServer(tls: tls, address: Address.hijacker, port: 443) { _ in .text(Hijacker.page) }
  }

  private func startSite() throws {
    let nginx = try Network.shared().nginx
    _ = try Relay(to: nginx.httpPort, roundTrip: 0, address: Address.site, port: 80)
    _ = try Relay(to: nginx.httpsPort, roundTrip: 0, address: Address.site, port: 443)
    try nginx.files.write("install.sh", "echo 'Installed app 1.4.2'\n")
    try nginx.files.write("changed/install.sh", "echo 'Installed something else'\n")
    // What the lab publishes has a serial number in its path, so a link gives it a fixed one.
    let published = [
      "app.git": try nginx.publishGitRepository(readme: "hello from the repository\n"),
      "wheels": try nginx.publishPythonIndex(),
    ]
    for (name, path) in published {
      let directory = String(path.split(separator: "/")[1])
      try FileManager.default.createSymbolicLink(
        atPath: nginx.files[name], withDestinationPath: directory)
    }
  }

  /// The new CDN's second edge has not been given the site's header.
  private func startEdges() throws {
    for address in [Address.oldEdge] + Address.newEdges {
      let headers =
        address == Address.newEdges[1] ? [] : ["Strict-Transport-Security: max-age=31536000"]
      _ = try WebServer(tls: .valid, address: address, port: 443) { _ in
        .text("hello from the shop\n", headers: headers)
      }
    }
  }

  private func startApp() throws {
    @Sendable func reply(version: String) -> Reply {
      .text("{\"version\":\"\(version)\"}\n", headers: ["Cache-Control: max-age=600"])
    }
    _ = try WebServer(tls: .valid, address: Address.updatedApp, port: 443) { _ in
      reply(version: "1.4.2")
    }
    // The guide's first probe and the first try of its second one see the old release.
    _ = try WebServer(tls: .valid, address: Address.lateApp, port: 443) { [lateAppRequests] _ in
      lateAppRequests.update { count in
        count += 1
        return reply(version: count <= 2 ? "1.4.1" : "1.4.2")
      }
    }
  }
}
