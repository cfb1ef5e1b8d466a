import Foundation
import Lab
import Testing

/// Cost grows with the job and no faster. It is judged by counts and by memory.
@Suite(.sideBySide, .tags(.lengthy)) struct ScaleTests {
  static let isMeasurable = Client.sanitizerReports == nil && !Client.binary.hasSuffix("-warm")
  /// On a busy machine, each of thousands of exchanges with a server waits for a core.
  static let timeLimit: TimeInterval = 200

  let client: Client

  init() throws { client = try Client() }

  /// How many blocks of instructions a run executes. Counting each instruction takes twice as long.
  func work(seeing files: SystemFiles? = nil, _ arguments: any Arguments...) throws
    -> Double
  {
    // Most of a short run goes to translating the program, which these flags make cheaper.
    let flags = "--vex-guest-chase=no --vex-iropt-level=1 --vgdb=no"
    let counted = client.running(in: #"exec valgrind --tool=none --stats=yes \#(flags) "$@""#)
    var command = try (files?.applied(to: counted) ?? counted).command(
      "-s", arguments.flatMap(\.rawArguments))
    command.limit = Self.timeLimit
    let match = try command.check().err.firstMatch(of: /scheduler: ([\d,]+) event checks/)
    let count = match?.1.filter(\.isNumber)
    return try #require(count.flatMap { Double($0) })
  }

  /// Linear cost adds twice as much from 2 to 4 as from 1 to 2, and quadratic cost four times.
  func expectLinear(
    from size: Int, _ location: SourceLocation = #_sourceLocation, cost: (Int) throws -> Double
  ) rethrows {
    let costs = try [1, 2, 4].map { try cost($0 * size) }
    #expect(costs[2] - costs[1] < 2.6 * (costs[1] - costs[0]), "\(costs)", sourceLocation: location)
  }

  func peakMemory(_ arguments: any Arguments...) throws -> Double {
    let timed = client.running(in: #"exec /usr/bin/time -f %M "$@""#)
    var command = try timed.command("-s", arguments.flatMap(\.rawArguments))
    command.limit = Self.timeLimit
    return try #require(Double(command.check().errorLines.last ?? "")) / 1024
  }

  @Test(
    .enabled(if: isMeasurable),
    arguments: [[], ["-w", "%{header_json}"], ["--http-cache", "cache"]])
  func manyHeaders(flags: [String]) throws {
    // Newer versions of libcurl refuse more than 5,000 headers.
    try expectLinear(from: 1200) { count in
      let headers = (0..<count).map { "h\($0): 1" } + ["Cache-Control: max-age=0", "ETag: \"a\""]
      let url = try WebServer {
        Reply(status: $0["If-None-Match"] == nil ? 404 : 304, headers: headers)
      }.url(host: "localhost")
      return try work(flags, url, url)
    }
  }

  @Test(.enabled(if: isMeasurable)) func parallelRequestsSharePacketsAndTheirBodiesShareWrites()
    throws
  {
    let traced = client.running(in: #"exec strace -o calls -e trace=write,setsockopt "$@""#)
    let outcome = try traced.fetch("-Z", Network.shared().nginx.url("/?[1-1000]"))
    #expect(outcome.out == String(repeating: "hello from \(Nginx.www)\n", count: 1000))
    let calls = try client.home.read("calls").text
    let corked = calls.ranges(of: "TCP_CORK, [1]").count
    #expect(corked > 0 && corked == calls.ranges(of: "TCP_CORK, [0]").count)
    #expect(calls.ranges(of: "write(").count < 1000)
  }

  @Test(arguments: [[], ["-w", "%{urlnum}"]]) func readerThatLeavesEndsParallelTransfers(
    flags: [String]
  ) throws {
    let piped = client.running(in: #"{ "$@"; echo $? >code; } | head -c 10000 >/dev/null"#)
    _ = try piped.fetch("-Z", flags, Network.shared().nginx.url("/?[1-100000000]"))
    #expect(try client.home.read("code").text == "23\n")
  }

  @Test func headPastTheLimitIsRefused() throws {
    let header = "a: " + String(repeating: "x", count: 100)
    let server = try WebServer { _ in Reply(headers: Array(repeating: header, count: 4000)) }
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 56 && outcome.mentions("large response headers"), "\(outcome)")
  }

  @Test(.enabled(if: isMeasurable), arguments: ["localhost", "other.example"])
  func cookiesAreNotListedForEachCachedURL(domain: String) throws {
    let server = try WebServer(records: false) { _ in
      .text("ok", headers: ["Cache-Control: max-age=600"])
    }
    try client.home.write(
      "jar", (1...3000).map { "\(domain)\tFALSE\t/\($0)/\tFALSE\t0\tc\($0)\tv\n" }.joined())
    let request = ["-b", "jar", server.url("/[1-200]", host: "localhost")]
    #expect(try work("--http-cache", "cache", request) < 2 * work(request))
  }

  @Test(.enabled(if: isMeasurable), .isolated, arguments: [true, false])
  func hostsFileIsReadOnce(isSystems: Bool) throws {
    let lines = (1...20000).map { "127.0.0.1 h\($0).example" }.joined(separator: "\n")
    let own = try client.home.write("hosts", isSystems ? "" : lines)
    let files = try SystemFiles(Zone(), hosts: isSystems ? lines : "")
    func cost(names: Int) throws -> Double {
      try work(
        seeing: files, "--dry-run", "--resolver", "hosts,file=\(own)", "--http-cache", "c",
        "http://h[1-\(names)].example/")
    }
    #expect(try cost(names: 1000) < 2 * cost(names: 100))
  }

  @Test(.enabled(if: isMeasurable)) func blocksThatEachAddAPin() throws {
    let port = try WebServer(records: false).port
    try client.home.write("hosts", (1...2000).map { "127.0.0.1 x\($0).example\n" }.joined())
    try expectLinear(from: 300) { count in
      let blocks = (1...count).map {
        "resolve = h\($0).example:\(port):127.0.0.1\nurl = h\($0).example:\(port)\n"
      }
      try client.home.write("blocks", blocks.joined(separator: "next\n"))
      return try work("--resolver", "hosts,file=hosts", "-K", "blocks")
    }
  }

  @Test(.enabled(if: isMeasurable)) func longChainOfRedirectsWithLargeHeaders() throws {
    let padding = "Padding: " + String(repeating: "a", count: 50000)
    let server = try WebServer(records: false) { request in
      let number = Int(request.path.dropFirst()) ?? 0
      return number < 4000 ? .redirect(to: "/\(number + 1)", headers: [padding]) : .text("end")
    }
    #expect(
      try peakMemory("-L", "--max-redirs", "-1", "-w", "%header{location:all:,}", server.url()) < 64
    )
  }

  /// The smaller size is refused only under the cap on memory, which the sanitizer runs without.
  @Test(
    arguments: [
      ["-d", "@big"], ["--data-urlencode", "a@big"], ["--json", "@big", "--json", "1"],
    ], Client.sanitizerReports == nil ? [2048, 900] : [2048])
  func dataThatCannotBeHeldIsRefusedAtOnce(flags: [String], mebibytes: Int) throws {
    try client.home.writeSparse("big", size: mebibytes << 20)
    let outcome = try client.withLittleMemory.fetch(flags, WebServer().url())
    #expect(
      outcome.code == 26 && outcome.errorLines.count == 1 && outcome.mentions("-T "), "\(outcome)")
  }

  @Test(.enabled(if: isMeasurable)) func endlessDataIsRefusedWhenMemoryEnds() throws {
    let outcome = try client.withLittleMemory.fetch("-d", "@/dev/zero", WebServer().url())
    #expect(outcome.code == 26 && outcome.mentions("-T "), "\(outcome)")
  }

  @Test(
    .enabled(if: isMeasurable),
    arguments: [
      ["-K", "blank"], ["-H", "@blank"], ["-b", "blank"], ["--netrc-file", "blank"],
      ["--hsts", "blank"],
      ["--alt-svc", "blank"], ["--url", "@blank"], ["-F", "a=b;headers=@blank"],
      ["--resolver", "hosts,file=blank", "--ip", "127.0.0.1"], ["--proxy-header", "@blank"],
    ])
  func blankLinesCostNoMemory(flags: [String]) throws {
    try client.home.write("blank", Data(repeating: 10, count: 24 << 20))
    let outcome = try client.withLittleMemory.fetch(flags, WebServer().url())
    #expect(outcome.out == "ok" && outcome.err == "", "\(outcome)")
  }

  @Test(arguments: ["udp", "tcp"]) func parallelTransfersKeepWithinTheLimitOnFiles(scheme: String)
    throws
  {
    let (server, dns) = (
      try WebServer(records: false) { _ in Reply.text("+").delayed(by: 0.05) }, try DNSServer()
    )
    dns.zone.delay(by: 0.05)
    var command = try client.running(in: #"ulimit -n 1024 && exec "$@""#).command(
      "-sSZ", "--parallel-max", "300", "--no-fallback", "--resolver", "\(scheme)://\(dns.endpoint)",
      "http://h[1-1500].lab.example:\(server.port)/", "-o", "page#1")
    command.limit = 120
    let outcome = try command.run()
    #expect(
      outcome.err == "" && client.home.files().count { $0.hasPrefix("page") } == 1500, "\(outcome)")
  }
}
