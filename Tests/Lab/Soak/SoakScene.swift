import Foundation

/// The servers of the soak: one site, its hijacker, and a resolver for each fault.
struct SoakScene: Sendable {
  let http: WebServer
  let https: WebServer
  let hijacker: Hijacker
  /// Specs of resolvers that give the site's address, one for each transport.
  let honest: [String]
  /// Honest, but its answer is still on its way when a pipe stalls.
  let distant: String
  /// Specs of resolvers that give no address, by their fault.
  let failing: [(fault: String, spec: String)]
  /// Specs of resolvers that give only a wrong address, by what is at that address.
  let lying: [(fault: String, spec: String)]
  /// Specs of resolvers that give a faulty address, and then the site's.
  let mixed: [(fault: FaultyAddress.Fault, spec: String)]
  /// What may have become of an expired answer's address, with that address and the one that is given now.
  let changes: [(what: String, before: String, now: String)]
  /// It still has the site's certificate, at an address that no resolver gives any more.
  private let former: WebServer

  init() throws {
    let bodies = ["/big": Data(count: 4 << 20), "/medium": Data(count: 64 << 10)]
    let respond: @Sendable (Request) -> Reply = { Reply(body: bodies[$0.path] ?? Data("ok")) }
    http = try WebServer(records: false, respond: respond)
    https = try WebServer(tls: .valid, records: false, respond: respond)
    hijacker = try Hijacker(httpPort: http.port, httpsPort: https.port)
    let plain = try DNSServer().endpoint
    honest =
      try [MockResolver(), MockResolver(.emas()), MockResolver(.tencent(.aes))].map(\.spec)
      + ["udp://\(plain)", "tcp://\(plain)"]
    let slow = try MockResolver()
    slow.zone.delay(by: 0.2)
    distant = slow.spec
    failing = try Self.failingResolvers()
    let ports = [http.port, https.port]
    let faulty = try FaultyAddress.Fault.allCases.enumerated().map { index, fault in
      let address = "127.0.0.\(20 + index)"
      for port in ports { try FaultyAddress(fault, address: address, port: port) }
      return (fault: fault, address: address)
    }
    mixed = try faulty.map { ($0.fault, try Self.resolver(giving: [$0.address, "127.0.0.1"])) }
    lying =
      try faulty.map { ("\($0.fault)", try Self.resolver(giving: [$0.address])) }
      + [("hijacker", hijacker.spec)]
    former = try WebServer(tls: .valid, address: "127.0.0.40", port: https.port)
    let site = https.address
    changes =
      [
        ("is confirmed", site, site),
        ("is withdrawn", former.address, site), ("is blocked", former.address, "0.0.0.0"),
        ("is the hijacker's", Hijacker.address, site),
      ] + faulty.map { ("is withdrawn and faulty (\($0.fault))", $0.address, site) }
  }

  /// How many requests have reached the hijacker or a withdrawn address.
  var hijackedRequests: Int {
    hijacker.http.requests.count + hijacker.https.requests.count + former.requests.count
  }

  private static func resolver(giving addresses: [String]) throws -> String {
    try MockResolver(zone: Zone(["*": addresses]), name: "faulty").spec
  }

  private static func failingResolvers() throws -> [(fault: String, spec: String)] {
    let late = try MockResolver()
    late.zone.delay(by: 5)
    let broken = try MockResolver()
    broken.zone.fail()
    return [
      ("is silent", try MockResolver(fault: .stall).spec),
      ("is late", late.spec),
      ("hangs up", try MockResolver(fault: .hangUp).spec),
      ("gives 429", try MockResolver(fault: Reply(status: 429)).spec),
      ("gives 500", try MockResolver(fault: Reply(status: 500)).spec),
      ("is unreadable", try MockResolver(fault: .text("<html>")).spec),
      ("has a wrong certificate", try MockResolver(tls: TLS(.wrongName)).spec),
      ("has a closed UDP port", "udp://127.0.0.1:\(try Lab.freePort())"),
      ("has a closed TCP port", "tcp://127.0.0.1:\(try Lab.freePort())"),
      ("says SERVFAIL", broken.spec),
      ("says NXDOMAIN", try MockResolver(zone: Zone([:])).spec),
      ("has no data", try resolver(giving: [])),
      ("blocks", try resolver(giving: ["0.0.0.0", "::"])),
    ]
  }
}
