import Foundation
import Lab
import Testing

/// The binary behind a link named `curl`, probed as installers probe it.
@Suite(.sideBySide) struct NamedCurlTests {
  let client: Client
  let server: WebServer

  init() throws {
    let directory = try Scratch()
    try FileManager.default.createSymbolicLink(
      atPath: directory["curl"], withDestinationPath: Command.locate(Client.binary))
    client = try Client(program: directory["curl"])
    server = try WebServer()
  }

  private func shell(_ script: String) throws -> String {
    try client.running(in: script).run().out
  }

  /// wcurl and nvm take the second word, and Homebrew the last before the first parenthesis.
  @Test func versionIsWhereScriptsLookForIt() throws {
    let line = try #require(client.run("--version").out.split(separator: "\n").first)
    let match = try #require(
      line.wholeMatch(of: #/curl (\S+) \(\S+\) libcurl/(\S+) .* ipcurl/\S+/#))
    #expect(match.1 == match.2)
    #expect(try shell(#""$@" -V | head -n 1 | cut -d ' ' -f 2"#) == "\(match.1)\n")
    #expect(try shell(#"text=$("$@" -V); text=${text%% (*}; echo "${text##* }""#) == "\(match.1)\n")
    #expect(try shell(#""$@" -V | grep ^Features: | grep -c libz"#) == "1\n")
    #expect(try shell(#""$@" -V | grep -c ' OpenSSL/'"#) == "1\n")
    #expect(try client.fetch(server.url()).code == 0)
    #expect(server.requests.first?["User-Agent"] == "curl/\(match.1)")
  }

  /// rustup asks for the whole list only if the first screen points to it. acme.sh asks for `curl`.
  @Test func helpLeadsToTheFlags() throws {
    #expect(try client.run("--help").out.contains(#"the manual or "--help all"."#))
    let all = try client.run("--help", "all").listedFlags
    #expect(
      ["--proto", "--tlsv1.2", "--ciphers", "--retry", "--continue-at"].allSatisfy(all.contains))
    #expect(try client.run("--help", "curl").listedFlags.contains("--globoff"))
    let unknown = try client.run("--help", "nonsense")
    #expect(unknown.code == 0 && unknown.out.contains(" connection "), "\(unknown)")
  }

  @Test func everyCategoryOfCurlsHoldsItsFlags() throws {
    let curl = try Client(program: "curl")
    let supported = Set(try client.run("--help", "all").listedFlags)
    let categories = try curl.run("--help", "category").out.matches(of: #/(?m)^ (\w+) /#)
    #expect(categories.count > 15)
    for name in categories.map({ String($0.1) }) {
      let ours = try client.run("--help", name)
      #expect(ours.out.hasPrefix("\(name): "), "\(ours)")
      guard !ours.out.contains("Not supported") else { continue }
      let wanted = supported.intersection(try curl.run("--help", name).listedFlags)
      #expect(wanted.subtracting(ours.listedFlags) == [], "\(name)")
    }
  }

  @Test func messagesBeginWithItsName() throws {
    #expect(try client.fetch("--ip", "127.0.0.2", server.url()).err.hasPrefix("curl: (7) "))
    #expect(try client.run("--nonsense").err.hasPrefix("curl: (2) "))
  }

  @Test func dashQSkipsCurlrcOnly() throws {
    let resolver = try MockResolver(name: "chosen")
    try client.home.write(".curlrc", "user-agent = from-curlrc\n")
    try client.home.write(".config/ipcurl/config", "resolver = \(resolver.spec)\n")
    let plan = try client.run("-q", "--dry-run", server.url()).out
    #expect(plan.contains("name=chosen"), "\(plan)")
    #expect(try client.fetch("-q", server.url()).code == 0)
    #expect(server.requests.first?["User-Agent"] != "from-curlrc")
  }

  @Test func everyFlagThatCurlTakesForHTTPIsTaken() throws {
    let listing = try Client(program: "curl").run("--help", "all").out
    let refused = try listing.matches(of: #/(?m)^ +(?:-., )?(--[a-z0-9.-]+)/#).map { String($0.1) }
      .filter { try client.run($0, "1", "--dry-run").mentions("is not supported", "is unknown") }
    let needNewerOrOtherLibcurl = ["--ssl-sessions", "--tls-earlydata", "--libcurl"]
    #expect(
      refused.filter { !$0.hasPrefix("--dns-") && !needNewerOrOtherLibcurl.contains($0) } == [])
    let outcome = try client.fetch("--ftp-pasv", "--mail-from", "a@b", server.url())
    #expect(outcome.out == "ok" && outcome.mentions("--mail-from is ignored"), "\(outcome)")
  }

  @Test func wcurlsCommandLineOverwritesNothing() throws {
    try client.home.write("file", "mine")
    let each = [
      "-fL", "--globoff", "--proto-default", "https", "-R", "--retry", "5", "--no-clobber",
    ]
    let outcome = try client.fetch(
      "-Z", "--parallel-max-host", 5, each, "-o", "file", server.url(), "--next", each, "-O",
      server.url("/b"))
    #expect(outcome.code == 0, "\(outcome)")
    #expect(
      try ["file", "file.1", "b"].map { try client.home.read($0).text } == ["mine", "ok", "ok"])
  }
}
