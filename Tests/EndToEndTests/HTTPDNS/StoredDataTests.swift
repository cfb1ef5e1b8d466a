import Foundation
import Lab
import Testing

/// The DNS cache, the cookie jar and the HSTS file are whole after any mishap.
@Suite(.sideBySide) struct StoredDataTests {
  private static let entries = 300

  let resolver: MockResolver
  let server: WebServer
  let client: Client
  /// Reads and writes everything under `data`.
  let options: [String]

  init() throws {
    resolver = try MockResolver(.tencent())
    server = try WebServer(tls: .valid) { _ in
      .text(
        "ok",
        headers: [
          "Set-Cookie: new=1", "Strict-Transport-Security: max-age=999",
        ])
    }
    client = try Client(resolver)
    options = [
      "--dns-cache", "data/dns", "-b", "data/jar", "-c", "data/jar", "--hsts", "data/hsts",
      server.url(),
    ]
  }

  private func writeFiles() throws {
    let lines = [
      "jar": "NAME\tFALSE\t/\tFALSE\t0\tkey\tvalue\n", "hsts": "NAME \"20990101 00:00:00\"\n",
    ]
    for (file, line) in lines {
      let text = (0..<Self.entries).map { line.replacing("NAME", with: "kept-\($0).example") }
      try client.home.write("data/\(file)", text.joined())
    }
  }

  private func expectWholeFiles(_ location: SourceLocation = #_sourceLocation) throws {
    for file in ["jar", "hsts"] {
      let text = try client.home.read("data/\(file)").text
      let kept = text.split(separator: "\n").count { $0.contains("kept-") }
      let isWhole = kept == Self.entries && text.hasSuffix("\n")
      #expect(isWhole, "\(file) has \(kept) entries", sourceLocation: location)
    }
  }

  @Test(
    .tags(.runsAlone),
    .enabled(if: Client.sanitizerReports == nil, "one process shows the sanitizer the same code"))
  func hundredProcessesShareThem() throws {
    try writeFiles()
    // The processes share the cores, so a lookup can last as long as all of them together.
    let command = try client.command(
      "-sS", "--cacert", Certificate.authority.file, "--no-fallback", "--refresh",
      "--resolver-timeout", 150, options)
    for process in try (0..<100).map({ _ in try command.start() }) {
      let outcome = try process.wait()
      #expect(outcome.out == "ok" && outcome.err == "", "\(outcome)")
    }
    try expectWholeFiles()
    #expect(try client.source(options) == "cache")
    #expect(!client.home.files().contains { $0.hasSuffix(".tmp") })
  }

  @Test(arguments: [SIGKILL, SIGTERM]) func signalAtAnyMoment(number: Int32) throws {
    try writeFiles()
    let command = try client.command(
      "-sS", "--cacert", Certificate.authority.file, "--refresh", options)
    let length = try command.check().seconds
    var wasStopped = false
    for step in 0..<20 {
      let process = try command.start()
      Thread.sleep(forTimeInterval: min(length, 0.1) * Double(step) / 19)
      process.signal(number)
      let outcome = try process.wait()
      #expect([0, -Int(number)].contains(outcome.code), "\(outcome)")
      wasStopped = wasStopped || outcome.code != 0
      try expectWholeFiles()
    }
    #expect(wasStopped)
    #expect(try client.source(options) == "cache")
  }

  /// With one page free, each file can be begun and not finished.
  @Test(.isolated, arguments: [0, 4096]) func fullDisk(room: Int) throws {
    try Command("mkdir", client.home["data"]).check()
    try Command("mount", "-t", "tmpfs", "-o", "size=256k", "none", client.home["data"]).check()
    defer { _ = try? Command("umount", "--lazy", client.home["data"]).run() }
    try writeFiles()
    #expect(try client.source(options) == "httpdns")
    try client.home.write("data/room", Data(count: room))
    _ = try Command("cp", "/dev/zero", client.home["data/filler"]).run()
    try client.home.write("data/room", "")
    let before = client.home.files()

    let outcome = try client.fetch("--refresh", options)
    #expect(outcome.code == 23 && outcome.out == "ok", "\(outcome)")
    #expect(outcome.mentions("Cannot save the cookie jar 'data/jar'"), "\(outcome)")
    #expect(outcome.warnings.count { $0.contains("No space left") } == 1, "\(outcome)")
    try expectWholeFiles()
    #expect(client.home.files() == before)
    #expect(try client.source("--dns-cache", "data/dns", server.url()) == "cache")
  }

  @Test(arguments: [
    ("key=value; other=value", 1), (#"[{"name":"key"}]"#, 1), ("# Empty\n\n", 0),
    ("#HttpOnly_a.example\tFALSE\t/\tFALSE\t0\tkey\t", 0), ("HTTP/1.1 200 OK\nA: b", 0),
    ("set-cookie: key=value; domain=a.example", 0),
  ])
  func cookieFileInAnotherFormatIsAnnounced(text: String, warnings: Int) throws {
    let outcome = try client.fetch("-b", client.home.write("jar", text), server.url())
    #expect(outcome.out == "ok" && outcome.warnings.count == warnings, "\(outcome)")
  }

  @Test func cacheRecordThatWasCutOrChangedIsAMiss() throws {
    let changes: [(Data) -> Data] = [
      { _ in Data() }, { $0.dropLast(9) }, { $0 + $0 }, { $0 + Data(count: 1 << 20) },
      { Data($0.text.replacing("127.0.0.1", with: "127.0.0.2")) },
      { Data($0.text.replacing("ipcurl-dns 1", with: "ipcurl-dns 2")) },
    ]
    _ = try client.fetch(server.url())
    for change in changes {
      for file in client.home.files() {
        try client.home.write(file, change(client.home.read(file)))
      }
      #expect(try client.source(server.url()) == "httpdns")
    }
  }

  @Test(arguments: ["mkfifo", "mkdir", "ln -s /dev/zero"])
  func cacheRecordThatIsNoFileIsAMiss(maker: String) throws {
    _ = try client.fetch(server.url())
    for file in client.home.files() {
      try Command("sh", "-c", #"rm "$0" && \#(maker) "$0""#, client.home[file]).check()
    }
    #expect(try client.source(server.url()) == "httpdns")
  }

  @Test(arguments: ["g+w", "o+w"]) func cacheThatOthersCanWriteToIsNotTrusted(mode: String) throws {
    _ = try client.fetch(server.url())
    try Command("chmod", mode, client.home[".cache/ipcurl"]).check()
    let outcome = try client.fetch("-w", " %{dns_source}", server.url())
    #expect(outcome.out == "ok httpdns" && outcome.mentions("another user"), "\(outcome)")

    try Command("chmod", "go-w", client.home[".cache/ipcurl"]).check()
    #expect(try client.source(server.url()) == "cache")
    try Command("chmod", mode, client.home.files().map { client.home[$0] }).check()
    #expect(try client.source(server.url()) == "httpdns")
  }
}
