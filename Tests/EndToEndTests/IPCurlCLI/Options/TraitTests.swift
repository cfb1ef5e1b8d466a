import Foundation
import Lab
import Testing

/// What the options' declarations bring about in other parts of the program.
@Suite(.sideBySide) struct TraitTests {
  let resolver: MockResolver
  let client: Client

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
  }

  private func advice(in outcome: Outcome) -> String { outcome.errorLines.last ?? "" }

  @Test(arguments: [
    ["--resolve", "a.lab.example:PORT:127.0.0.1"], ["--connect-to", "::127.0.0.1:"],
    ["--ip", "127.0.0.1"], ["--capath", "."], ["-4"], ["--tls-max", "1.3"],
    ["--httpdns-skip", "b.example"], ["--noproxy", "a.lab.example"],
  ])
  func suggestedCommandRepeatsWhatDecidesTheServer(given: [String]) throws {
    let server = try WebServer(tls: TLS(.expired))
    let flags = given.map { $0.replacingOccurrences(of: "PORT", with: "\(server.port)") }
    let advice = advice(
      in: try client.fetch(flags, "-H", "A: b", server.url(host: "a.lab.example")))
    #expect(advice.contains("ipcurl --probe "))
    #expect(advice.contains(" \(flags.joined(separator: " ")) "))
    #expect(!advice.contains("A: b"))
  }

  @Test func suggestedCommandRepeatsWhatHoldsAcrossNext() throws {
    let good = try WebServer(tls: .valid)
    let bad = try WebServer(tls: TLS(.expired))
    let pin = "\(bad.host):\(bad.port):127.0.0.1"
    let advice = advice(
      in: try client.fetch("--resolve", pin, "-4", good.url(), "--next", bad.url()))
    #expect(advice.contains("--resolve \(pin)"))
    #expect(!advice.contains(" -4 "))
  }

  @Test func suggestedCommandHidesSecrets() throws {
    let server = try WebServer(tls: TLS(.expired))
    let proxy = try Proxy(.http)
    let url = proxy.url.replacingOccurrences(of: "://", with: "://ada:s3cret@")
    let outcome = try client.fetch(
      "-x", url, "--proxy-header", "Key: s3cret", "--pass", "s3cret", server.url())
    #expect(advice(in: outcome).contains("-x 'http://***@"))
    #expect(!outcome.err.contains("s3cret"))
  }

  @Test(arguments: ["--key", "--proxy-key", "--proxy-cert"])
  func suggestedCommandHidesThePINOfAToken(flag: String) throws {
    let server = try WebServer(tls: TLS(.expired))
    let outcome = try client.fetch(flag, "pkcs11:object=o?pin-value=s3cret", server.url())
    #expect(advice(in: outcome).contains("\(flag) 'pkcs11:***'"), "\(outcome)")
  }

  @Test func probeSuggestsACommandForTheSameServer() throws {
    let server = try WebServer(tls: .valid)
    let baseline = try MockResolver(zone: Zone([server.host: ["0.0.0.0"]]), name: "local")
    let flags = ["--connect-to", ":1::\(server.port)", "--capath", "."]
    let outcome = try client.fetch(
      "--probe", "--report", "json", "--baseline", baseline.spec, flags,
      "https://\(server.host):1/"
    )
    #expect(outcome.out.contains(flags.joined(separator: " ")), "\(outcome)")
  }

  @Test(arguments: [
    ["--report-file"], ["--probe", "--baseline", "none", "--report-file"], ["-c"], ["-D"],
    ["--trace"], ["--hsts"], ["--stderr"],
  ])
  func createDirsCoversEveryFileThatIsWritten(flags: [String]) throws {
    let outcome = try client.fetch("--create-dirs", flags, "a/b/file", WebServer(tls: .valid).url())
    #expect(outcome.code == 0 && outcome.warnings == [], "\(outcome)")
    #expect(FileManager.default.fileExists(atPath: client.home["a/b/file"]))
  }

  @Test func createDirsCoversTheFilesOfTheFormat() throws {
    _ = try client.fetch("--create-dirs", "-w", "%output{a/b/file}%{http_code}", WebServer().url())
    #expect(try client.home.read("a/b/file").text == "200")
  }

  @Test func directoryThatCannotBeMadeFailsOnlyItsOwnOperation() throws {
    let url = try WebServer().url()
    let outcome = try client.fetch(url, "--next", "--create-dirs", "-D", "/dev/null/a/file", url)
    #expect(outcome.code == 23 && outcome.out == "ok", "\(outcome)")
  }

  @Test(arguments: ["100ms", "0.1", "0.1S"]) func watchTakesAUnit(time: String) throws {
    let server = try WebServer()
    let outcome = try client.fetch("--watch", time, "--runs", 3, server.url())
    #expect(outcome.code == 0 && server.requests.count == 3, "\(outcome)")
    #expect(outcome.seconds >= 0.2)
  }

  @Test(arguments: ["probe", "compare", "--probe", "--warm-stop", "warm-stop"])
  func helpExplainsAnOption(topic: String) throws {
    for program in [client, client.warm] {
      let outcome = try program.run("--help", topic)
      #expect(outcome.code == 0)
      #expect(outcome.out.hasPrefix("--" + topic.drop { $0 == "-" } + "\n"))
    }
  }

  @Test func shortHelpHasAnExampleThatRuns() throws {
    let lines = try client.run("--help").out.split(separator: "\n")
    let example = try #require(lines.first { $0.hasPrefix("Example: ipcurl ") })
    let flags = example.split(separator: " ").dropFirst(2).dropLast().map(String.init)
    #expect(flags.contains("--expect-status"))
    #expect(try client.fetch(flags, WebServer().url()).code == 0)
  }

  @Test(.isolated, arguments: [("compare", true), ("PROBE", true), ("comparer", false)])
  func wordThatDoesNotResolveNamesItsOption(word: String, isOption: Bool) throws {
    let outcome = try client.fetch("--resolver", "hosts,file=/dev/null", "--no-fallback", word)
    #expect(outcome.code == 6)
    #expect(outcome.err.contains("write --\(word.lowercased())") == isOption, "\(outcome)")
  }

  @Test(arguments: [
    "-o fds/8", "--output-dir d -o up/fds/8", "-o '#1/8'", "-w '%output{fds/8}ok' -o /dev/null",
    "--output-dir fds -o 8",
  ])
  func descriptorBehindALinkIsTheWarmCallers(flags: String) throws {
    let links = ["fds": "/dev/fd", "d/up": ".."]
    try FileManager.default.createDirectory(
      atPath: client.home["d"], withIntermediateDirectories: false)
    for (name, target) in links {
      try FileManager.default.createSymbolicLink(
        atPath: client.home[name], withDestinationPath: target)
    }
    let server = try WebServer()
    let outcome = try client.warm.running(in: #"exec "$@" \#(flags) 8>eight"#).fetch(
      server.url("/{fds}"))
    #expect(outcome.code == 0, "\(outcome)")
    #expect(try client.home.read("eight").text == "ok")
  }

  @Test(arguments: [
    ("NETRC=fds/8", "default login ada password secret"), ("CURL_HOME=d", "user = ada:secret"),
  ])
  func descriptorThatTheEnvironmentLeadsToIsTheWarmCallers(variable: String, text: String) throws {
    try client.home.write("eight", text + "\n")
    let script =
      "mkdir d; ln -s /dev/fd fds; ln -s /dev/fd/8 d/.curlrc; \(variable) exec \"$@\" 8<eight"
    let server = try WebServer()
    let outcome = try client.warm.running(in: script).fetch("--netrc-optional", server.url())
    #expect(server.requests.map { $0["Authorization"] } == ["Basic YWRhOnNlY3JldA=="], "\(outcome)")
  }

  @Test func defaultInsecureGivesWayToTrustWhateverFollowsIt() throws {
    try client.home.write(".curlrc", "insecure\n")
    let server = try WebServer(tls: TLS(.expired))
    let outcome = try client.fetch("--trust", Certificate.authority.file, "--no-ats", server.url())
    #expect(outcome.code == 60 && server.requests.isEmpty, "\(outcome)")
  }

  @Test(arguments: [(["-n"], 26), (["-n", "-u", "a:b"], 0), (["-n", "--lookup"], 0)])
  func netrcFileMustExistOnlyIfItsLoginIsNeeded(flags: [String], code: Int) throws {
    #expect(try client.fetch(flags, WebServer().url()).code == code)
  }

  @Test func missingNetrcFileOfADefaultIsNotReplacedByTheUsualOne() throws {
    try client.home.write(".curlrc", "netrc\nnetrc-file = missing\n")
    try client.home.write(".netrc", "default login ada password secret\n")
    let server = try WebServer()
    #expect(try client.fetch(server.url()).mentions("there is no file 'missing'"))
    #expect(server.requests.map { $0["Authorization"] } == [nil])
  }

  @Test(arguments: [([], 43), (["-g"], 0)] as [([String], Int)])
  func unknownNameOfAGlobIsAnErrorUnlessGlobsAreOff(flags: [String], code: Int) throws {
    #expect(try client.fetch(flags, "-o", "x#<n>", WebServer().url()).code == code)
  }

  @Test(arguments: [
    ("--hsts", #"other.example "unlimited""#),
    ("--alt-svc", #"h1 other.example 443 h1 other.example 8443 "20991231 00:00:00" 0 0"#),
  ])
  func fileBehindADescriptorKeepsItsEntries(flag: String, entry: String) throws {
    try client.home.write("eight", entry + "\n")
    let headers = ["Strict-Transport-Security: max-age=60", #"Alt-Svc: h2=":8443""#]
    let server = try WebServer(tls: .valid) { _ in .text("ok", headers: headers) }
    _ = try client.running(in: #"exec "$@" 8<>eight"#).fetch(flag, "/dev/fd/8", server.url())
    let text = try client.home.read("eight").text
    #expect(text.contains(entry) && text.contains(server.host), "\(text)")
  }

  @Test func unreadableListOfURLsIsNamed() throws {
    try client.home.write(".curlrc", "url = @missing\n")
    let outcome = try client.run("-v")
    #expect(outcome.code == 2 && outcome.mentions("Cannot read"), "\(outcome)")
  }

  @Test func fileThatStandsInForAValueIsNotReadForTheHelp() throws {
    #expect(try client.run("-H", "@missing", "--version").code == 0)
  }

  @Test func missingFileOfADefaultIsAWarningWithItsLine() throws {
    try client.home.write(".curlrc", "\nheader = @missing\n")
    let outcome = try client.fetch(WebServer().url())
    #expect(outcome.out == "ok")
    #expect(outcome.mentions(".curlrc:2: option --header: Cannot read"), "\(outcome)")
  }
}
