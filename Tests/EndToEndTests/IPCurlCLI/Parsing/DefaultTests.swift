import Lab
import Testing

/// A default from a config file gives way to the command line and to the mode.
@Suite(.sideBySide) struct DefaultTests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer { .text($0.method, status: $0.path == "/missing" ? 404 : 200) }
  }

  @Test(arguments: [".curlrc", ".config/ipcurl/config"]) func typedFlagWins(file: String) throws {
    func fetch(_ line: String, _ flags: String..., path: String = "/") throws -> Outcome {
      try client.home.write(file, line + "\n")
      let outcome = try client.fetch(flags, server.url(path))
      #expect(outcome.warnings == [], "\(outcome)")
      return outcome
    }
    let bare = try fetch("fail-with-body", "-f", path: "/missing")
    #expect(bare.code == 22 && bare.out == "", "\(bare)")
    #expect(try fetch("fail", "--fail-with-body", path: "/missing").out == "GET")
    #expect(try fetch("head", "-d", "a").out == "POST")
    #expect(try fetch("data = a", "-T", "/dev/null").out == "PUT")
    #expect(try fetch("remote-header-name", "-C", "-", "-o", "file").code == 0)
    #expect(try fetch("location", "--follow").code == 0)
  }

  @Test(arguments: ["--lookup", "--probe", "--compare", "--timing"]) func modeWins(mode: String)
    throws
  {
    let lines = [
      "retry = 3", "cookie-jar = jar", "dump-header = head", "remote-name-all", "fail-with-body",
      "write-out = x", "http-cache = store", "timing", "runs = 4", "expect-status = 200",
      "baseline = \(try MockResolver().spec)",
    ]
    try client.home.write(".curlrc", lines.joined(separator: "\n"))
    let outcome = try client.fetch(mode, server.url("/file"))
    #expect(outcome.code == 0 && outcome.warnings == [], "\(outcome)")
    #expect(client.home.files().contains("head") == (mode == "--timing"))
  }

  @Test func typedFlagsStillConflict() throws {
    try client.home.write(".curlrc", "range = 0-1\nretry = 3\n")
    #expect(try client.fetch("-r", "0-1", "-C", "1", server.url()).code == 2)
    #expect(try client.fetch("--lookup", "--retry", 1, server.url()).code == 2)
  }

  @Test(arguments: ["no-clobber\ncontinue-at = 0", "egd-file = x", "ftp-pasv"])
  func defaultThatCannotApplyIsAWarningThatNamesTheFile(lines: String) throws {
    try client.home.write(".curlrc", lines)
    let outcome = try client.fetch(server.url())
    #expect(outcome.out == "GET" && outcome.warnings.count == 1, "\(outcome)")
    #expect(outcome.mentions(client.home[".curlrc"]), "\(outcome)")
  }

  @Test(.enabled(if: !LoadedLibcurl.has("HTTP3"))) func soIsOneThatLibcurlLacks() throws {
    try client.home.write(".curlrc", "http3\n")
    let outcome = try client.fetch(server.url())
    #expect(outcome.out == "GET" && outcome.mentions(".curlrc:1: option --http3"), "\(outcome)")
  }

  @Test func insecureGivesWayToATypedTrustRule() throws {
    try client.home.write(".curlrc", "insecure\n")
    let pinned = try client.fetch(
      "--pin-cert", Certificate.authority.file, WebServer(tls: .valid).url())
    #expect(pinned.out == "ok", "\(pinned)")
    let stranger = try WebServer(tls: TLS(.selfSigned))
    #expect(try client.fetch("--ats", stranger.url()).code == 60)
    #expect(try client.fetch(stranger.url()).out == "ok")
  }

  @Test(arguments: [
    ("tls-max = 1.2", ["--tlsv1.3"]), ("tlsv1.3", ["--tls-max", "1.2"]),
    ("ipv6", ["--ip", "127.0.0.1"]), ("request = POST", ["--probe", "--ip", "127.0.0.1"]),
    ("data = a", ["--probe", "--ip", "127.0.0.1"]),
  ])
  func defaultDoesNotMakeATypedFlagFail(line: String, flags: [String]) throws {
    try client.home.write(".curlrc", line)
    let secure = try WebServer(tls: .valid)
    let outcome = try client.fetch(flags, secure.url())
    #expect(outcome.code == 0 && secure.requests.map(\.method) == ["GET"], "\(outcome)")
  }

  @Test(arguments: ["trust", "cert", "key"])
  func defaultWhoseFileIsMissingIsAWarning(flag: String) throws {
    try client.home.write(".curlrc", "\(flag) = missing.pem")
    let outcome = try client.run("-sS", server.url())
    #expect(outcome.out == "GET" && outcome.mentions(".curlrc: --\(flag) is not used"))
  }

  @Test(
    arguments: [
      ("cacert = gone.pem", 77), ("pin-cert = gone.pem", 77), ("pinnedpubkey = gone.pem", 90),
      ("crlfile = gone.pem", 82), ("cacert", 2), ("cacert = \"\"", 2), ("ats = yes", 2),
    ], [".curlrc", ".config/ipcurl/config"])
  func defaultThatNarrowsTrustNeverGivesWay(row: (line: String, code: Int), file: String) throws {
    try client.home.write(file, row.line)
    let secure = try WebServer(tls: .valid)
    var user = client
    user.environment["SSL_CERT_FILE"] = Certificate.authority.file
    let outcome = try user.run("-sS", secure.url())
    #expect(outcome.code == row.code && secure.requests.isEmpty, "\(outcome)")
  }
}
