import Foundation
import Lab
import Testing

/// The handshake with an expired address during the lookup. The results are the same where libcurl cannot hold
/// one.
@Suite(.sideBySide) struct HeldHandshakeTests {
  private static let holds = LoadedLibcurl.isAtLeast(8, 16)
  private static let shown = ["-w", " %{remote_ip} %{dns_source} %{num_connects}"]

  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  /// Leaves these addresses in the cache, expired. The resolver then gives `now`, after a while.
  private func expire(_ before: [String] = ["127.0.0.1"], now: [String]? = ["127.0.0.1"]) throws {
    resolver.zone["*"] = before
    resolver.zone.setTTL(1)
    try client.command("--lookup", server.host).check()
    resolver.zone["*"] = now
    resolver.zone.setTTL(600)
    resolver.zone.delay(by: 0.3)
    Thread.sleep(forTimeInterval: 1.1)
  }

  /// A server at 127.0.0.2 that would pass verification.
  private func formerServer(_ tls: TLS = .valid) throws -> WebServer {
    try WebServer(tls: tls, address: "127.0.0.2", port: server.port)
  }

  private func expectUnused(_ former: WebServer) {
    #expect(eventually { former.connections.count == (Self.holds ? 1 : 0) })
    #expect(former.received.isEmpty)
  }

  @Test(arguments: [TLS.Version.v12, .v13])
  func confirmedAddressGetsTheRequestOnThatConnection(version: TLS.Version) throws {
    let site = try formerServer(TLS(.valid, newest: version))
    try expire(["127.0.0.2"], now: ["127.0.0.2"])
    let outcome = try client.fetch(Self.shown, "-d", "body", server.url())
    #expect(outcome.out == "ok 127.0.0.2 httpdns 1" && outcome.err.isEmpty, "\(outcome)")
    #expect(site.requests.map(\.body.text) == ["body"])
    #expect(site.connections.count == 1 || outcome.seconds > 0.6)
  }

  @Test func timesStayInOrder() throws {
    try expire()
    let names = ["namelookup", "connect", "appconnect", "pretransfer", "starttransfer", "total"]
    let format = names.map { " %{time_\($0)}" }.joined()
    let times = try client.fetch("-w", format, server.url()).out.split(separator: " ")
      .compactMap { Double($0) }
    #expect(times.count == names.count && times == times.sorted() && times[0] >= 0.3, "\(times)")
  }

  @Test(arguments: [["127.0.0.1"], ["127.0.0.1", "127.0.0.2"]])
  func addressThatIsNoLongerFirstGetsNoRequest(now: [String]) throws {
    let former = try formerServer()
    try expire(["127.0.0.2"], now: now)
    let outcome = try client.fetch(Self.shown, "--happy-eyeballs-timeout-ms", 20000, server.url())
    #expect(outcome.out == "ok 127.0.0.1 httpdns 1" && outcome.err.isEmpty, "\(outcome)")
    expectUnused(former)
  }

  @Test func addressThatIsNowSecondHasNoHeadStart() throws {
    let former = try formerServer()
    try expire(["127.0.0.2"], now: ["127.0.0.4", "127.0.0.2"])
    #expect(try client.fetch(Self.shown, server.url()).out == "ok 127.0.0.2 httpdns 1")
    #expect(former.connections.count == (Self.holds ? 2 : 1))
  }

  @Test(arguments: [nil, ["0.0.0.0", "::"]])
  func deniedOrBlockedNameGetsNoRequest(now: [String]?) throws {
    let former = try formerServer()
    try expire(["127.0.0.2"], now: now)
    #expect(try client.fetch("--no-fallback", server.url()).code == 6)
    expectUnused(former)
  }

  @Test(arguments: [TLS.Version.v12, .v13])
  func withdrawnAddressSeesNoClientCertificate(version: TLS.Version) throws {
    let former = try formerServer(TLS(.valid, newest: version, clientAuthority: .authority))
    let own = try Certificate("ada", issuer: .authority)
    try expire(["127.0.0.2"])
    #expect(try client.fetch("--cert", own.file, "--key", own.keyFile, server.url()).out == "ok")
    expectUnused(former)
    #expect(former.connections.allSatisfy { $0.clientCertificate == nil })
  }

  @Test(arguments: FaultyAddress.Fault.allCases)
  func faultOfAWithdrawnAddressLeavesNoTrace(fault: FaultyAddress.Fault) throws {
    try FaultyAddress(fault, port: server.port)
    try expire(["127.0.0.2"])
    let outcome = try client.fetch(Self.shown, server.url())
    #expect(outcome.out == "ok 127.0.0.1 httpdns 1" && outcome.err.isEmpty, "\(outcome)")
  }

  @Test(arguments: [FaultyAddress.Fault.refusing, .closingInTLS, .wrongCertificate])
  func faultOfAConfirmedAddressIsReportedAsWithoutHolding(fault: FaultyAddress.Fault) throws {
    try FaultyAddress(fault, port: server.port)
    try expire(["127.0.0.2"], now: ["127.0.0.2"])
    let held = try client.fetch("--no-fallback", server.url())
    let plain = try client.fetch("--no-fallback", "--refresh", server.url())
    #expect(held.code == plain.code && held.code != 0, "\(held)")
    #expect(held.err.prefix { $0 != "\n" } == plain.err.prefix { $0 != "\n" })
  }

  @Test func pinIsCheckedOnTheHeldConnection() throws {
    try expire()
    let pin = "sha256//" + Data(count: 32).base64EncodedString()
    #expect(try client.fetch("--pinnedpubkey", pin, server.url()).code == 90)
    #expect(server.received.isEmpty)
  }

  /// The server's close has arrived by the end of the lookup, or it crosses the request.
  @Test(
    .enabled(if: holds), arguments: [(TLS.Version.v12, "GET"), (.v13, "GET"), (.v13, "POST")],
    [true, false])
  func serverThatTiresOfWaitingIsConnectedToAgain(
    request: (version: TLS.Version, method: String), crosses: Bool
  ) throws {
    let site = try WebServer(tls: TLS(.valid, newest: request.version))
    let relay = try Relay(to: site.port, roundTrip: 0)
    try expire()
    resolver.zone.delay(by: request.method == "GET" ? 1 : 1.9)
    let run = try client.command(
      "-sS", "--cacert", Certificate.authority.file, "--resolver-timeout", 20, "-X", request.method,
      "https://\(server.host):\(relay.port)/"
    ).start()
    #expect(eventually { !site.connections.isEmpty })
    Thread.sleep(forTimeInterval: 0.2)
    relay.closeFirstConnection(onNextUse: crosses)
    let outcome = try run.wait()
    #expect(outcome.out == "ok" && outcome.err.isEmpty, "\(outcome)")
    #expect(site.requests.count == 1 || request.method == "GET")
  }

  /// libcurl says so in the trace when a transfer waits to learn whether it can share a connection.
  @Test(.enabled(if: holds)) func transferThatKnowsTheAddressDoesNotWaitBehindIt() throws {
    try expire()
    resolver.zone.stall([server.host])
    let trust = ["--cacert", Certificate.authority.file]
    let run = try client.command(
      "-svZ", "--rate", "5/s", "--resolver-timeout", 50, trust, server.url("/waits"), "--next",
      trust,
      "--ip", "127.0.0.1", server.url("/knows")
    ).start()
    #expect(eventually { server.requests.map(\.path) == ["/knows"] })
    run.signal(SIGTERM)
    let outcome = try run.wait()
    #expect(!outcome.mentions("multiplex"), "\(outcome)")
  }

  @Test(.enabled(if: holds)) func handshakeIsClosedWhileALookupGoesOn() throws {
    try expire()
    resolver.zone.stall([server.host])
    let run = try client.command(
      "-sS", "--cacert", Certificate.authority.file, "--resolver-timeout", 50, server.url()
    ).start()
    #expect(eventually { server.connections.map(\.isClosed) == [true] })
    run.signal(SIGTERM)
    #expect(try run.wait().code == -Int(SIGTERM))
    #expect(server.received.isEmpty)
  }

  @Test func parallelTransfersAllWaitForTheAnswer() throws {
    let former = try formerServer()
    try expire(["127.0.0.2"])
    #expect(try client.fetch("-Z", server.url("/[1-8]")).out == String(repeating: "ok", count: 8))
    expectUnused(former)
  }

  /// The open connection would take the request at once, with no handshake to hold.
  @Test func answerThatExpiresWithinARunLeavesItsConnectionAlone() throws {
    resolver.zone.setTTL(1)
    let slow = try WebServer(tls: .valid) { _ in .text("ok").delayed(by: 1.2) }
    let outcome = try client.fetch("-w", " %{num_connects} %{dns_source} ", slow.url("/[1-2]"))
    #expect(outcome.out == "ok 1 httpdns ok 0 httpdns ", "\(outcome)")
  }

  @Test(arguments: [
    ["--refresh"], ["--max-stale", "0"], ["-k"], ["--timing"], ["--budget", "total=60s"],
    ["--report", "json"], ["--probe", "--baseline", "udp://127.0.0.1:1"],
    ["--compare", "--runs", "1", "--baseline", "udp://127.0.0.1:1"],
  ])
  func noneIsMadeUnder(flags: [String]) throws {
    let former = try formerServer()
    try expire(["127.0.0.2"])
    let outcome = try client.fetch(flags, server.url())
    #expect(!server.requests.isEmpty && former.connections.isEmpty, "\(outcome)")
  }
}
