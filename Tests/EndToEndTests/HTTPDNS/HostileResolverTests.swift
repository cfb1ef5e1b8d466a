import Foundation
import Lab
import Testing

/// A resolver's reply cannot crash a run, hold it up, fill its memory or poison its cache.
@Suite(.sideBySide) struct HostileResolverTests {
  enum Fault: CaseIterable {
    case empty, html, cutShort, nested, endlessBody, endlessChunks, hugeLength
    case endlessHeader, endlessHeaders, endlessContinues

    var reply: Reply {
      let ok = "HTTP/1.1 200 OK\r\n"
      let filler = String(repeating: "a", count: 4096)
      return switch self {
      case .empty: Reply()
      case .html: .text("<!DOCTYPE html><title>Sign in</title>")
      case .cutShort: .raw(ok + "Content-Length: 99\r\n\r\n{\"Status\":")
      case .nested:
        .text(String(repeating: "[", count: 30000) + String(repeating: "]", count: 30000))
      case .endlessBody: Self.endless(ok + "\r\n", filler)
      case .endlessChunks:
        Self.endless(ok + "Transfer-Encoding: chunked\r\n\r\n", "1000\r\n\(filler)\r\n")
      case .hugeLength: Self.endless(ok + "Content-Length: \(Int.max)\r\n\r\n", filler)
      case .endlessHeader: Self.endless(ok + "A: ", filler)
      case .endlessHeaders: Self.endless(ok, "A: \(filler)\r\n")
      case .endlessContinues: Self.endless("", "HTTP/1.1 103 Wait\r\nA: \(filler)\r\n\r\n")
      }
    }

    private static func endless(_ start: String, _ piece: String) -> Reply {
      .script { write in
        _ = write(Data(start))
        while write(Data(piece)) {}
      }
    }
  }

  let server: WebServer

  init() throws { server = try WebServer() }

  /// The limit for the chain is beyond the runner's, so the refusal cannot be a timeout.
  private func expectRefusal(by resolver: MockResolver, _ cause: String = "mock") throws {
    let client = try Client(resolver).withLittleMemory
    let options = ["--no-fallback", "--resolver-timeout", "60", server.url()]
    let outcome = try client.fetch(options)
    #expect(outcome.code == 6 && outcome.mentions(cause), "\(outcome)")
    #expect(outcome.errors.count < 500 && server.connections.isEmpty, "\(outcome)")
    resolver.fault = nil
    #expect(try client.source(options) == "httpdns")
  }

  @Test(arguments: Fault.allCases, [.doh, .json(), .tencent()] as [any Service])
  func isRefusedAndNotRemembered(fault: Fault, service: any Service) throws {
    try expectRefusal(by: MockResolver(service, fault: fault.reply))
  }

  @Test func answerForAnotherNameIsRefused() throws {
    let reply = Reply.text("other.lab.example.:127.0.0.1,60-0")
    try expectRefusal(by: MockResolver(.tencent(), fault: reply))
  }

  @Test func nameThatPointsAtItselfIsRefused() throws {
    let labels = server.host.split(separator: ".").flatMap { [UInt8($0.count)] + $0.utf8 }
    let question = Data([0, 0, 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0] + labels + [0, 0, 1, 0, 1])
    let record: [UInt8] = [0xC0, UInt8(question.count), 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 127, 0, 0, 1]
    try expectRefusal(by: MockResolver(fault: Reply(body: question + record)))
  }

  @Test func replyThatTricklesForeverIsTimedOut() throws {
    let trickle = Reply.script { write in
      _ = write(Data("HTTP/1.1 200 OK\r\n\r\n"))
      while write(Data(" ")) { Thread.sleep(forTimeInterval: 0.02) }
    }
    let outcome = try Client(MockResolver(.tencent(), fault: trickle))
      .fetch("--no-fallback", "--resolver-timeout", "0.3", server.url())
    #expect(outcome.code == 6 && outcome.mentions("timed out"), "\(outcome)")
  }

  @Test func floodOfAddressesIsRefused() throws {
    let flood = (0..<1000).map { "127.1.\($0 / 250).\($0 % 250 + 1)" }
    let outcome = try Client(MockResolver(zone: Zone(["*": flood])))
      .fetch("-4", "--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions("256"), "\(outcome)")
  }

  @Test func absurdTTLAndAddressesAreNotKept() throws {
    let zone = Zone(["*": ["0.0.0.0", "224.0.0.1", "::", "127.0.0.1"]], ttl: Int(Int32.max))
    let client = try Client(MockResolver(zone: zone))
    let answer = try client.run("--lookup", "--report", "json", server.host).report()["answers"][0]
    #expect(answer["addresses"].array.map(\.string) == ["127.0.0.1"] && answer["ttl"] == 604_800)
  }
}
