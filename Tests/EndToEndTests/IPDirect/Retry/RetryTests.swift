import Foundation
import Lab
import Testing

/// What `--retry` repeats, and what the reader gets of each try.
@Suite(.sideBySide) struct RetryTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [
    (503, []), (503, ["--fail-with-body"]), (404, ["--fail-with-body", "--retry-all-errors"]),
    (200, ["--expect-json", ".=1"]), (200, ["--expect-body", "1"]),
    (202, ["--expect-status", "200"]),
  ])
  func tryThatIsRetriedWritesNothing(status: Int, flags: [String]) throws {
    let server = try WebServer.replying(.text("busy", status: status), .text("1"))
    let outcome = try client.retrying(flags, server.url())
    #expect(outcome.code == 0 && outcome.out == "1", "\(outcome)")
  }

  @Test(arguments: [[], ["--retry-max-time", "5"]]) func lastTrysBodyIsGiven(flags: [String]) throws
  {
    let wait = flags.isEmpty ? [] : ["Retry-After: 60"]
    let server = try WebServer.replying(.text("busy", status: 503, headers: wait))
    #expect(try client.retrying(flags, server.url()).out == "busy")
    #expect(server.requests.count == (flags.isEmpty ? 4 : 1))
  }

  @Test func errorPageLeavesAFileThatIsCurrent() throws {
    let server = try FileServer([.good, .status(503)])
    for _ in 0..<2 {
      #expect(
        try client.retrying("--etag-compare", "tag", "--etag-save", "tag", "-O", server.url).code
          == 0)
      #expect(try client.home.read("file") == server.body())
    }
  }

  @Test func headersAreATranscriptAsInCurl() throws {
    let outputs = try [client, Client(program: "curl")].map { user in
      let server = try WebServer.replying(.text("busy", status: 503), .text("good"))
      return try user.fetch("-i", "--retry", 1, server.url(host: "127.0.0.1")).out
    }
    #expect(outputs[0] == outputs[1])
    #expect(outputs[0].contains("busy"))
  }

  @Test(arguments: [
    [], ["--expect-status", "200"], ["--expect-body", "first"], ["--budget", "ttfb=20s"],
    ["--expect-address", "127.0.0.0/8", "--expect-cert-days", "1"],
  ])
  func goodResponseStillStreams(flags: [String]) throws {
    let isRead = Locked(false)
    let server = try WebServer(tls: .valid) { _ in
      .script { write in
        _ = write(Data("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nfirst\n"))
        _ = write(Data(eventually { isRead.value } ? "soon" : "late"))
      }
    }
    let process = try client.command(
      "--cacert", Certificate.authority.file, "--retry", 1, flags, server.url()
    ).start()
    #expect(try process.readLine() == "first")
    isRead.value = true
    #expect(try process.wait().out == "soon")
  }

  @Test(
    arguments: [FileServer.Validator.tag, .date],
    [[], ["--retry-all-errors"], ["-o", "/dev/stdout"]])
  func cutStreamGoesOnFromTheReadersByte(validator: FileServer.Validator, flags: [String]) throws {
    let server = try FileServer(
      [.cut(after: 40_000), .status(503), .shortRange(10_000)], validator: validator)
    let outcome = try client.retrying(flags, server.url)
    #expect(outcome.code == 0 && outcome.output == server.body())
    #expect(server.offsets == [0, 40_000, 40_000, 50_000])
  }

  @Test func checksAndWriteOutSeeOneWholeResponse() throws {
    let server = try FileServer([.cut(after: 40_000)])
    let outcome = try client.retrying(
      "--expect-status", 200, "-w", "%{stderr}%{http_code} %{size_download} %{num_retries}",
      server.url)
    #expect(outcome.code == 0 && outcome.err.hasSuffix("200 300000 1"), "\(outcome.err)")
  }

  @Test(
    arguments: [
      (.tag, .newVersion), (.date, .newVersion), (.none, .good), (.weakTag, .good),
      (.tag, .ignoringRange), (.tag, .wrongRange), (.tag, .status(404)),
    ] as [(FileServer.Validator, FileServer.Step)])
  func streamThatCannotGoOnFailsWithItsFirstError(
    validator: FileServer.Validator, step: FileServer.Step
  ) throws {
    let server = try FileServer([.cut(after: 40_000), step], validator: validator)
    let outcome = try client.retrying(server.url)
    #expect(outcome.code == 18)
    #expect(outcome.output == server.body().prefix(40_000))
  }

  @Test(arguments: [[], ["-o", "/dev/stdout"]], [false, true])
  func whatAFileHeldBeforeAppendingStays(flags: [String], hasDigest: Bool) throws {
    let server = try FileServer([.status(503), .cut(after: 40_000)])
    try client.home.write("log", "before\n")
    let digest = try hasDigest ? ["--expect-sha256", server.digest()] : []
    #expect(
      try client.running(in: #"exec "$@" >>log"#).retrying(flags, digest, server.url).code == 0)
    #expect(try client.home.read("log") == Data("before\n") + server.body())
  }

  @Test(arguments: [FileServer.Step.cut(after: 40_000), .hangUp], [["-O"], ["-o", "/dev/null"]])
  func brokenGETIsRetried(step: FileServer.Step, flags: [String]) throws {
    let server = try FileServer([step], validator: .none)
    #expect(try client.retrying(flags, server.url).code == 0)
    #expect(server.offsets == [0, 0])
    #expect(try flags != ["-O"] || client.home.read("file") == server.body())
  }

  @Test(arguments: [[], ["-d", "pay=1"]]) func cutHandshakeIsRetried(flags: [String]) throws {
    let port = try Lab.freePort()
    let server = try FaultyAddress(.closingInTLS, address: "127.0.0.1", port: port)
    #expect(try client.retrying(flags, "https://\(Lab.uniqueName()):\(port)/").code == 35)
    #expect(server.connectionCount == 4)
  }

  @Test func handshakeThatTheServerRefusesIsNot() throws {
    let port = try Wire.listen { wire in
      _ = wire.read(count: 5)
      wire.send("HTTP/1.1 400 This is no TLS\r\n\r\n")
      _ = wire.readToEnd()
    }
    let outcome = try client.retrying("https://\(Lab.uniqueName()):\(port)/")
    #expect(outcome.code == 35 && !outcome.mentions("retry"), "\(outcome)")
  }

  @Test func comparisonRetriesABrokenConnectionToo() throws {
    let server = try WebServer.replying(.hangUp)
    let baseline = "udp://\(try DNSServer().endpoint)"
    let outcome = try client.retrying(
      "--compare", "--runs", 1, "--baseline", baseline, server.url())
    #expect(outcome.code == 52 && outcome.warnings.count == 3, "\(outcome)")
  }

  @Test(arguments: [([], 1), (["--retry-all-errors"], 1), (["--repeat-unsafe"], 4)])
  func failedCheckRepeatsAPOSTOnlyIfTold(flags: [String], count: Int) throws {
    let server = try WebServer()
    let outcome = try client.retrying(
      "-d", "pay=1", "--expect-body", "receipt", flags, server.url())
    #expect(outcome.code == 110 && outcome.out == "ok", "\(outcome)")
    #expect(server.requests.count == count)
  }

  @Test func brokenPOSTIsNotRetried() throws {
    let server = try WebServer { $0.path == "/" ? .redirect(303, to: "/receipt") : .hangUp }
    #expect(try client.retrying("-L", "-d", "pay=1", server.url()).code == 52)
    #expect(server.requests.count { $0.method == "POST" } == 1)
  }

  @Test(arguments: [nil, TLS.valid], [["-d", "pay=1"], ["-X", "DELETE"]])
  func unsafeRequestOnAReusedConnectionIsSentOnce(tls: TLS?, flags: [String]) throws {
    let server = try WebServer.replying(
      .redirect(307, to: "/pay"), .hangUp, .text("paid"), tls: tls)
    let outcome = try client.fetch("-L", flags, server.url())
    #expect(outcome.code == 52 && outcome.mentions("may have arrived"), "\(outcome)")
    #expect(server.requests.map(\.path) == ["/", "/pay"])
    #expect(server.connections[0].received.text.contains("/pay"))
  }

  @Test(arguments: [nil, TLS.valid])
  func connectionThatWasClosedEarlierCostsNoPOST(tls: TLS?) throws {
    let server = try WebServer(tls: tls) { _ in
      .raw("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
    }
    let outcome = try client.fetch("--rate", "2/s", "-d", "pay=1", server.url("/[1-2]"))
    #expect(outcome.out == "okok", "\(outcome)")
    #expect(server.requests.map(\.path) == ["/1", "/2"])
  }

  @Test func unsafeRequestOverHTTP2IsSentOnce() throws {
    let server = try HTTP2Server([.complete, .connectionReset])
    #expect(try client.fetch("-d", "pay=1", server.url, server.url).code != 0)
    #expect(server.requestCount == 2)
  }
}
