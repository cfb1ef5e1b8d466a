import Foundation
import Lab
import Testing

/// When system DNS must stay out of it. Here it lies, as it does for any name that a test leaves
/// alone.
@Suite(.sideBySide, .isolated) struct LastResortTests {
  let resolver: MockResolver
  let client: Client
  let system: Zone

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
    system = try Lab.systemDNS()
  }

  @Test(arguments: [["-m", "0.7"], ["--resolver-timeout", "0.05"]])
  func aShortLimitInOneRunDoesNotWriteTheResolverOff(limit: [String]) throws {
    let server = try WebServer()
    resolver.zone.delay(by: 1)
    _ = try client.fetch(limit, "--no-fallback", server.url())
    #expect(try client.source(server.url()) == "httpdns")
  }

  @Test func slowResolverGetsItsUsualTimeAfterAnOutage() throws {
    let server = try WebServer()
    let flags = ["--refresh", "--resolver-timeout", "2"]
    resolver.zone.delay(by: 0.7)
    #expect(try client.source(flags, server.url()) == "httpdns")
    resolver.fault = .stall
    _ = try client.fetch(flags, "--no-fallback", server.url())
    resolver.fault = nil
    #expect(try client.source(flags, server.url()) == "httpdns")
  }

  @Test func systemDoesNotOvertakeAResolverThatLagged() throws {
    let server = try WebServer()
    let flags = ["--resolver", resolver.spec, "--resolver", "system", "-v", "--refresh"]
    system[server.host] = ["127.0.0.1"]
    resolver.zone.delay(by: 1)
    _ = try client.fetch(flags, server.url())
    let asked = try client.fetch(flags, server.url()).err.split(separator: "\n").first {
      $0.hasPrefix("* Asking")
    }
    #expect(asked?.contains(resolver.name) == true)
  }

  @Test func failedHandshakeIsNoReasonToFallBack() throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch("--tls-max", "1.1", server.url())
    #expect(outcome.code == 35 && !system.wasAsked(about: server.host), "\(outcome)")
  }

  @Test(arguments: ["socks5://127.0.0.1:9", "http://127.0.0.1:9"])
  func deadProxyIsBlamedAndNotTheAddress(proxy: String) throws {
    let server = try WebServer(tls: .valid)
    let outcome = try client.fetch(
      "-x", proxy, "--tunnel-ip", "--noproxy", "dns.lab.example", server.url())
    #expect(outcome.code == 7 && outcome.mentions("The proxy 127.0.0.1:9"), "\(outcome)")
    #expect(!system.wasAsked(about: server.host))
  }

  @Test func resolverBehindADeadProxySaysSo() throws {
    let outcome = try client.fetch(
      "--lookup", "--no-fallback", "-x", "127.0.0.1:9", Lab.uniqueName())
    #expect(outcome.code == 6 && outcome.mentions("through the proxy"), "\(outcome)")
  }

  @Test func nextResolverIsAskedForTheFamilyThatFailed() throws {
    let server = try WebServer()
    let halfBroken = try MockResolver(zone: Zone(["*": ["127.0.0.9", "::1"]]))
    halfBroken.zone.fail([.a])
    let outcome = try Client(halfBroken, resolver).fetch("--no-fallback", server.url())
    #expect(outcome.code == 0 && resolver.zone.queries.map(\.type) == [.a], "\(outcome)")
  }

  @Test func wildcardPinDoesNotTakeTheResolver() throws {
    let server = try WebServer()
    #expect(
      try client.source("--resolve", "*:\(resolver.server.port):127.0.0.9", server.url())
        == "httpdns")
  }

  @Test func laterPinDoesNotTakeAnEarlierTransfersRedirect() throws {
    let server = try WebServer { $0.path == "/old" ? .redirect(to: "/new") : .text("") }
    let pin = "\(server.host):\(server.port):"
    _ = try client.fetch(
      "-Z", "-L", "--resolve", pin + "127.0.0.1", server.url("/old"), "--next", "--resolve",
      pin + "127.0.0.9", server.url())
    #expect(server.requests.map(\.path) == ["/old", "/new"])
  }

  @Test func hstsLearntDuringALookupKeepsThePins() throws {
    let server = try WebServer(tls: .valid) { _ in
      .text("", headers: ["Strict-Transport-Security: max-age=600"])
    }
    resolver.zone.delay(by: 1.5)
    let outcome = try client.fetch(
      "-Z", "--hsts", "h", "--ip", "127.0.0.1", server.url("/first"), "--next", "--hsts", "h",
      "--cacert",
      Certificate.authority.file, "--pinnedpubkey", "sha256//AAAA",
      "http://\(server.host):\(server.port)/second")
    #expect(outcome.code == 90 && server.requests.map(\.path) == ["/first"], "\(outcome)")
  }

  @Test func probeWithoutHTTPDNSDoesNotVouchForTheBaseline() throws {
    let server = try WebServer()
    resolver.fault = Reply(status: 500)
    let baseline = try MockResolver(zone: Zone(["*": ["127.0.0.1"]]))
    let invented = try client.fetch("--probe", "--baseline", baseline.spec, server.url())
    #expect(invented.code == 110 && invented.out.contains("hijack-suspected"), "\(invented)")
    let honest = try MockResolver(zone: Zone([server.host: ["127.0.0.1"]]))
    #expect(try client.fetch("--probe", "--baseline", honest.spec, server.url()).code == 6)
  }

  @Test func expectedStatusEndsTheRetries() throws {
    let server = try WebServer { _ in .text("", status: 503) }
    #expect(try client.fetch("--retry", "2", "--expect-status", "503", server.url()).code == 0)
    #expect(server.requests.count == 1)
  }

  @Test func checkWaitsForAClosedPort() throws {
    let outcome = try client.fetch(
      "--retry", "2", "--retry-delay", "0.01", "--expect-status", "200", "-w", "%{num_retries}",
      "http://127.0.0.1:9/")
    #expect(outcome.code == 7 && outcome.out == "2")
  }
}
