import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct HTTPCacheStorageTests {
  static let head = "HTTP/1.1 200 OK\r\n\(freshForAnHour)\r\n"

  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [
    ("Content-Length: 9\r\n\r\nhalf", 0), ("Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n", 0),
    ("\r\nhalf", 0), ("Transfer-Encoding: chunked\r\n\r\n3\r\nall\r\n0\r\n\r\n", 1),
  ])
  func onlyABodyKnownToBeWholeIsStored(rest: String, entries: Int) throws {
    let server = try WebServer { _ in .raw(Self.head + rest) }
    #expect(try client.cached(server.url()).out.hasSuffix("|miss"))
    #expect(client.storedReplies.count == entries && client.cacheDrafts.isEmpty)
  }

  @Test func damageIsAMiss() throws {
    let server = try WebServer.tagged(freshForAnHour)
    _ = try client.cached(server.url())
    let file = try #require(client.storedReplies.first)
    let whole = try client.home.read(file).text
    for damaged in [
      "", String(whole.dropLast()), whole + "x", whole.replacing("body", with: "bods"),
      whole.replacing("3600", with: "3601"), whole.replacing("http 1", with: "http 2"),
    ] {
      try client.home.write(file, damaged)
      #expect(try client.cached(server.url()).out == "body|miss")
      #expect(try client.cached(server.url()).out == "body|hit")
    }
  }

  @Test(arguments: [SIGKILL, SIGINT])
  func killInMidBodyLeavesTheOldReply(signal: Int32) throws {
    let isOver = Locked(false)
    let server = try WebServer { request in
      guard request["Pragma"] != nil else { return .text("old", headers: [freshForAnHour]) }
      return .script { write in
        _ = write(Data(Self.head + "Content-Length: 9\r\n\r\nhalf"))
        _ = eventually(within: 60) { isOver.value }
      }
    }
    _ = try client.cached(server.url())
    let process = try client.command(
      "--http-cache", "store", "-o", "out", "-H", "Pragma: no-cache", server.url()
    ).start()
    #expect(eventually { (try? client.home.read("out")) == Data("half") })
    process.signal(signal)
    _ = try process.wait()
    isOver.value = true
    #expect(client.cacheDrafts.count == (signal == SIGKILL ? 1 : 0))
    #expect(try client.cached(server.url()).out == "old|hit")
  }

  @Test(.tags(.runsAlone)) func aHundredProcessesEachGetAWholeReply() throws {
    let server = try WebServer { request in
      let body = String(repeating: request["Accept"] ?? "", count: 20000)
      return .text(body, headers: [freshForAnHour, "Vary: Accept"])
    }
    let processes = try (0..<100).map { number in
      try client.command(
        "-sS", "--http-cache", "store", "--ip", "127.0.0.1", "-H", "Accept: \(number % 3)",
        number % 4 == 0 ? ["-H", "Pragma: no-cache"] : [], number % 10 == 9 ? ["-d", "x"] : [],
        server.url()
      ).start()
    }
    for (number, process) in processes.enumerated() {
      let outcome = try process.wait()
      let isWhole = outcome.out == String(repeating: "\(number % 3)", count: 20000)
      #expect(isWhole && outcome.err.isEmpty, "\(outcome)")
    }
    #expect(client.cacheDrafts.isEmpty)
  }

  @Test(.enabled(if: Lab.isIsolated)) func fullDiskCostsOnlyTheEntry() throws {
    let (body, store) = (Data.binary(count: 300_000), client.home["store"])
    let server = try WebServer { _ in Reply(headers: [freshForAnHour], body: body) }
    mkdir(store, 0o700)
    try Command("mount", "-t", "tmpfs", "-o", "size=64k,mode=700", "none", store).check()
    defer { _ = try? Command("umount", store).run() }
    let outcome = try client.cached(server.url())
    #expect(outcome.code == 0 && outcome.output == body + Data("|miss"))
    #expect(outcome.warnings.count == 1 && outcome.mentions("No space left"))
    #expect(client.storedReplies.isEmpty && client.cacheDrafts.isEmpty)
  }

  @Test func fileInPlaceOfTheDirectoryTurnsTheCacheOff() throws {
    try client.home.write("store", "mine")
    let outcome = try client.cached(WebServer().url())
    #expect(outcome.out == "ok|bypass" && outcome.warnings.count == 1, "\(outcome)")
  }

  @Test(arguments: [(10, 100 << 20, 4), (5000, 0, 3839)])
  func pruningBoundsOurOwnFilesAndSparesOthers(count: Int, size: Int, kept: Int) throws {
    mkdir(client.home["store"], 0o700)
    let foreign = ["store/notes.txt", "store/a-b.ipcurl", "store/draft.tmp"]
    let ours = (0..<count).map { String(format: "store/%032x-%032x.ipcurl", $0, $0) }
    for name in foreign + ours {
      let file = open(client.home[name], O_CREAT | O_WRONLY, 0o600)
      let past = timespec(tv_sec: 1000, tv_nsec: 0)
      #expect(ftruncate(file, size) == 0 && futimens(file, [past, past]) == 0 && close(file) == 0)
    }
    let server = try WebServer.tagged(freshForAnHour)
    #expect(try client.cached(server.url(), server.url()).out == "body|missbody|hit")
    let left = Set(client.home.files(under: "store"))
    #expect(left.isSuperset(of: foreign) && left.intersection(ours).count == kept)
  }

  @Test func pruningComesRoundAgain() throws {
    let server = try WebServer { _ in .text("", headers: [freshForAnHour]) }
    _ = try client.cached(server.url())
    let name = String(format: "store/%032x-%032x.ipcurl", 0, 0)
    try client.home.writeSparse(name, size: 600 << 20)
    #expect(try client.cached("-Z", server.url("/[1-256]")).code == 0)
    #expect(client.storedReplies.count == 257 && !client.storedReplies.contains(name))
  }
}
