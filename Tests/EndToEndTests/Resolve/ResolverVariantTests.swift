import Foundation
import Lab
import Testing

/// Servers that have to be asked in another way, or at another address.
@Suite(.sideBySide) struct ResolverVariantTests {
  let server: WebServer

  init() throws { server = try WebServer(tls: .valid) }

  @Test(arguments: [true, false]) func udpGoesOnToItsSecondAddress(isFirstSilent: Bool) throws {
    let good = try DNSServer()
    let silent = Zone()
    silent.delay(by: 30)
    if isFirstSilent { _ = try DNSServer(silent, address: "127.0.0.2", port: good.port) }
    let spec = "udp://dns.lab.example:\(good.port),address=127.0.0.2,address=127.0.0.1"
    let client = try Client(resolvers: [spec])
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
    let next = Lab.uniqueName()
    #expect(try client.source("--no-fallback", server.url(host: next)) == "httpdns")
    #expect(!silent.wasAsked(about: next))
  }

  @Test func serverThatDropsEDNSIsAskedWithout() throws {
    let client = try Client(resolvers: ["udp://\(DNSServer(dropsEDNS: true).endpoint)"])
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
  }

  @Test(.timeNamespace) func plainHTTPSoonWaitsAgainForAResolverThatWasDown() throws {
    let resolver = try MockResolver(fault: .stall)
    let client = try Client(resolver)
    let plain = try WebServer()
    _ = try client.fetch("--resolver-timeout", "1.2", plain.url())
    resolver.fault = nil
    resolver.zone.delay(by: 0.5)
    #expect(try client.later(by: 11).source(plain.url()) == "httpdns")
  }

  @Test(arguments: [400, 405, 501]) func serverThatRefusesGETIsAskedByPOST(status: Int) throws {
    let resolver = try MockResolver(DoHService(refusalOfGET: status))
    let url = resolver.server.url("/dns-query", host: "127.0.0.1")
    let outcome = try Client().fetch("--doh-url", url, server.url(host: "post-[1-3].lab.example"))
    #expect(outcome.out == "okokok", "\(outcome)")
    #expect(resolver.requests.count { $0.method == "GET" } == 2)
  }

  @Test func methodFieldAllowsThatMethodOnly() throws {
    let resolver = try MockResolver(DoHService(refusalOfGET: 405))
    func code(_ method: String) throws -> Int {
      try Client(resolvers: [resolver.spec + ",method=\(method)"])
        .fetch("--no-fallback", server.url()).code
    }
    #expect(try code("post") == 0)
    #expect(resolver.requests.allSatisfy { $0["Content-Type"] == "application/dns-message" })
    #expect(try code("get") == 6)
  }

  @Test func redirectToHTTPSIsFollowedWithoutTheLogin() throws {
    let target = try MockResolver()
    let moved = try MockResolver(
      fault: .redirect(308, to: target.server.url("/dns-query", host: "127.0.0.1")))
    let client = try Client(resolvers: [moved.spec.replacing("https://", with: "https://u:p@")])
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
    #expect(moved.requests.allSatisfy { $0["Authorization"] != nil })
    #expect(target.requests.allSatisfy { $0["Authorization"] == nil })
  }

  @Test func redirectToPlainHTTPOrInACircleFails() throws {
    let plain = try WebServer()
    for location in [plain.url("/dns-query", host: "127.0.0.1"), "/dns-query"] {
      let moved = try MockResolver(fault: .redirect(to: location))
      let outcome = try Client(moved).fetch("--no-fallback", server.url())
      #expect(outcome.code == 6 && outcome.mentions("HTTP 302"), "\(outcome)")
    }
    #expect(plain.connections.isEmpty)
  }

  /// An EMAS bootstrap server. Each reply that is given takes the place of that call's answer.
  private func emas(at address: String, scheduling: Reply?, lookup: Reply? = nil) throws -> Client {
    let tls = TLS(try Certificate(EMASService.certificateName))
    let listed = try MockResolver(.emas(signed: false), tls: tls)
    let service = EMASService.emas(signed: false, schedule: [("127.0.0.1", listed.server.port)])
    _ = try WebServer(tls: tls, address: address, port: 443) { request in
      (request.path.hasSuffix("/ss") ? scheduling : lookup)
        ?? service.respond(to: request, from: Zone(), now: 0)
    }
    let trust = "address=\(address),cacert=\(Certificate.authority.file)"
    return try Client(resolvers: ["emas,account=\(EMASService.account),\(trust)"])
  }

  @Test(.isolated, arguments: [(82, Reply.stall), (83, Reply(status: 403))])
  func emasNeedsNoAnswerToItsSchedulingCall(octet: Int, fault: Reply) throws {
    let client = try emas(at: "127.0.0.\(octet)", scheduling: fault)
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
  }

  @Test(.isolated, arguments: [(84, Reply.stall), (85, Reply(status: 500))])
  func emasAsksTheListedServersIfItsBootstrapGivesNoAnswer(octet: Int, fault: Reply) throws {
    let client = try emas(at: "127.0.0.\(octet)", scheduling: nil, lookup: fault)
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
  }

  @Test func emasSaysWhyItHasNoAddress() throws {
    let resolver = try MockResolver(.emas(), zone: Zone([:]))
    let outcome = try Client(resolver).fetch("--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions("DomainNotExist"), "\(outcome)")
  }

  @Test func tencentTakesSeveralAddresses() throws {
    let resolver = try MockResolver(.tencent(.aes))
    let spec = resolver.spec.replacing("127.0.0.1", with: "tencent.lab.example")
    let client = try Client(resolvers: [spec + ",address=127.0.0.2,address=127.0.0.1"])
    #expect(try client.source("--no-fallback", server.url()) == "httpdns")
  }
}
