import Foundation
import Lab
import Testing

/// Which address a retry, or a race on one local port, goes to.
@Suite(.sideBySide) struct RetryAddressTests {
  enum Trouble: CaseIterable { case badGateway, reset, tooSlow }

  let client: Client

  init() throws {
    client = try Client(MockResolver(zone: Zone(["*": ["127.0.0.2", "127.0.0.1"]])))
  }

  @Test(arguments: Trouble.allCases) func secondTryGoesToTheOtherEdge(trouble: Trouble) throws {
    let (reply, flags): (Reply, [String]) =
      switch trouble {
      case .badGateway: (Reply(status: 502), ["-f"])
      case .reset: (.hangUp, ["--retry-all-errors"])
      case .tooSlow: (.stall, ["-Y", "1", "-y", "1"])
      }
    let good = try WebServer(tls: .valid)
    let bad = try WebServer(tls: .valid, address: "127.0.0.2", port: good.port) { _ in reply }
    let patient = ["--happy-eyeballs-timeout-ms", "5000"]
    let outcome = try client.fetch(flags, patient, "--retry", 3, good.url())
    #expect(outcome.code == 0 && outcome.out == "ok", "\(outcome)")
    #expect(bad.requests.count == 1 && good.requests.count == 1)
  }

  @Test func edgesTakeTurnsWhileAllFail() throws {
    let one = try WebServer { _ in Reply(status: 503) }
    let other = try WebServer(address: "127.0.0.2", port: one.port) { _ in Reply(status: 503) }
    #expect(try client.fetch("-f", "--retry", 3, "--retry-delay", 1, one.url()).code == 22)
    #expect(one.requests.count == 2 && other.requests.count == 2)
  }

  @Test func triedEdgeServesAgainIfTheOtherIsDown() throws {
    let count = Locked(0)
    let server = try WebServer(address: "127.0.0.2") { _ in
      count.update { $0 += 1 }
      return count.value == 1 ? Reply(status: 503) : .text("ok")
    }
    try FaultyAddress(.silent, address: "127.0.0.1", port: server.port)
    #expect(try client.fetch("-f", "--retry", 1, server.url()).out == "ok")
  }

  @Test func singleLocalPortServesTheWholeRace() throws {
    let server = try WebServer(tls: .valid)
    try FaultyAddress(.silent, port: server.port)
    let port = try Lab.freePort()
    let outcome = try client.fetch("--local-port", port, "-w", " %{local_port}", server.url())
    #expect(outcome.out == "ok \(port)", "\(outcome)")
    #expect(try client.attempts(server.url()) == ["127.0.0.1"])
  }

  @Test func portInUseCountsAgainstNoAddress() throws {
    let server = try WebServer(tls: .valid, address: "127.0.0.2")
    #expect(try client.fetch("--local-port", server.port, server.url()).code == 45)
    #expect(try client.attempts(server.url()).first == "127.0.0.2")
  }
}
