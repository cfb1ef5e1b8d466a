import Foundation
import Lab
import Testing

/// A tunnel to port 443 has the protection of a transfer. System DNS gives the stranger's address.
@Suite(.sideBySide, .isolated) struct ProtectionTests {
  let host = Lab.uniqueName()
  let first: MockResolver
  let second: MockResolver
  let stranger: WebServer
  let client: Client

  init() throws {
    (first, second) = (try MockResolver(name: "first"), try MockResolver(name: "second"))
    stranger = try Self.server(.wrongName, saying: "stranger")
    try Lab.systemDNS()[host] = [stranger.address]
    client = try Client(first, second)
  }

  static func server(_ certificate: Certificate, saying text: String = "site") throws -> WebServer {
    try WebServer(tls: TLS(certificate), address: Lab.uniqueAddress(), port: 443) { _ in .text(text)
    }
  }

  func answer(_ addresses: String..., then others: String? = nil) {
    first.zone["*"] = addresses
    second.zone["*"] = others.map { [$0] } ?? addresses
  }

  /// The program checks nothing, so that the body shows where the tunnel went.
  func page(through proxy: ServedProxy) throws -> String {
    try proxy.curl("-k", "https://\(host)/").out
  }

  @Test(arguments: FaultyAddress.Fault.allCases, [false, true])
  func faultyAddressLosesTheRaceOrTheSecondOpinion(fault: FaultyAddress.Fault, isAlone: Bool) throws
  {
    let site = try Self.server(.valid)
    let faulty = try FaultyAddress(fault, address: Lab.uniqueAddress(), port: 443)
    isAlone ? answer(faulty.address, then: site.address) : answer(faulty.address, site.address)
    let proxy = try ServedProxy(client)
    #expect(try (1...3).map { _ in try page(through: proxy) } == ["site", "site", "site"])
    #expect(
      site.connections.count == 4 && faulty.connectionCount <= 1 && stranger.connections.isEmpty)
    #expect(try proxy.stop().mentions("second opinion") == isAlone)
  }

  @Test func tunnelsThatStartTogetherShareOneCheck() throws {
    let site = try Self.server(.valid)
    answer(site.address)
    let proxy = try ServedProxy(client)
    let wires = try (1...10).map { _ in try proxy.send("CONNECT \(host):443 HTTP/1.1\r\n\r\n") }
    #expect(wires.allSatisfy { $0.readHead().contains(" 200 ") })
    #expect(eventually { site.connections.count == 11 } && first.zone.lookups == [host])
    withExtendedLifetime(proxy) {}
  }

  @Test(arguments: [false, true]) func privateAuthorityIsLeftToTheProgramOrTrusted(isTrusted: Bool)
    throws
  {
    answer(stranger.address, then: try Self.server(.viaOtherAuthority).address)
    let proxy = try ServedProxy(
      client, isTrusted ? ["--trust", Certificate.otherAuthority.file] : [])
    #expect(try [page(through: proxy), page(through: proxy)] == ["site", "site"])
    #expect(try proxy.stop().mentions("has to judge") != isTrusted)
  }

  @Test(.tags(.lengthy), arguments: ["SSH-2.0-lab\r\n", ""])
  func anotherProtocolGetsItsTunnel(banner: String) throws {
    let address = Lab.uniqueAddress()
    try Wire.listen(address: address, port: 443) { wire in
      wire.send(banner)
      wire.send(wire.readToEnd())
    }
    answer(address)
    let proxy = try ServedProxy(client)
    let wire = try proxy.tunnel(to: host, port: 443)
    wire.send("hello")
    wire.finishSending()
    #expect(wire.readToEnd().text == banner + "hello" && stranger.requests.isEmpty)
    withExtendedLifetime(proxy) {}
  }

  @Test(arguments: [(Certificate.valid, "site"), (.viaOtherAuthority, "")])
  func staleAnswerServesOnlyIfOurHandshakePasses(certificate: Certificate, expected: String) throws
  {
    answer(try Self.server(certificate).address)
    first.zone.setTTL(1)
    #expect(try client.run("--lookup", host).code == 0)
    Thread.sleep(forTimeInterval: 1.1)
    for resolver in [first, second] { resolver.fault = Reply(status: 500) }
    #expect(try page(through: ServedProxy(client)) == expected)
  }

  @Test(arguments: [(Certificate.valid, "system"), (.viaOtherAuthority, "")])
  func fallbackFromADeadAddressServesOnlyIfOurHandshakePasses(
    certificate: Certificate, expected: String
  ) throws {
    answer(Lab.uniqueAddress())
    try Lab.systemDNS()[host] = [Self.server(certificate, saying: "system").address]
    #expect(try page(through: ServedProxy(client)) == expected)
  }

  @Test func otherPortNeverFallsBackFromADeadAddress() throws {
    let port = try Lab.freePort()
    let other = try WebServer(tls: .valid, address: stranger.address, port: port)
    answer(Lab.uniqueAddress())
    #expect(try ServedProxy(client).curl("https://\(host):\(port)/").mentions("502"))
    #expect(other.connections.isEmpty)
  }

  @Test(arguments: [([], "stranger"), (["--no-fallback"], "")])
  func nameThatNoResolverHasFollowsTheRulesOfPlainHTTP(flags: [String], expected: String) throws {
    answer()
    let proxy = try ServedProxy(client, flags)
    #expect(try page(through: proxy) == expected && proxy.stop().mentions(host))
  }

  @Test(arguments: [true, false]) func newAnswerIsUsedAfterTheTTLOrAFailure(expires: Bool) throws {
    let old = try Self.server(.valid, saying: "old")
    answer(old.address)
    if expires { first.zone.setTTL(1) }
    let proxy = try ServedProxy(client)
    #expect(try page(through: proxy) == "old")
    answer(try Self.server(.valid, saying: "new").address)
    expires ? Thread.sleep(forTimeInterval: 1.1) : old.stop()
    #expect(try page(through: proxy) == "new")
  }

  @Test(arguments: [true, false]) func changedHostsFileIsNoticedAndOpenTunnelsGoOn(isSystems: Bool)
    throws
  {
    answer(try Self.server(.valid, saying: "old").address)
    let files = try SystemFiles(Zone())
    let own = try client.home.write("hosts", "")
    let proxy = try ServedProxy(
      files.applied(to: client), "--resolver", "hosts,file=\(own)", "--resolver", first.spec)
    let wire = try proxy.tunnel(to: "localhost", port: Wire.listen { $0.send($0.read(count: 1)) })
    #expect(try page(through: proxy) == "old")
    let line = "\(try Self.server(.valid, saying: "new").address) \(host)\n"
    try Data(line).write(to: URL(fileURLWithPath: isSystems ? files.hostsFile : own))
    #expect(try page(through: proxy) == "new")
    #expect(wire.send("x") && wire.readToEnd().text == "x")
  }

  @Test(arguments: [true, false]) func strangerIsNotKeptPastAnOutage(isFromFallback: Bool) throws {
    answer(stranger.address, then: try Self.server(.valid).address)
    if isFromFallback { first.fault = Reply(status: 500) }
    second.fault = Reply(status: 500)
    let proxy = try ServedProxy(client)
    #expect(try page(through: proxy) == "stranger")
    second.fault = nil
    #expect(try page(through: proxy) == "site")
  }

  @Test(.tags(.lengthy)) func slowSecondOpinionGetsItsOwnTimeForTheHandshake() throws {
    let (site, address) = (try WebServer(tls: .valid) { _ in .text("site") }, Lab.uniqueAddress())
    _ = try Relay(to: site.port, roundTrip: 1.6, address: address, port: 443)
    answer(try Self.server(.selfSigned, saying: "liar").address, then: address)
    second.zone.delay(by: 2.4)
    #expect(try page(through: ServedProxy(client, "--resolver-timeout", "9")) == "site")
  }
}
