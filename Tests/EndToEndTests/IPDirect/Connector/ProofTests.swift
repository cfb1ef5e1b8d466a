import Foundation
import Lab
import Testing

/// An unverified request falls back to system DNS only with proof. Here the resolver is down, and
/// system DNS gives the hijacker's address for every name that a test has not set.
@Suite(.sideBySide, .isolated) struct ProofTests {
  let resolver: MockResolver
  let client: Client
  let system: Zone
  /// It has an address of its own, so that it can have port 443.
  let site: WebServer
  let hijacker: Hijacker

  init() throws {
    resolver = try MockResolver(zone: Zone([:]), fault: Reply(status: 500))
    client = try Client(resolver)
    system = try Lab.systemDNS()
    site = try WebServer(address: Lab.uniqueAddress())
    hijacker = try Hijacker(httpPort: site.port, httpsPort: Lab.freePort())
  }

  private var wasHijacked: Bool {
    !hijacker.http.connections.isEmpty || !hijacker.https.connections.isEmpty
  }

  /// A user for whom system DNS gives the site's address for every name, so that no address looks
  /// like an intranet's.
  private func behindWildcard() throws -> Client {
    try SystemFiles(Zone(["*": [site.address]])).applied(to: client)
  }

  /// Leaves an expired answer in the cache.
  private func learn(_ address: String) throws {
    resolver.fault = nil
    resolver.zone[site.host] = [address]
    resolver.zone.setTTL(1)
    try #require(try client.fetch("--lookup", site.host).code == 0)
    resolver.fault = Reply(status: 500)
    Thread.sleep(forTimeInterval: 1.1)
  }

  @Test(arguments: [Reply(status: 500), nil]) func hijackerGetsNoRequest(fault: Reply?) throws {
    resolver.fault = fault
    for request in [
      [site.url()], ["-k", hijacker.https.url()],
      ["--retry", "1", "--retry-delay", "0.01", site.url()],
    ] {
      let outcome = try client.fetch("-u", "me:pw", request)
      #expect(outcome.code == 6 && outcome.mentions("--fallback"), "\(outcome)")
      #expect(!outcome.mentions("falling back"))
    }
    #expect(!wasHijacked)
  }

  @Test func norDoesItAfterARedirect() throws {
    let first = try WebServer(tls: .valid) { [site] _ in .redirect(to: site.url()) }
    system[first.host] = ["127.0.0.1"]
    #expect(try client.fetch("-L", first.url()).code == 6)
    #expect(first.requests.count == 1 && !wasHijacked)
  }

  @Test func norFromAProgramBehindTheProxy() throws {
    let executed = try client.run("--exec", "curl", "-s", "-w", "%{http_code}", site.url())
    #expect(executed.out.hasSuffix("502") && executed.mentions("--fallback"), "\(executed)")
    let proxy = try ServedProxy(client)
    #expect(try proxy.curl("-f", site.url()).code == 22)
    #expect(!wasHijacked)
    // The program verifies what is at the end of a tunnel.
    #expect(try proxy.curl(hijacker.https.url()).code == 60)
  }

  @Test func warmCallDoesNotInheritAnothersBelief() throws {
    let warm = client.warm
    #expect(try warm.fetch("--fallback", site.url()).out == Hijacker.page)
    #expect(try warm.fetch(site.url()).code == 6)
    #expect(hijacker.http.requests.count == 1)
  }

  @Test(arguments: [["--fallback"], [], ["--resolver", "system"]])
  func userMayTakeSystemDNSsWord(flags: [String]) throws {
    if flags.isEmpty { try client.home.write(".config/ipcurl/config", "fallback\n") }
    #expect(try client.fetch(flags, site.url()).out == Hijacker.page)
  }

  @Test(arguments: [Reply(status: 500), nil]) func intranetNameWorks(fault: Reply?) throws {
    resolver.fault = fault
    system[site.host] = [site.address]
    #expect(try client.source(site.url()) == "fallback")
  }

  @Test func alsoWhereItsServerFailsForOtherNames() throws {
    let zone = Zone([site.host: [site.address]])
    zone.failUnknownNames()
    #expect(try SystemFiles(zone).applied(to: client).source(site.url()) == "fallback")
  }

  @Test(arguments: [[], ["-k"]]) func siteThatServesHTTPSWorks(flags: [String]) throws {
    let secure = try WebServer(tls: .valid, address: site.address, port: 443)
    let url = flags.isEmpty ? site.url("/[1-3]") : "https://\(site.host)/[1-3]"
    #expect(try behindWildcard().fetch(flags, url).out == "okokok")
    #expect(secure.connections.count { $0.received.isEmpty } == 1)
  }

  @Test(arguments: [Certificate.wrongName, .selfSigned, .expired])
  func badCertificateIsNoProof(certificate: Certificate) throws {
    let secure = try WebServer(tls: TLS(certificate), address: site.address, port: 443)
    #expect(try behindWildcard().fetch(site.url()).code == 6)
    #expect(try behindWildcard().fetch("-k", "https://\(site.host)/").code == 6)
    #expect(site.connections.isEmpty && secure.received.isEmpty)
  }

  @Test func resolversLastAnswerIsProof() throws {
    try learn(site.address)
    #expect(try behindWildcard().source(site.url()) == "fallback")
  }

  @Test(arguments: [
    [], ["--refresh"], ["--max-stale", "0"], ["--retry", "1", "--retry-delay", "0.01"],
  ])
  func privateAddressIsNoIntranetsIfTheyGaveAnother(flags: [String]) throws {
    try learn("127.0.0.2")
    system[site.host] = [site.address]
    #expect(try client.fetch(flags, site.url()).code == 6)
    #expect(site.connections.isEmpty)
  }
}
