import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct ManyTransferTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  @Test func parallelTransfersFillTheirLimitAndShareOneLookup() throws {
    let load = Locked((now: 0, peak: 0))
    let server = try WebServer { request in
      load.update { $0 = ($0.now + 1, max($0.peak, $0.now + 1)) }
      _ = eventually { load.value.peak >= 3 }
      load.update { $0.now -= 1 }
      return .text(request.path)
    }
    let outcome = try client.fetch(
      "-Z", "--parallel-immediate", "--parallel-max", 3, "--no-dns-cache", "-o", "f#1",
      server.url("/[1-9]"))
    #expect(outcome.code == 0 && load.value.peak == 3, "\(outcome)")
    #expect(resolver.zone.lookups == [server.host])
    #expect(try (1...9).allSatisfy { try client.home.read("f\($0)").text == "/\($0)" })
  }

  @Test func failEarlyStopsTheOtherParallelTransfers() throws {
    let server = try WebServer { $0.path == "/bad" ? Reply(status: 404) : .stall }
    let outcome = try client.fetch(
      "-fZ", "--parallel-immediate", "--fail-early", server.url("/{stall,bad}"))
    #expect(outcome.code == 22, "\(outcome)")
  }

  @Test func rateHoldsBackTheNextTransfer() throws {
    let server = try WebServer()
    let process = try client.command("--rate", "1/h", server.url("/[1-2]")).start()
    #expect(eventually { server.requests.count == 1 })
    #expect(!eventually(within: 0.3) { server.requests.count > 1 })
    process.signal(SIGINT)
    #expect(try process.wait().code == -Int(SIGINT))
    #expect(try client.fetch("--rate", "50/s", server.url("/[1-3]")).out == "okokok")
  }

  @Test func retrySendsTheUploadAgainAndKeepsOnlyTheLastBody() throws {
    let tries = Locked(0)
    let server = try WebServer { _ in
      tries.update { $0 += 1 }
      return tries.value < 3 ? .text("busy, come back", status: 503) : .text("ok")
    }
    let outcome = try client.fetch(
      "--retry", 5, "--retry-delay", "0.01", "-T", client.home.write("up", "data"), "-o", "page",
      "-w", "%{num_retries}", server.url())
    #expect(try outcome.out == "2" && client.home.read("page").text == "ok", "\(outcome)")
    #expect(server.requests.map(\.body.text) == ["data", "data", "data"])
  }

  @Test(arguments: [
    ("/404", ["-f"], "0"), ("/404", ["-f", "--retry-all-errors"], "2"), ("/429", [], "2"),
    ("/503", ["--retry-max-time", "60"], "0"), ("refused", [], "0"),
    ("refused", ["--retry-connrefused"], "2"),
  ])
  func retryChoosesItsFailures(path: String, options: [String], retries: String) throws {
    let server = try WebServer {
      Reply(
        status: Int($0.path.dropFirst()) ?? 200,
        headers: $0.path == "/503" ? ["Retry-After: 3600"] : [])
    }
    let url = path == "refused" ? "http://127.0.0.1:\(try Lab.freePort())/" : server.url(path)
    let outcome = try client.fetch(
      "--retry", 2, "--retry-delay", "0.01", "-w", "%{num_retries}", options, url)
    #expect(outcome.out == retries, "\(outcome)")
  }

  @Test(arguments: [("POST", 302, "GET"), ("PUT", 303, "GET"), ("PUT", 307, "PUT")])
  func followLetsTheStatusChangeACustomMethod(method: String, status: Int, next: String) throws {
    let server = try WebServer { $0.path == "/" ? .redirect(status, to: "/next") : .text("ok") }
    _ = try client.fetch("--follow", "-X", method, "-d", "a", server.url())
    #expect(server.requests.map(\.method) == [method, next])
  }

  @Test func sizeAndSpeedLimitsEndATransfer() throws {
    let server = try WebServer { $0.path == "/stall" ? .stall : Reply(body: .binary(count: 1025)) }
    #expect(try client.fetch("--max-filesize", "1K", server.url()).code == 63)
    #expect(try client.fetch("--max-filesize", 1025, server.url()).code == 0)
    #expect(try client.fetch("-Y", 100, "-y", 1, server.url("/stall")).code == 28)
  }
}
