import Lab
import Testing

/// Many lookups at one resolver share a few connections.
@Suite(.sideBySide) struct ResolverLoadTests {
  private let names = (1...200).map { "name-\($0).lab.example" }

  private func fetchManyHosts(through spec: String, count: Int) throws {
    let server = try WebServer(records: false)
    let outcome = try Client(resolvers: [spec]).fetch(
      "-Z", "--parallel-max", 300, "--no-fallback",
      server.url(host: "many-[1-\(count)].lab.example"))
    #expect(outcome.code == 0 && outcome.out.count == 2 * count, "\(outcome)")
  }

  @Test(.tags(.runsAlone)) func http1ResolverGetsAtMostEight() throws {
    let resolver = try MockResolver()
    try fetchManyHosts(through: resolver.spec, count: 900)
    #expect(resolver.server.connections.count <= 8)
  }

  @Test(.tags(.runsAlone)) func http2ResolverGetsAtMostEight() throws {
    let dnsdist = try Dnsdist(Zone())
    defer { dnsdist.stop() }
    let relay = try Relay(to: dnsdist.httpsPort, roundTrip: 0.01)
    let spec = dnsdist.spec().replacing(":\(dnsdist.httpsPort)/", with: ":\(relay.port)/")
    try fetchManyHosts(through: spec, count: 900)
    #expect(relay.connectionCount <= 8)
  }

  @Test func waitInTheQueueIsNoTimeout() throws {
    let resolver = try MockResolver()
    resolver.zone.delay(by: 0.2)
    let outcome = try Client(resolver).run(
      "--lookup", "--no-fallback", "--resolver-timeout", "1.5", Array(names.prefix(32)))
    #expect(outcome.code == 0, "\(outcome)")
  }

  @Test func slowNamesHoldUpNoOthers() throws {
    let resolver = try MockResolver()
    resolver.zone.stall(Array(names.prefix(9)))
    let outcome = try Client(resolver)
      .run("--lookup", "--no-fallback", "--report", "json", Array(names.prefix(30)))
    #expect(try outcome.documents().count { $0["answers"][0]["error"] == .null } == 21)
  }

  @Test(.isolated) func lateAnswersForOneFamilyLeadToNoOtherResolver() throws {
    let resolver = try MockResolver(.json())
    resolver.zone.delay([.aaaa], by: 60)
    let server = try WebServer()
    let outcome = try Client(resolvers: [resolver.spec, "system"])
      .fetch(server.url(host: "late-[1-12].lab.example"))
    #expect(outcome.out == String(repeating: "ok", count: 12), "\(outcome)")
  }

  @Test func streamThatWasIdleIsNotReused() throws {
    let relay = try Relay(to: DNSServer().port, roundTrip: 0)
    let server = try WebServer { _ in Reply.text("ok").delayed(by: 1.2) }
    let outcome = try Client(resolvers: ["tcp://127.0.0.1:\(relay.port)"])
      .fetch(server.url(host: "idle-[1-2].lab.example"))
    #expect(outcome.out == "okok" && relay.connectionCount == 2, "\(outcome)")
  }

  @Test(arguments: [Dnsdist.Transport.tcp, .tls])
  func streamsAreReusedAndPipelined(transport: Dnsdist.Transport) throws {
    let addresses = names.indices.map { "127.0.1.\($0 + 1)" }
    let dnsdist = try Dnsdist(
      Zone(Dictionary(uniqueKeysWithValues: zip(names, addresses.map { [$0] }))))
    defer { dnsdist.stop() }
    let port = transport == .tcp ? dnsdist.plainPort : dnsdist.tlsPort
    let relay = try Relay(to: port, roundTrip: 0.01)
    let spec = dnsdist.spec(transport).replacing(":\(port)", with: ":\(relay.port)")
    #expect(try lookUp(through: spec) == addresses)
    #expect(relay.connectionCount <= 4)
  }

  @Test(arguments: [1, 2, 7]) func serverMayCloseAStreamAtAnyTime(replies: Int) throws {
    let server = try DNSServer(repliesPerConnection: replies)
    #expect(try lookUp(through: "tcp://\(server.endpoint)") == names.map { _ in "127.0.0.1" })
  }

  @Test func serverThatClosesWithoutAReplyFails() throws {
    let server = try DNSServer(repliesPerConnection: 0)
    let outcome = try Client(resolvers: ["tcp://\(server.endpoint)"])
      .run("--lookup", "--no-fallback", "--resolver-timeout", 60, names)
    #expect(outcome.code == 6, "\(outcome)")
  }

  private func lookUp(through spec: String) throws -> [String] {
    try Client(resolvers: [spec]).run("--lookup", "--no-fallback", "--report", "json", names)
      .documents().flatMap { $0["answers"][0]["addresses"].strings }
  }
}
