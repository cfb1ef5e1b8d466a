import Foundation
import Lab
import Testing

/// RFC 5861, and requests that are pinned to an address.
@Suite(.sideBySide) struct HTTPCacheStaleTests {
  let client: Client
  /// What the server gives in place of the next version of its page.
  let fault = Locked<Reply?>(nil)

  init() throws { client = try Client() }

  /// Each reply has another number, and has been stale for 40 seconds when it arrives.
  private func server(_ directives: String) throws -> WebServer {
    let count = Locked(0)
    return try WebServer { [fault] _ in
      count.update { $0 += 1 }
      let headers = ["Cache-Control: max-age=60, \(directives)", "Age: 100"]
      return fault.value ?? .text("\(count.value)", headers: headers)
    }
  }

  @Test(arguments: [Reply.text("down", status: 503), .hangUp, .stall], [[], ["-f"]])
  func staleReplyServesInAnOutage(reply: Reply, flags: [String]) throws {
    let server = try server("stale-if-error=600")
    #expect(try client.cached(server.url()).out == "1|miss")
    fault.value = reply
    let outcome = try client.cached(flags, "-i", "-m", 2, server.url())
    #expect(outcome.code == 0 && outcome.warnings.count == 1, "\(outcome)")
    #expect(
      outcome.out.hasPrefix("HTTP/1.1 200") && outcome.out.hasSuffix("\r\n\r\n1|stale"),
      "\(outcome)")
  }

  @Test(
    arguments: [
      ("stale-if-error=10", []), ("stale-if-error=600, must-revalidate", []), ("public", []),
      ("stale-if-error=600", ["--expect-status", "503"]),
      ("stale-if-error=600", ["-H", "Cache-Control: no-cache"]),
    ] as [(String, [String])])
  func otherwiseTheErrorIsShown(directives: String, flags: [String]) throws {
    let server = try server(directives)
    #expect(try client.cached(server.url()).out == "1|miss")
    fault.value = .text("down", status: 503)
    #expect(try client.cached(flags, server.url()).out == "down|miss")
    let asked = try client.cached("-H", "Cache-Control: stale-if-error=600", server.url()).out
    #expect(asked == (directives.contains("must-revalidate") ? "down|miss" : "1|stale"))
  }

  @Test func replyThatIsNoOutageReplacesTheStaleOne() throws {
    let server = try server("stale-if-error=600")
    #expect(try client.cached(server.url()).out == "1|miss")
    fault.value = .text("gone", status: 404)
    #expect(try client.cached(server.url()).out == "gone|miss")
  }

  @Test func staleReplyServesWhileTheNextIsFetched() throws {
    let server = try server("stale-while-revalidate=600")
    for expected in ["1|miss", "1|stale", "2|stale"] {
      #expect(try client.cached(server.url()).out == expected)
    }
    #expect(try client.cached("--expect-status", "200", server.url()).out == "4|miss")
    fault.value = .stall
    let outcome = try client.cached("-m", 1, server.url())
    #expect(outcome.out == "4|stale" && outcome.code == 0, "\(outcome)")
  }

  /// The third request finds that the connection of the second has died.
  @Test(arguments: [
    ("stale-if-error", "2|miss4|miss", "5|miss"),
    ("stale-while-revalidate", "2|miss1|stale", "4|stale"),
  ])
  func deadConnectionIsNoOutage(directive: String, during: String, after: String) throws {
    let count = Locked(0)
    let server = try WebServer { _ in
      count.update { $0 += 1 }
      let headers = ["Cache-Control: max-age=60, \(directive)=600", "Age: 100"]
      return count.value == 3 ? .hangUp : .text("\(count.value)", headers: headers)
    }
    #expect(try client.cached(server.url()).out == "1|miss")
    let outcome = try client.cached(server.url("/other"), server.url())
    #expect(outcome.out == during && outcome.err.isEmpty, "\(outcome)")
    #expect(try client.cached(server.url()).out == after)
  }

  @Test func pinnedRequestHasEntriesOfItsOwn() throws {
    let live = try WebServer { _ in .text("live", headers: [freshForAnHour]) }
    _ = try WebServer(address: "127.0.0.2", port: live.port) { _ in
      .text("staging", headers: [freshForAnHour])
    }
    let pin = ["--ip", "127.0.0.2"]
    #expect(try client.cached(pin, live.url()).out == "staging|miss")
    #expect(try client.cached(live.url()).out == "live|miss")
    #expect(try client.cached(pin, live.url()).out == "staging|hit")
    let hosts = try client.home.write("hosts", "127.0.0.2 \(live.host)")
    for flags in [
      ["--resolve", "\(live.host):\(live.port):127.0.0.2"], ["--connect-to", "::127.0.0.2:"],
      ["--resolver", "hosts,file=\(hosts)"],
    ] {
      let outcome = try client.cached(flags, live.url())
      #expect(outcome.out.hasPrefix("staging|") && outcome.err == "", "\(outcome)")
    }
    #expect(try client.cached("--ip", "127.0.0.1", live.url()).out == "live|miss")
  }
}
