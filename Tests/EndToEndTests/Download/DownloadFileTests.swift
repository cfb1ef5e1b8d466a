import Foundation
import Lab
import Testing

/// The files of a download, after failures and kills.
@Suite(.sideBySide) struct DownloadFileTests {
  let client: Client

  init() throws { client = try Client() }

  /// Leaves a part file with the first bytes, and then mends the server.
  private func interrupted(_ flags: any Arguments..., headers: [String] = []) throws -> Edges {
    let edges = try Edges([Edge(fault: .cutting(after: 400_000), headers: headers)])
    let outcome = try client.download(edges, "--retry", "0", flags.flatMap(\.rawArguments))
    #expect(outcome.code == 18 && outcome.mentions("400000 bytes are kept"), "\(outcome)")
    edges.edges.update { $0[0].fault = nil }
    return edges
  }

  @Test func sameCommandFetchesOnlyTheRest() throws {
    try client.home.write("file", "old")
    let edges = try interrupted()
    #expect(client.savedFiles == ["file", "file.ipcurl-part", "file.ipcurl-state"])
    #expect(try client.home.read("file").text == "old")
    let outcome = try client.download(
      edges, "--expect-sha256", edges.digest(), "--expect-status", "200", "-w", "%{size_download}")
    #expect(outcome.out == "\(edges.size)" && client.hasOnly(edges.body()), "\(outcome)")
    #expect(edges.sent == [edges.size])
  }

  enum Change: CaseIterable { case newVersion, otherURL, damagedState, noState, shortPart, noPart }

  @Test(arguments: Change.allCases) func bytesThatAreInDoubtAreFetchedAgain(change: Change) throws {
    let edges = try interrupted(change == .otherURL ? ["--url-query", "id=2"] : [String]())
    switch change {
    case .newVersion: edges.edges.update { $0[0].version = 1 }
    case .otherURL: try client.home.write("file.ipcurl-part", Data(count: 400_000))
    case .damagedState:
      let state = try client.home.read("file.ipcurl-state").text
      try client.home.write("file.ipcurl-state", state.replacing("0-399999", with: "0-299999"))
      try client.home.write("file.ipcurl-part", Data(count: 400_000))
    case .noState: try FileManager.default.removeItem(atPath: client.home["file.ipcurl-state"])
    case .shortPart: try client.home.write("file.ipcurl-part", "short")
    case .noPart: try FileManager.default.removeItem(atPath: client.home["file.ipcurl-part"])
    }
    let outcome = try client.download(edges)
    #expect(
      outcome.code == 0 && client.hasOnly(edges.body(change == .newVersion ? 1 : 0)), "\(outcome)")
  }

  @Test(arguments: [
    (Reply(status: 404), 22), (.text("Please log in"), 33), (Reply(status: 204), 22),
  ])
  func errorPageLosesNothing(reply: Reply, exit: Int) throws {
    let edges = try interrupted()
    edges.gate.value = { _ in reply }
    #expect(try client.download(edges).code == exit && !client.savedFiles.contains("file"))
    edges.gate.value = { _ in nil }
    #expect(try client.download(edges).code == 0 && client.hasOnly(edges.body()))
    #expect(edges.sent == [edges.size])
  }

  @Test(arguments: [true, false]) func failureLeavesTheOldFileAlone(hasWrongDigest: Bool) throws {
    try client.home.write("file", "old")
    let edges = try Edges([Edge(fault: hasWrongDigest ? nil : .status(404))])
    let outcome = try client.download(edges, "--expect-sha256", edges.digest(1))
    #expect(
      outcome.code == (hasWrongDigest ? 110 : 22) && client.hasOnly(Data("old")), "\(outcome)")
    #expect(edges.requests.count == 1)
  }

  @Test(arguments: [0, 1]) func pipeGetsNothingBeforeTheDigestHasPassed(version: Int) throws {
    let edges = try Edges([Edge(fault: .cutting(after: 400_000))])
    let outcome = try client.download(edges, "-o", "-", "--expect-sha256", edges.digest(version))
    #expect(outcome.code == (version == 0 ? 0 : 110), "\(outcome.err)")
    #expect(outcome.output == (version == 0 ? edges.body() : Data()))
  }

  @Test(.isolated) func fullDiskLeavesTheOldFileAndTheSameCommandFinishes() throws {
    let edges = try Edges([Edge()])
    let script = """
      mkdir disk && mount -t tmpfs -o size=512k none disk && echo old > disk/file || exit
      "$@"; echo $? $(cat disk/file)
      mount -o remount,size=4m disk && "$@" && cp disk/file file && ls disk
      """
    var inNamespace = client.running(in: script)
    inNamespace.program = ["unshare", "-m"] + inNamespace.program
    let outcome = try inNamespace.download(edges, "-o", "disk/file")
    #expect(outcome.out == "23 old\nfile\n" && outcome.mentions("No space"), "\(outcome)")
    #expect(edges.requests.last?["Range"] != nil)
    #expect(client.hasOnly(edges.body()))
  }

  @Test(arguments: 0..<6 as Range<UInt64>) func killAtAnyMomentLosesNothing(seed: UInt64) throws {
    var dice = Dice(seed: seed)
    let edges = try Edges(
      [Edge(rate: slowRate), Edge(rate: slowRate, version: dice.pick([0, 0, 1]))], size: 2 << 20)
    try client.home.write("file", "old")
    for _ in 0..<4 {
      let process = try client.downloading(edges).start()
      Thread.sleep(forTimeInterval: Double(dice.pick(Array(0..<900))) / 1000)
      process.signal(dice.pick([SIGKILL, SIGKILL, SIGINT]))
      _ = try process.wait()
      #expect(try [Data("old"), edges.body(), edges.body(1)].contains(client.home.read("file")))
    }
    edges.edges.value = [Edge(), Edge()]
    #expect(try client.download(edges).code == 0 && client.hasOnly(edges.body()))
  }

  @Test func killedRunIsResumedAndASecondRunIsRefused() throws {
    let edges = try Edges([Edge(fault: .stalling(after: 400_000))])
    let first = try client.downloading(edges, "--split", "1", "--url-query", "token=hunter2")
      .start()
    #expect(
      eventually { (try? client.home.read("file.ipcurl-state").text.contains("0-399999")) == true })
    let second = try client.download(edges)
    #expect(second.code == 23 && second.mentions("another download") && edges.requests.count == 1)
    first.signal(SIGKILL)
    _ = try first.wait()
    #expect(try !client.home.read("file.ipcurl-state").text.contains("hunter2"))
    edges.edges.value = [Edge()]
    #expect(try client.download(edges, "--url-query", "token=hunter2").code == 0)
    #expect(client.hasOnly(edges.body()) && edges.sent == [edges.size])
  }

  @Test(arguments: [
    ("filename=\"../../a b\"", "a b"), ("filename=x; filename*=UTF-8''..%2F%E2%82%AC.iso", "€.iso"),
    ("filename*=iso-8859-1'en'%A3%00", "£_"), ("filename*=UTF-8''%2E%2E; filename=y", "y"),
  ])
  func nameFromTheServerStaysInTheDirectoryAndIsResumed(parameters: String, name: String) throws {
    let flags = ["-J", "--output-dir", "out", "--create-dirs"]
    let edges = try interrupted(flags, headers: ["Content-Disposition: attachment; \(parameters)"])
    #expect(try client.download(edges, flags).code == 0 && client.savedFiles == ["out/" + name])
    #expect(try client.home.read("out/" + name) == edges.body())
    #expect(edges.requests.last?["Range"] == "bytes=400000-\(edges.size - 1)")
    #expect(try client.download(edges, flags).code == 23 && client.savedFiles.count == 1)
  }

  @Test func linkInPlaceOfThePartFileIsNotFollowed() throws {
    try client.home.write("other", "mine")
    try FileManager.default.createSymbolicLink(
      atPath: client.home["file.ipcurl-part"], withDestinationPath: "other")
    #expect(
      try client.download(Edges([Edge()])).code == 23 && client.home.read("other").text == "mine")
  }

  @Test func removeOnErrorLeavesNoPartFile() throws {
    let edges = try Edges([Edge(fault: .cutting(after: 400_000))])
    #expect(try client.download(edges, "--retry", "0", "--remove-on-error").code == 18)
    #expect(client.savedFiles == [])
  }

  @Test func unchangedFileIsLeftAsItIs() throws {
    let edges = try Edges([Edge(fault: .cutting(after: 400_000))])
    let flags = ["--etag-save", "tag", "--etag-compare", "tag", "-w", "%{http_code}"]
    #expect(
      try [client.download(edges, flags).out, client.download(edges, flags).out] == ["200", "304"])
    #expect(try client.home.read("file") == edges.body() && client.savedFiles == ["file", "tag"])
  }

  @Test(arguments: [
    ["-d", "a"], ["-I"], ["-X", "DELETE"], ["-r", "0-9"], ["-H", "Range: bytes=0-9"], ["-i"],
    ["-C", "5"],
    ["--fail-with-body"], ["--raw"], ["--split", "17"], ["--split", "0"], ["--probe"],
  ])
  func flagThatWouldNotGiveTheFileIsRefused(flags: [String]) throws {
    let edges = try Edges([Edge()])
    let outcome = try client.download(edges, flags)
    #expect(
      outcome.code == 2 && outcome.errorLines.count == 1 && edges.requests.isEmpty, "\(outcome)")
  }

  @Test func meterShowsTheAddressesInUse() throws {
    let edges = try Edges([Edge(rate: slowRate), Edge(rate: slowRate)], size: 3 << 19)
    let outcome = try client.download(edges, "--no-silent")
    #expect(outcome.err.contains(#/\[#+ *\].*/s .* left  127\.0\.0\.\d (\+1|127)/#), "\(outcome)")
  }
}
