import Foundation
import Lab
import Testing

/// The last resort, system DNS, which here knows the server's true address.
@Suite(.sideBySide, .isolated) struct FallbackTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client
  let system: Zone

  init() throws {
    resolver = try MockResolver(zone: Zone([:]))
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
    system = try Lab.systemDNS()
    system[server.host] = ["127.0.0.1"]
  }

  @Test(arguments: [nil, Reply(status: 500), .text("<html>")])
  func fallbackIsAnnouncedOnce(fault: Reply?) throws {
    resolver.fault = fault
    let outcome = try client.fetch("-w", " %{dns_source}", server.url())
    #expect(outcome.out == "ok fallback", "\(outcome)")
    #expect(outcome.warnings.count == 1 && outcome.mentions(server.host), "\(outcome)")
  }

  @Test func plainHTTPFallsBackWhenHTTPDNSHasNoAddress() throws {
    #expect(try client.source(WebServer().url(host: server.host)) == "fallback")
  }

  @Test func onlySilentHidesTheWarning() throws {
    let request = ["--cacert", Certificate.authority.file, server.url()]
    let silent = try client.run("-s", request)
    #expect(silent.out == "ok" && silent.err == "", "\(silent)")
    #expect(try client.run("--no-progress-meter", request).warnings.count == 1)
  }

  @Test func noFallbackFailsWithoutAskingTheSystem() throws {
    let outcome = try client.fetch("--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions(server.host), "\(outcome)")
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func dohURLImpliesNoFallback() throws {
    let url = resolver.server.url("/dns-query", host: "127.0.0.1")
    #expect(try client.fetch("--doh-url", url, server.url()).code == 6)
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func nameThatNobodyKnowsFails() throws {
    system[server.host] = []
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 6 && outcome.mentions(server.host), "\(outcome)")
  }

  @Test(arguments: [FaultyAddress.Fault.refusing, .silent])
  func unreachableAddressesFallBack(fault: FaultyAddress.Fault) throws {
    resolver.zone["*"] = [try FaultyAddress(fault, port: server.port).address]
    // The default connect timeout is far beyond the runner's limit.
    #expect(try client.source(server.url()) == "fallback")
  }

  @Test func unreachableAddressesFailUnderNoFallback() throws {
    resolver.zone["*"] = ["127.0.0.2"]
    #expect(try client.fetch("--no-fallback", server.url()).code == 7)
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func unreachableAddressesNeverFallBackUnverified() throws {
    resolver.zone["*"] = ["127.0.0.2"]
    let plain = try WebServer()
    #expect(try client.fetch(plain.url(host: server.host)).code == 7)
    #expect(try client.fetch("-k", server.url()).code == 7)
    #expect(plain.connections.isEmpty && server.connections.isEmpty)
  }

  @Test func certificateFailureNeverFallsBack() throws {
    resolver.zone["*"] = [try FaultyAddress(.wrongCertificate, port: server.port).address]
    #expect(try client.fetch(server.url()).code == 60)
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func pinnedAddressNeverFallsBack() throws {
    #expect(try client.fetch("--ip", "127.0.0.2", server.url()).code == 7)
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func fallbackStillVerifiesTheCertificate() throws {
    let impostor = try FaultyAddress(.wrongCertificate, port: server.port)
    system[server.host] = [impostor.address]
    #expect(try client.fetch(server.url()).code == 60)
    #expect(impostor.server?.received == Data())
  }

  @Test func systemsAnswerIsNotCached() throws {
    resolver.fault = Reply(status: 500)
    #expect(try client.source(server.url()) == "fallback")
    #expect(try client.source(server.url()) == "fallback")
  }

  @Test func onlyTheFirstRunWaitsForBlockedResolvers() throws {
    resolver.fault = .stall
    #expect(try client.source("--resolver-timeout", "1.2", server.url()) == "fallback")
    // A run that waited for the resolver again would hit the time limit.
    #expect(try client.source("--resolver-timeout", 20, "-m", 10, server.url()) == "fallback")
  }
}
