import Foundation
import Lab
import Testing

/// What a resolver says beside its answer.
@Suite(.sideBySide) struct ResolverRemarkTests {
  static let regions = [
    "--client-subnet", "eu=198.51.100.0/24", "--client-subnet", "us=203.0.113.0/24",
  ]

  @Test(arguments: [true, false], [DoHService.doh, JSONService.json(.google)] as [any Service])
  func answerIsForARegionOnlyIfTheResolverUsedItsSubnet(isUsed: Bool, service: any Service) throws {
    let resolver = try MockResolver(service)
    if !isUsed { resolver.zone.ignoreSubnets() }
    let client = try Client(resolver)
    let lookup = [
      "--lookup", "--client-subnet", "eu=198.51.100.0/24", "--report", "json", "a.lab.example",
    ]
    let first = try client.fetch(lookup)
    #expect(try first.report()["addresses"][0]["regions"] == (isUsed ? ["eu"] : []), "\(first)")
    #expect(first.mentions("ignores --client-subnet") != isUsed)
    #expect(
      try client.fetch(lookup).report()["answers"][0]["source"] == (isUsed ? "cache" : "httpdns"))
    let probe = try client.fetch("--probe", "--baseline", "none", Self.regions, WebServer().url())
    #expect(probe.code == (isUsed ? 0 : 6), "\(probe)")
  }

  @Test(arguments: [429, 503])
  func resolverThatAsksForAPauseGetsIt(status: Int) throws {
    let busy = try MockResolver(
      name: "busy", fault: Reply(status: status, headers: ["Retry-After: 60"]))
    let client = try Client(busy)
    let first = try client.fetch("--lookup", "--no-fallback", "name-[1-30].lab.example")
    let sent = busy.requests.count
    #expect(first.code == 6 && first.mentions("HTTP \(status)"), "\(first)")
    #expect(sent <= 12)
    #expect(try client.fetch("--no-fallback", "http://a.lab.example/").mentions("HTTP \(status)"))
    #expect(busy.requests.count == sent)
  }

  @Test(.timeNamespace) func pauseEnds() throws {
    let busy = try MockResolver(fault: Reply(status: 429, headers: ["Retry-After: 86400"]))
    let client = try Client(busy)
    #expect(try client.run("--lookup", "--no-fallback", "a.lab.example").code == 6)
    busy.fault = nil
    #expect(try client.later(by: 301).run("--lookup", "--no-fallback", "a.lab.example").code == 0)
  }
}
