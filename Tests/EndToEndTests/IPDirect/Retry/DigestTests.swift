import Foundation
import Lab
import Testing

/// Under `--expect-sha256`, nothing reaches its destination until the digest has passed.
@Suite(.sideBySide) struct DigestTests {
  let client: Client
  private let wrong = String(repeating: "0", count: 64)

  init() throws { client = try Client() }

  @Test(arguments: [100, 3_000_000], [[], ["-i"], ["-o", "/dev/stdout"], ["-C", "-"]])
  func pipeGetsNothingOfAWrongBody(size: Int, flags: [String]) throws {
    let outcome = try client.fetch("--expect-sha256", wrong, flags, FileServer([], size: size).url)
    #expect(outcome.code == 110)
    #expect(outcome.output.isEmpty)
  }

  @Test(arguments: [100, 3_000_000]) func slowPipeGetsAllOfARightOne(size: Int) throws {
    let server = try FileServer([], size: size)
    var user = client.running(in: #""$@" | (sleep 0.3; cat)"#)
    user.environment["TMPDIR"] = client.home.path
    let outcome = try user.fetch("--expect-sha256", server.digest(), server.url)
    // A failed comparison inside #expect would compute a diff of megabytes.
    let isWhole = outcome.output == server.body()
    #expect(isWhole, "\(outcome.err)")
    #expect(client.visibleFiles == [])
  }

  @Test func largeBodyNeedsATemporaryDirectory() throws {
    var user = client
    user.environment["TMPDIR"] = client.home["gone"]
    let (small, large) = try (FileServer([]), FileServer([], size: 3_000_000))
    #expect(try user.fetch("--expect-sha256", small.digest(), small.url).output == small.body())
    let outcome = try user.fetch("--expect-sha256", large.digest(), large.url)
    #expect(outcome.code == 23 && outcome.mentions("TMPDIR"), "\(outcome)")
    #expect(outcome.output.isEmpty)
  }

  @Test func fifoGetsNothingOfAWrongBody() throws {
    let script = #"mkfifo fifo && exec 3<>fifo; "$@"; echo "exit $?" >&3; head -n 1 <&3"#
    let outcome = try client.running(in: script)
      .fetch("--expect-sha256", wrong, "-o", "fifo", FileServer([], size: 100).url)
    #expect(outcome.out == "exit 110\n")
  }

  @Test(
    arguments: [FileServer.Step.newVersion, .cut(after: 40_000), .status(404)],
    [[], ["--remove-on-error"]])
  func olderFileSurvivesAFailure(step: FileServer.Step, flags: [String]) throws {
    let server = try FileServer([step])
    try client.home.write("file", "old")
    #expect(try client.fetch("--expect-sha256", server.digest(), flags, "-O", server.url).code != 0)
    #expect(try client.home.read("file").text == "old")
    #expect(client.visibleFiles == ["file"])
  }

  @Test func olderFileSurvivesCtrlC() throws {
    let server = try WebServer { _ in
      .script { write in
        _ = write(Data("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"))
        Thread.sleep(forTimeInterval: 20)
      }
    }
    try client.home.write("file", "old")
    let process = try client.command("--expect-sha256", wrong, "-o", "file", server.url()).start()
    try #require(eventually { client.visibleFiles.count == 2 })
    process.signal(SIGINT)
    #expect(try process.wait().code == -Int(SIGINT))
    #expect(client.visibleFiles == ["file"])
    #expect(try client.home.read("file").text == "old")
  }

  @Test func rightBodyReplacesTheFileBehindALinkAndKeepsItsMode() throws {
    let server = try FileServer([])
    try #require(chmod(try client.home.write("real/tool", "old"), 0o751) == 0)
    try #require(symlink("real/tool", client.home["file"]) == 0)
    #expect(try client.fetch("--expect-sha256", server.digest(), "-O", server.url).code == 0)
    #expect(try client.home.read("real/tool") == server.body())
    #expect(try Command("stat", "-c", "%a", client.home["real/tool"]).check().out == "751\n")
    #expect(client.visibleFiles == ["real/tool"])
  }

  @Test(.isolated) func mountedFileIsOverwritten() throws {
    let server = try FileServer([])
    try client.home.write("real", "old")
    try client.home.write("file", "")
    var user = client.running(in: #"mount --bind real file && exec "$@""#)
    user.program = ["unshare", "--mount"] + user.program
    #expect(try user.fetch("--expect-sha256", server.digest(), "-O", server.url).code == 0)
    #expect(try client.home.read("real") == server.body())
    #expect(client.visibleFiles == ["file", "real"])
  }

  @Test func noClobberTakesAFreeName() throws {
    let server = try FileServer([])
    try client.home.write("file", "old")
    let outcome = try client.fetch(
      "--expect-sha256", server.digest(), "--no-clobber", "-O", "-w", "%{filename_effective}",
      server.url)
    #expect(outcome.out == "file.1")
    #expect(try client.home.read("file").text == "old")
    #expect(try client.home.read("file.1") == server.body())
  }

  @Test(arguments: FileServer.Validator.allCases)
  func cutBodyGoesOnByItsSizeAlone(validator: FileServer.Validator) throws {
    let server = try FileServer([.cut(after: 40_000)], validator: validator)
    let outcome = try client.retrying("--expect-sha256", server.digest(), server.url)
    #expect(outcome.code == 0 && outcome.output == server.body())
    #expect(server.offsets == [0, 40_000])
  }

  @Test func twoVersionsFailTheDigestAndStartAgain() throws {
    let server = try FileServer([.cut(after: 40_000), .newVersion], validator: .none)
    #expect(
      try client.retrying("--expect-sha256", server.digest(1), server.url).output == server.body(1))
    #expect(server.offsets == [0, 40_000, 0])
  }

  @Test func underContinueTheFileGrowsInPlace() throws {
    let server = try FileServer([.cut(after: 40_000)])
    let arguments = try ["--expect-sha256", server.digest(), "-C", "-", "-O", server.url]
    #expect(try client.fetch(arguments).code == 18)
    #expect(try client.home.read("file") == server.body().prefix(40_000))
    #expect(try client.fetch(arguments).code == 0)
    #expect(try client.home.read("file") == server.body())
  }

  @Test(arguments: [(0, 0), (1, 1)]) func skipExistingChecksTheFile(version: Int, requests: Int)
    throws
  {
    let server = try FileServer([])
    for check in try [["--expect-sha256", server.digest()], ["--expect-body", "A"]] {
      let before = server.offsets.count
      try client.home.write("file", server.body(version))
      #expect(try client.fetch("--skip-existing", check, "-O", server.url).code == 0)
      #expect(try client.home.read("file") == server.body())
      #expect(server.offsets.count - before == requests)
    }
  }
}
