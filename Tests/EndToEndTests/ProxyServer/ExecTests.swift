import Foundation
import Lab
import Testing

/// `--exec` is transparent.
@Suite(.sideBySide) struct ExecTests {
  var client: Client

  init() throws { client = try Client() }

  func shell(_ script: String, input: Command.Input = .file("/dev/null")) throws -> Outcome {
    try client.run("--exec", "sh", "-c", script, input: input)
  }

  @Test func streamsAndExitCodeAreTheCommands() throws {
    let outcome = try shell("cat; echo warning >&2; exit 7", input: .pipe(Data("input")))
    #expect(outcome.code == 7 && outcome.out == "input" && outcome.err == "warning\n")
  }

  @Test func commandThatASignalEndsIsSeenSo() throws {
    #expect(try shell("kill -USR1 $$").code == -Int(SIGUSR1))
  }

  @Test(arguments: [("no-such-command", 127), ("/etc/passwd", 126)])
  func commandThatCannotRunIsNamed(command: String, code: Int) throws {
    let outcome = try client.run("--exec", command)
    #expect(outcome.code == code && outcome.errorLines.count == 1 && outcome.mentions(command))
  }

  @Test(arguments: [["--exec", "echo"], ["--exec", "--", "echo"], ["--exec=echo"]])
  func allLaterWordsAreTheCommands(start: [String]) throws {
    try client.home.write(".curlrc", "stderr = log\n")
    #expect(try client.run(start, "-q", "--help", "--", "a b").out == "-q --help -- a b\n")
    #expect(client.home.files().contains("log"))
  }

  @Test(arguments: ["", "trap '' PIPE INT; ", "exec <&- 7</dev/null; "])
  func commandInheritsWhatItWouldWithoutIpcurl(setUp: String) throws {
    let script =
      "grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/$$/fd; ulimit -n; cat /proc/$$/task/*/children | wc -w"
    let plain = try Command("sh", "-c", setUp + #"exec "$@""#, "sh", "sh", "-c", script).run()
    let outcome = try client.running(in: setUp + #"exec "$@""#).run("--exec", "sh", "-c", script)
    #expect(
      outcome.out.split(separator: "\n").dropLast() == plain.out.split(separator: "\n").dropLast())
    #expect(outcome.out.contains("SigIgn"))
  }

  @Test(arguments: [false, true])
  func signalArrivesOnceAndTheProxyOutlivesIt(toWholeGroup: Bool) throws {
    let server = try WebServer()
    let script =
      "trap 'curl -sS \(server.url()); exit' INT; echo $$; while :; do sleep 0.05; done"
    let process = try client.command("--exec", "sh", "-c", script).start()
    #expect(try process.readLine() == "\(process.id)")
    kill(toWholeGroup ? -process.id : process.id, SIGINT)
    let outcome = try process.wait()
    #expect(outcome.out == "ok", "\(outcome)")
  }

  @Test func stopAndContinueAreTheCommands() throws {
    let server = try WebServer()
    let process = try client.command(
      "--exec", "sh", "-c", "kill -STOP $$; curl -sS \(server.url())"
    ).start()
    #expect(eventually { ProcessStatus(of: process.id).state == "T" })
    process.signal(SIGCONT)
    #expect(try process.wait().out == "ok")
  }

  @Test func terminalIsTheCommands() throws {
    let line = "\(client.program[0]) --exec sh -c 'test -t 0 && test -t 1 && echo yes >/dev/tty'"
    var terminal = client
    terminal.program = ["script"]
    #expect(try terminal.run("-qec", line, "/dev/null").out.hasPrefix("yes"))
  }

  @Test(arguments: ["exit 0", "kill -KILL $$"])
  func proxyEndsWithTheCommandAndItsChildrenGoOn(ending: String) throws {
    let mark = Lab.uniqueName()
    let script = "(sleep 0.5; echo alive >child) >/dev/null 2>&1 & echo $http_proxy; \(ending)"
    let outcome = try client.run("--httpdns-skip", mark, "--exec", "sh", "-c", script)
    let port = try #require(URL(string: outcome.out.trimmingCharacters(in: .newlines))?.port)
    #expect(throws: LabError.self) { try Wire(to: port) }
    #expect(eventually { ProcessStatus.all(mentioning: mark).isEmpty })
    #expect(eventually { client.home.files().contains("child") })
  }

  @Test func proxyDoesNotHoldAPipeThatTheCommandHasClosed() throws {
    let script = "exec >&- 3>&-; until [ -e closed ]; do sleep 0.05; done"
    let piped = client.running(in: #""$@" 3>&1 | { cat; touch closed; }"#)
    #expect(try piped.run("--exec", "sh", "-c", script).code == 0)
  }

  @Test mutating func variablesNameTheProxy() throws {
    client.environment.merge([
      "no_proxy": "a", "ALL_PROXY": "socks5://127.0.0.1:1", "OTHER": "kept",
    ]) { $1 }
    let script =
      "echo $http_proxy $https_proxy $HTTP_PROXY $HTTPS_PROXY $ALL_PROXY ${all_proxy-}$NODE_USE_ENV_PROXY$OTHER"
    let runs = try (1...2).map { _ in try shell(script).out.split(whereSeparator: \.isWhitespace) }
    #expect(Set(runs[0].prefix(5)).count == 1 && runs[0].last == "1kept")
    let passwords = runs.map { URL(string: String($0[0]))?.password ?? "" }
    #expect(passwords[0].count == 32 && passwords[0] != passwords[1])
  }

  @Test func passwordOfTheUpstreamProxyDoesNotReachTheCommand() throws {
    let outcome = try client.run("--proxy", "http://me:hunter2@127.0.0.1:1", "--exec", "env")
    #expect(outcome.out.contains("http://127.0.0.1:1") && !outcome.out.contains("hunter2"))
  }

  @Test(arguments: ["localhost", "127.0.0.1", "[::1]"]) func closedPortOnLoopbackIsRefused(
    host: String
  ) throws {
    #expect(try shell("curl -sg http://\(host):\(Lab.freePort())/").code == 7)
  }

  @Test(arguments: [false, true]) mutating func comparisonGoesRoundItsOwnProxy(hasUpstream: Bool)
    throws
  {
    let upstream = try Proxy()
    if hasUpstream { client.environment["http_proxy"] = upstream.url }
    let outcome = try client.run(
      "--exec", client.program[0], "--compare", "--runs", "1", "--baseline",
      "udp://\(DNSServer().endpoint)",
      hasUpstream ? ["--tunnel-ip"] : [], WebServer().url())
    #expect(
      outcome.code == 0 && outcome.out.contains("through the proxy") == hasUpstream, "\(outcome)")
    #expect(upstream.targets.isEmpty != hasUpstream)
  }

  @Test(
    .isolated,
    arguments: [
      ("while (wait() > 0) {} exit 7", 7), ("kill 'USR1', $$; sleep 9", 128 + Int(SIGUSR1)),
      ("$SIG{TERM} = sub { exit 8 }; kill 'TERM', 1; sleep 9", 8),
    ])
  func commandRunsAsAContainersFirstProcess(program: String, exit: Int) throws {
    var container = client.plain
    container.program = ["unshare", "--pid", "--fork", "--mount-proc"] + container.program
    let outcome = try container.run(
      "--exec", "perl", "-e", "system('curl', '-sS', '\(WebServer().url())'); " + program)
    #expect(outcome.code == exit && outcome.out == "ok", "\(outcome)")
  }

  @Test(arguments: ["", "ipcurl:wrong@"], [[], ["-p"]])
  func proxyNeedsItsPassword(login: String, mode: [String]) throws {
    let server = try WebServer()
    let curl =
      "curl -s -o /dev/null -w '%{http_code}%{http_connect}' -x http://\(login)${http_proxy#*@}"
    let outcome = try shell("\(curl) \(mode.joined()) \(server.url())")
    #expect(outcome.out.contains("407") && server.connections.isEmpty)
  }

  @Test func passwordReachesNeitherTheServerNorTheLog() throws {
    let server = try WebServer()
    let script = "curl -sS -H 'X-Token: hunter2' \(server.url("/private")); echo; echo $http_proxy"
    let outcome = try client.run("-v", "--exec", "sh", "-c", script)
    let password = try #require(
      URL(string: String(outcome.out.split(separator: "\n")[1]))?.password)
    #expect(server.requests.count == 1 && !server.received.text.lowercased().contains("proxy"))
    #expect(outcome.mentions("Connected to \(server.host):\(server.port) at 127.0.0.1 (from mock)"))
    #expect(!outcome.mentions(password, "hunter2", "/private"), "\(outcome)")
  }

  @Test func configFileCannotRunACommand() throws {
    try client.home.write("named", "exec = \"touch ran\"\n")
    try client.home.write(".curlrc", "exec = touch\nserve-proxy = 0\n")
    #expect(try client.run("-K", "named").code == 2)
    let outcome = try client.fetch(WebServer().url())
    #expect(outcome.out == "ok" && outcome.warnings.count == 2)
    #expect(!client.home.files().contains("ran"))
  }

  @Test(arguments: [
    ["--exec"], ["http://a.lab.example/", "--exec", "true"],
    ["--serve-proxy", "0", "--exec", "true"],
    ["--serve-proxy", "65536"], ["--probe", "--exec", "true"],
    ["--ip", "127.0.0.1", "--exec", "true"],
    ["--pinnedpubkey", "sha256//x", "--exec", "true"],
  ])
  func whatCannotWorkIsRefused(arguments: [String]) throws {
    let outcome = try client.run(arguments)
    #expect(outcome.code == 2 && outcome.errorLines.count == 1, "\(outcome)")
  }

  @Test func everyFlagWorksOrIsNamed() throws {
    let read =
      ["console", "variables", "isDryRun", "proxyMode"]
      + ["dns", "warnings", "proxyHeaders", "socksAuthMethods", "resolveEntries"].map {
        "operation.\($0)"
      }
      + ["dns", "network", "resolveTable", "raceDelay", "connectTimeout"].map {
        "operation.request.\($0)"
      }
      + ["caFile", "caDirectory", "extraFiles", "addsSystem"].map { "operation.trust.\($0)" }
    let flags = try ModeFlagTests.flags.get()
    let idle = flags.filter {
      $0.changed.contains { part in !read.contains(where: part.hasPrefix) }
    }
    #expect(idle.count > 100)
    for (words, _) in idle where words[0] != "--url" {
      let outcome = try client.run("--dry-run", words, "--exec", "true")
      #expect(outcome.mentions(words[0]), "\(words): \(outcome.err)")
    }
  }

  @Test func dryRunRunsNothing() throws {
    let outcome = try client.run("--dry-run", "--exec", "touch", "ran")
    #expect(outcome.out.contains("run touch") && client.home.files().isEmpty)
  }
}
