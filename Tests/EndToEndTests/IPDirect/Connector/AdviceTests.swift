import Lab
import Testing

/// Errors and warnings say why, and suggest a command that reaches the same server.
@Suite(.sideBySide) struct AdviceTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  @Test(.isolated) func errorSaysWhySystemDNSWasUsed() throws {
    let filtered = try client.fetch("--httpdns-skip", "*", server.url())
    #expect(filtered.code == 7 && filtered.mentions("because a filter excludes it"), "\(filtered)")
    resolver.fault = Reply(status: 500)
    let fallen = try client.fetch(server.url()).errorLines.last ?? ""
    #expect(
      fallen.contains("because HTTPDNS gave no address that works (mock: HTTP 500)"), "\(fallen)")
  }

  @Test(arguments: [Proxy.Kind.http, .socks5h]) func proxyThatRefusesAddressesGetsItsCure(
    kind: Proxy.Kind
  )
    throws
  {
    let proxy = try Proxy(kind, takesAddresses: false)
    let plain = try DNSServer()
    let flags = ["--proxy", proxy.url, "--resolver", "udp://\(plain.endpoint)"]
    let outcome = try client.fetch(flags, "--tunnel-ip", server.url())
    #expect(outcome.code != 0 && outcome.mentions("Without --tunnel-ip"), "\(outcome)")
    #expect(outcome.warnings == [] && proxy.targets == ["127.0.0.1:\(server.port)"], "\(outcome)")
    #expect(try client.fetch(flags, server.url()).out == "ok")
  }

  @Test func resolveThatReplacesAnotherIsWarnedOf() throws {
    func pin(_ address: String) -> [String] {
      ["--resolve", "\(server.host):\(server.port):\(address)"]
    }
    let outcome = try client.fetch(pin("127.0.0.2"), pin("127.0.0.1"), server.url())
    #expect(outcome.out == "ok" && outcome.mentions("127.0.0.1 replaces 127.0.0.2"), "\(outcome)")
    let apart = try client.fetch(
      pin("127.0.0.2"), server.url(), "--next", pin("127.0.0.1"), server.url())
    #expect(apart.warnings == [], "\(apart)")
  }

  @Test func suggestedCommandKeepsResolverAndAddressButNoSecret() throws {
    let expired = try WebServer(tls: TLS(.expired))
    let emas = try MockResolver(.emas(cipher: .gcm))
    var user = client
    user.environment["KEY"] = EMASService.key
    let spec = emas.spec.replacing(EMASService.key, with: "env:KEY")
    let outcome = try user.fetch("--resolver", spec, "--ip", "127.0.0.1", expired.url())
    let advice = outcome.errorLines.last ?? ""
    #expect(
      advice.contains("ipcurl --probe --resolver") && advice.contains(" --ip 127.0.0.1 "),
      "\(advice)")
    #expect(advice.contains("secret=***,key=env:KEY"), "\(advice)")
    #expect(!outcome.mentions(EMASService.secret, EMASService.key))
  }

  @Test func reportNamesTheKindOfFailure() throws {
    func kind(_ arguments: any Arguments...) throws -> JSON {
      try client.fetch("--report", "json", arguments.flatMap(\.rawArguments)).report()["error_kind"]
    }
    #expect(try kind("--ip", "127.0.0.2", server.url()) == "connect")
    #expect(try kind("--proxy", "127.0.0.2:\(server.port)", server.url()) == "proxy")
    #expect(try kind(WebServer(tls: TLS(.expired)).url()) == "certificate")
    #expect(try kind("-f", WebServer { _ in Reply(status: 404) }.url()) == "http-status")
    #expect(try kind(WebServer { _ in .hangUp }.url()) == "transfer")
    #expect(try kind("-m", "0.3", WebServer { _ in .stall }.url()) == "timeout")
    resolver.zone["*"] = nil
    #expect(try kind("--no-fallback", server.url()) == "dns")
  }
}
