import Foundation
import Lab
import Testing

/// What a run makes of the files that an earlier one has left.
@Suite(.sideBySide) struct LaterRunTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(.extendedAttributes, arguments: [FileServer.Validator.tag, .date], [false, true])
  func downloadStartsAgainOnlyIfItHasChanged(validator: FileServer.Validator, isChanged: Bool)
    throws
  {
    let server = try FileServer(
      [.cut(after: 40_000), isChanged ? .newVersion : .good], validator: validator)
    #expect(try client.fetch("-O", server.url).code == 18)
    #expect(try client.fetch("-C", "-", "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body(isChanged ? 1 : 0))
    #expect(server.offsets == [0, 40_000] + (isChanged ? [0] : []))
    #expect(try Command("getfattr", "-d", client.home["file"]).check().out == "")
  }

  @Test(.extendedAttributes) func killedDownloadKnowsItsVersion() throws {
    let stalled = Reply.script { write in
      _ = write(Data("HTTP/1.1 200 OK\r\nETag: a\r\nContent-Length: 6\r\n\r\nold"))
      Thread.sleep(forTimeInterval: 20)
    }
    let rest = Reply.text("NEW", status: 206, headers: ["ETag: b", "Content-Range: bytes 3-5/6"])
    let server = try WebServer.replying(stalled, rest, .text("newNEW"))
    let process = try client.plain.command("-o", "file", server.url()).start()
    try #require(eventually { (try? client.home.read("file").text) == "old" })
    process.signal(SIGKILL)
    _ = try process.wait()
    #expect(try client.fetch("-C", "-", "-o", "file", server.url()).code == 0)
    #expect(try client.home.read("file").text == "newNEW")
  }

  @Test(
    .extendedAttributes, arguments: [FileServer.Step.status(404), .cut(after: 40_000)],
    [
      ["-C", "-"], ["--skip-existing"], ["-H", #"If-None-Match: "v0""#],
    ])
  func unfinishedFileIsNeverTakenForTheBody(step: FileServer.Step, flags: [String]) throws {
    let server = try FileServer([step])
    _ = try client.fetch("-O", server.url)
    #expect(try client.fetch(flags, "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body())
  }

  @Test(arguments: [("1999-01-01", [5, 0]), ("2001-01-01", [5])])
  func fileFromElsewhereGoesOnUnlessTheServersIsNewer(written: String, offsets: [Int]) throws {
    // The server's file is of the year 2000.
    let server = try FileServer([], validator: .date)
    let path = try client.home.write("file", server.body().prefix(5))
    try Command("touch", "-d", written, path).check()
    #expect(try client.fetch("-C", "-", "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body())
    #expect(server.offsets == offsets)
  }

  @Test(.extendedAttributes, arguments: [FileServer.Step.status(404), .cut(after: 40_000)])
  func fileThatWasRewrittenIsNoLongerUnfinished(step: FileServer.Step) throws {
    let server = try FileServer([step])
    _ = try client.fetch("-O", server.url)
    try Command("sh", "-c", #"echo mine >"$0""#, client.home["file"]).check()
    #expect(try client.fetch("--skip-existing", "-O", server.url).code == 0)
    #expect(try client.home.read("file").text == "mine\n")
  }

  @Test(.extendedAttributes) func loginPageDoesNotReplaceAnUnfinishedFile() throws {
    let server = try FileServer([.cut(after: 40_000), .status(200)])
    _ = try client.fetch("-O", server.url)
    #expect(try client.fetch("-C", "-", "-O", server.url).code == 33)
    #expect(try client.home.read("file").count == 40_000)
  }

  @Test(.extendedAttributes) func redirectToAnotherFileStartsAgain() throws {
    // The two files have the same size and tag.
    let first = try FileServer([.cut(after: 40_000), .newVersion], validator: .weakTag)
    let latest = try WebServer.replying(
      .redirect(to: first.url + "-1"), .redirect(to: first.url + "-2"),
      .redirect(to: first.url + "-2"))
    _ = try client.fetch("-L", "-o", "file", latest.url())
    #expect(try client.fetch("-L", "-C", "-", "-o", "file", latest.url()).code == 0)
    #expect(first.offsets == [0, 40_000, 0])
  }

  @Test func finishedFileIsNotContinuedByAnotherTagsBody() throws {
    let server = try FileServer([.good, .good, .newVersion], size: 10)
    let arguments = ["-C", "-", "--etag-save", "tag", "--etag-compare", "tag", "-O", server.url]
    for version in [0, 0, 1] {
      #expect(try client.fetch(arguments).code == 0)
      #expect(try client.home.read("file") == server.body(version))
    }
  }

  @Test func retryWithoutAValidatorStartsAgain() throws {
    let server = try FileServer([.cut(after: 40_000), .newVersion], validator: .none)
    #expect(try client.retrying("-C", "-", "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body(1))
  }

  @Test func shortRangeIsAFailureFromWhichTheNextRunGoesOn() throws {
    let server = try FileServer([.shortRange(2)], size: 10)
    try client.home.write("file", server.body().prefix(5))
    let outcome = try client.fetch("-f", "-C", "-", "-O", server.url)
    #expect(outcome.code == 18 && outcome.mentions("7 of 10"), "\(outcome)")
    #expect(try client.fetch("-f", "-C", "-", "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body())
  }

  @Test func fileThatIsLongerThanTheServersStartsAgain() throws {
    let server = try FileServer([], size: 3)
    try client.home.write("file", "12345")
    #expect(try client.fetch("-f", "-C", "-", "-O", server.url).code == 0)
    #expect(try client.home.read("file") == server.body())
  }

  @Test func bytesPastTheTotalAreAFailure() throws {
    let server = try WebServer { _ in
      .raw("HTTP/1.1 206 Lab\r\nContent-Range: bytes 5-9/10\r\n\r\n0123456789")
    }
    try client.home.write("file", "01234")
    #expect(try client.fetch("-C", "-", "-o", "file", server.url()).code == 8)
    #expect(try client.home.read("file").text == "01234")
  }

  @Test(arguments: [Reply.text("0123456789"), Reply(status: 503), Reply(status: 204)])
  func responseWithoutTheRangeLeavesTheFile(reply: Reply) throws {
    try client.home.write("file", "01234")
    #expect(try client.fetch("-C", "-", "-o", "file", WebServer.replying(reply).url()).code == 33)
    #expect(try client.home.read("file").text == "01234")
  }

  @Test(arguments: [
    (FileServer.Step.good, ["--remove-on-error", "--budget", "total=0ms"]),
    (.cut(after: 40_000), []), (.status(404), []),
  ])
  func noTagStaysWithoutItsFile(step: FileServer.Step, flags: [String]) throws {
    let server = try FileServer([step])
    let arguments = ["--etag-save", "tag", "--etag-compare", "tag", "-O", server.url]
    try client.home.write("tag", step == .status(404) ? #""v0""# : "other")
    _ = try client.fetch(flags, arguments)
    #expect(try client.home.read("tag").isEmpty)
    #expect(try client.fetch(arguments).code == 0)
    #expect(try client.home.read("file") == server.body())
  }

  @Test(arguments: [
    ["-C", "-", "-r", "2-7", "-O"], ["--etag-save", "tag", "URL"],
    ["--etag-compare", "tag", "URL"],
    ["--netrc-file", "gone"], ["--netrc-optional", "--netrc-file", "gone"],
  ])
  func commandThatCannotBeRightIsRefused(flags: [String]) throws {
    let server = try WebServer()
    let outcome = try client.fetch(flags.map { $0 == "URL" ? server.url() : $0 }, server.url())
    #expect(outcome.code == 2 && outcome.errorLines.count == 1, "\(outcome)")
    #expect(server.requests.isEmpty)
  }

  @Test func oneTagCannotServeAGlobButEachOperationHasItsOwn() throws {
    let server = try WebServer()
    #expect(try client.fetch("--etag-save", "tag", server.url("/[1-2]")).code == 2)
    let twice = ["--etag-save", "a", server.url(), "--next", "--etag-save", "b", server.url()]
    #expect(try client.fetch(twice).out == "okok")
  }

  @Test func defaultsOfThoseKindsGiveWay() throws {
    let server = try WebServer()
    try client.home.write(".curlrc", "netrc-file = gone\netag-save = tag\ncontinue-at = -\n")
    let outcome = try client.fetch("-r", "0-1", server.url(), server.url())
    #expect(outcome.out == "okok" && outcome.warnings.count == 1, "\(outcome)")
  }
}
