import Foundation
import Lab
import Testing

/// Several resolvers, some of which fail.
@Suite(.sideBySide) struct ChainTests {
  enum Fault: CaseIterable {
    case refused, silent, badCertificate, rateLimited, wrongCredentials, serverError, unreadable
    case serverFailure

    func resolver() throws -> MockResolver {
      let resolver = try MockResolver(
        name: "faulty", tls: self == .badCertificate ? TLS(.wrongName) : nil)
      switch self {
      case .refused: resolver.server.stop()
      case .silent: resolver.fault = .stall
      case .badCertificate: break
      case .rateLimited: resolver.fault = Reply(status: 429)
      case .wrongCredentials: resolver.fault = Reply(status: 401)
      case .serverError: resolver.fault = Reply(status: 503)
      case .unreadable: resolver.fault = .text("<html>Sign in to this network</html>")
      case .serverFailure: resolver.zone.fail()
      }
      return resolver
    }

    /// A message about this fault holds one of these.
    var words: [String] {
      switch self {
      case .refused: ["refused"]
      case .silent: ["timed out", "timeout"]
      case .badCertificate: ["certificate"]
      case .rateLimited: ["429"]
      case .wrongCredentials: ["credentials", "401"]
      case .serverError: ["503"]
      case .unreadable: ["unreadable", "malformed", "cannot read", "not a DNS"]
      case .serverFailure: ["SERVFAIL", "server failure"]
      }
    }
  }

  let good: MockResolver
  let server: WebServer

  init() throws {
    good = try MockResolver(name: "good")
    server = try WebServer()
  }

  private func winner(_ client: Client, _ options: String...) throws -> String {
    let outcome = try client.fetch(
      "-o", "page", "-w", "%{dns_resolver}", options, server.url(host: Lab.uniqueName()))
    return outcome.code == 0 ? outcome.out : outcome.description
  }

  @Test func firstResolverIsPreferred() throws {
    #expect(try winner(Client(MockResolver(.tencent(), name: "first"), good)) == "first")
    #expect(good.requests.isEmpty)
  }

  @Test(arguments: Fault.allCases) func nextResolverTakesOver(fault: Fault) throws {
    // The limit for the chain is beyond the runner's: a silent resolver must not be waited out.
    #expect(try winner(Client(fault.resolver(), good), "--resolver-timeout", "60") == "good")
  }

  @Test(arguments: Fault.allCases) func messageNamesTheResolverAndTheCause(fault: Fault) throws {
    let outcome = try Client(fault.resolver()).fetch(
      "--no-fallback", "--resolver-timeout", fault == .silent ? "0.4" : "10", server.url())
    #expect(
      outcome.code == 6 && outcome.mentions("faulty") && outcome.mentions(fault.words), "\(outcome)"
    )
  }

  @Test func failureListsEveryResolver() throws {
    good.fault = Reply(status: 429)
    let outcome = try Client(Fault.refused.resolver(), good).fetch("--no-fallback", server.url())
    for word in ["faulty", "refused", "good", "429"] {
      #expect(outcome.mentions(word), "\(outcome)")
    }
  }

  @Test(arguments: [Fault.silent, .rateLimited, .serverError, .unreadable])
  func nextRunStartsWithTheResolverThatWorked(fault: Fault) throws {
    let (faulty, good) = (try fault.resolver(), try MockResolver(.tencent(), name: "good"))
    let client = try Client(faulty, good)
    #expect(try winner(client) == "good")
    // Healed, it would win if it were still asked first.
    faulty.fault = nil
    #expect(try winner(client) == "good")
  }

  @Test func resolverThatFailedIsStillTriedWhenNoOtherWorks() throws {
    let faulty = try Fault.serverError.resolver()
    let client = try Client(faulty, good)
    #expect(try winner(client) == "good")
    (faulty.fault, good.fault) = (nil, Reply(status: 503))
    #expect(try winner(client, "--no-fallback") == "faulty")
  }

  @Test func slowResolverStillWinsOverASilentOne() throws {
    good.zone.delay(by: 0.5)
    #expect(try winner(Client(good, Fault.silent.resolver())) == "good")
  }

  @Test func nxdomainIsAnAnswer() throws {
    let first = try MockResolver(.alidns, zone: Zone([:]), name: "first")
    let outcome = try Client(first, good).fetch("--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions("first"), "\(outcome)")
    #expect(outcome.mentions("NXDOMAIN", "does not exist", "no such"), "\(outcome)")
    #expect(good.requests.isEmpty)
  }

  @Test(arguments: [.emas(api: 1), .tencent()] as [any Service])
  func emptyAnswerWithoutAReasonGoesToTheNext(service: any Service) throws {
    #expect(try winner(Client(MockResolver(service, zone: Zone([:])), good)) == "good")
  }

  @Test(arguments: ["udp", "tcp", "tls"])
  func deadDNSServerIsSkipped(scheme: String) throws {
    let spec = "\(scheme)://127.0.0.1:\(try Lab.freePort())"
    #expect(try winner(Client(resolvers: [spec, good.spec])) == "good")
  }

  @Test(.ipv6, arguments: [Zone.RecordType.a, .aaaa], [.doh, .json()] as [any Service])
  func lateFamilyDoesNotHoldUpTheOther(late: Zone.RecordType, service: any Service) throws {
    _ = try WebServer(address: "::1", port: server.port)
    let resolver = try MockResolver(service, zone: Zone(["*": ["127.0.0.1", "::1"]]))
    resolver.zone.delay([late], by: 120)
    let outcome = try Client(resolver).fetch(
      "--resolver-timeout", 60, "-w", " %{remote_ip}", server.url())
    #expect(outcome.out == (late == .a ? "ok ::1" : "ok 127.0.0.1"), "\(outcome)")
  }

  @Test func emptyFamilyWaitsForTheOther() throws {
    good.zone.delay([.a], by: 0.3)
    #expect(try winner(Client(good), "--no-fallback") == "good")
  }

  @Test func failingFamilyDoesNotSpoilTheOther() throws {
    good.zone.fail([.aaaa])
    #expect(try winner(Client(good), "--no-fallback") == "good")
  }

  @Test func requestsTrustDoesNotReachTheResolver() throws {
    let client = try Client(resolvers: [good.server.url("/dns-query", host: "127.0.0.1")])
    #expect(try client.fetch("-k", "--no-fallback", server.url()).code == 6)
    #expect(good.server.received.isEmpty)
  }

  @Test func caVariableDoesReachTheResolver() throws {
    var client = try Client(resolvers: [good.server.url("/dns-query", host: "127.0.0.1")])
    client.environment["CURL_CA_BUNDLE"] = Certificate.authority.file
    #expect(try client.run("-s", "--no-fallback", server.url()).out == "ok")
  }

  @Test func resolverHoldsAcrossNext() throws {
    let other = Lab.uniqueName()
    let outcome = try Client().fetch(
      "--resolver", good.spec, server.url(), "--next", server.url(host: other))
    #expect(outcome.out == "okok")
    #expect(good.zone.lookups == [server.host, other])
  }
}
