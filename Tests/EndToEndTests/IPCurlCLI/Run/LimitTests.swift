import Foundation
import Lab
import Testing

/// `--max-filesize`, `--parallel-max-host`, `--rate`, and the bodies of redirects.
@Suite(.sideBySide) struct LimitTests {
  let client: Client

  init() throws { client = try Client() }

  @Test func sizeLimitCountsChunkedAndDecodedBytes() throws {
    let chunked = try WebServer { _ in
      .raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n")
    }
    let cut = try client.fetch("--max-filesize", 5, chunked.url())
    #expect(cut.code == 63 && cut.out == "abcde", "\(cut)")
    #expect(try client.fetch("--max-filesize", 6, chunked.url()).code == 0)
    let gzip = try Network.shared().nginx.url("/gzip")
    let decoded = try client.fetch("--compressed", "--max-filesize", 1000, gzip)
    #expect(decoded.code == 63 && decoded.output.count == 1000, "\(decoded)")
  }

  @Test func sizeLimitLeavesOutTheBodyOfARedirect() throws {
    let server = try WebServer { $0.path == "/" ? .redirect(to: "/end") : .text("ok") }
    #expect(try client.fetch("-L", "--max-filesize", 2, server.url()).out == "ok")
    #expect(try client.fetch("--max-filesize", 2, server.url()).code == 63)
  }

  @Test(arguments: ["", "Content-Length: 9\r\n", "Transfer-Encoding: chunked\r\n"])
  func redirectIsFollowedWithoutItsBody(framing: String) throws {
    let server = try WebServer { request in
      guard request.path == "/" else { return .text("ok") }
      return .script { write in
        _ = write(Data("HTTP/1.1 302 Found\r\nLocation: /end\r\n\(framing)\r\n"))
        Thread.sleep(forTimeInterval: 60)
      }
    }
    #expect(try client.fetch("-L", server.url()).out == "ok")
  }

  @Test func hostGetsNoMoreConnectionsThanItsLimit() throws {
    let server = try WebServer { _ in Reply.text("ok").delayed(by: 0.05) }
    let outcome = try client.fetch(
      "-Z", "--parallel-max-host", 2, "--out-null", "-w", "%{time_queue}\n", server.url("/[1-12]"))
    let waits = outcome.out.split(separator: "\n").compactMap { Double($0) }
    #expect(waits.count { $0 > 0 } == 12, "\(outcome)")
    #expect(waits.count { $0 >= 0.05 } >= 10, "\(outcome)")
    #expect(server.connections.count == 2)
  }

  @Test func hostLimitCoversRedirectsAndLetsHTTP2Share() throws {
    let target = try WebServer { _ in Reply.text("ok").delayed(by: 0.05) }
    let first = try WebServer { _ in .redirect(to: target.url()) }
    let outcome = try client.fetch(
      "-LZ", "--parallel-max-host", 1, first.url(host: "from-[1-5].lab.example"))
    #expect(outcome.out == "okokokokok" && target.connections.count == 1, "\(outcome)")
    let shared = try client.fetch(
      "-Z", "--parallel-max-host", 1, "--out-null", "-w", "%{conn_id}",
      Network.shared().nginx.url("/?[1-9]"))
    #expect(shared.out == "000000000", "\(shared)")
  }

  @Test(arguments: [["-Z"], []]) func failureEndsTheWaitForTheRate(flags: [String]) throws {
    let server = try WebServer { _ in Reply(status: 404) }
    let outcome = try client.fetch(
      flags, "-f", "--rate", "1/h", "--fail-early", server.url("/[1-3]"))
    #expect(outcome.code == 22 && server.requests.count == 1, "\(outcome)")
  }
}
