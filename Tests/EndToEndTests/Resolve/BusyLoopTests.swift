import Foundation
import Lab
import Testing

/// A new request gets through while fast downloads keep the loop busy. They end only once it has.
@Suite(.sideBySide, .serialized, .tags(.lengthy)) struct BusyLoopTests {
  enum Trouble: CaseIterable { case silentFirstAddress, wrongAnswer, silentFirstResolver }

  let site: WebServer
  let flood: Flood

  init() throws {
    let site = try WebServer(
      tls: .valid, address: Lab.uniqueAddress(), port: Lab.isIsolated ? 443 : nil)
    self.site = site
    flood = try Flood { !site.requests.isEmpty }
  }

  func client(with trouble: Trouble) throws -> Client {
    let silent = try FaultyAddress(.silent, address: Lab.uniqueAddress(), port: site.port).address
    let given = trouble == .silentFirstAddress ? [silent, site.address] : [silent]
    let first = try MockResolver(
      zone: Zone(["*": given]), fault: trouble == .silentFirstResolver ? .stall : nil)
    return try Client(first, MockResolver(zone: Zone(["*": [site.address]]), name: "second"))
  }

  @Test(arguments: Trouble.allCases) func besideThirtyDownloads(trouble: Trouble) throws {
    defer { flood.stop() }
    let outcome = try client(with: trouble).fetch(
      "-Z", "--parallel-immediate", "-m", 20, "--no-fallback", "--out-null", flood.urls(30),
      site.url())
    #expect(outcome.code == 0 && outcome.out == "ok", "\(outcome)")
  }

  @Test(.isolated, arguments: Trouble.allCases) func besideSixteenDownloadsThroughTheProxy(
    trouble: Trouble
  ) throws {
    defer { flood.stop() }
    let proxy = try ServedProxy(client(with: trouble), "--no-fallback")
    let load = try Client(program: "curl").command(
      "-sZ", "--parallel-immediate", "-p", "-x", proxy.url, "-o", "/dev/null", flood.urls(16)
    ).start()
    #expect(eventually { flood.count == 16 })
    #expect(try proxy.curl("-m", 20, site.url()).out == "ok")
    flood.stop()
    #expect(try load.wait().code == 0)
  }

  @Test(arguments: ["--http1.1", "--http2"], [[], ["--parallel-immediate"]])
  func transfersThatYieldKeepTheirBytes(version: String, flags: [String]) throws {
    let nginx = try Network.shared().nginx
    let name = "\(Lab.uniqueName()).bin"
    let body = (0..<1_000_000).map { "\($0)\n" }.joined()
    try nginx.files.write(name, body)
    let outcome = try Client(MockResolver()).fetch(
      "-Z", version, flags, "--expect-sha256", Crypto.digest("SHA256", Data(body)).hex,
      "--out-null",
      nginx.url("/files/\(name)?[1-24]"))
    #expect(outcome.code == 0, "\(outcome)")
  }
}
