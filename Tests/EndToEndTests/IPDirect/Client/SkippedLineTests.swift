import Foundation
import Lab
import Testing

/// A line of a user's file is read if its meaning is plain, and is otherwise warned of by its number.
@Suite(.sideBySide) struct SkippedLineTests {
  let server: WebServer
  let client: Client

  init() throws {
    server = try WebServer()
    client = try Client(MockResolver(zone: Zone([:])))
  }

  /// The line is the file's third.
  func fetch(with line: String, _ flags: String..., host: String = "localhost") throws -> Outcome {
    try client.home.write("file", "# first\n\n\(line)\n")
    return try client.fetch("--no-fallback", flags, server.url(host: host))
  }

  @Test(arguments: [
    ("a.example 127.0.0.1", "a.example"), ("127.0.0.1,b.example,a.example", "a.example"),
    ("127.0.0.1\u{A0}a.example", "a.example"), ("127.0.0.3, 127.0.0.1 A.example.", "a.example"),
    ("127.0.0.1 Bücher.example", "bücher.example"),
  ])
  func plainHostsLineIsRead(line: String, host: String) throws {
    let outcome = try fetch(with: line, "--resolver", "hosts,file=file", host: host)
    #expect(outcome.out == "ok" && outcome.err == "", "\(outcome)")
  }

  @Test(arguments: [
    ("127.0.0.1:8443 a.example", ["--resolver", "hosts,file=file"]),
    ("127.0.0.1", ["--resolver", "hosts,file=file"]),
    ("127.0.0.1 a.example *.example", ["--resolver", "hosts,file=file"]),
    ("hunter2", ["-b", "file"]),
    ("Set-Cookie: hunter2\nSet-Cookie: a=b; Domain=localhost", ["-b", "file"]),
    ("localhost\tFALSE\t/\tFALSE\ttomorrow\ta\thunter2", ["-b", "file"]),
    ("localhost\tFALSE\t/\tFALSE\t0\t__Secure-a\thunter2", ["-b", "file"]),
    ("machine localhost user ada password hunter2", ["--netrc-file", "file"]),
    ("password hunter2", ["--netrc-file", "file"]),
    ("machine localhost login", ["--netrc-file", "file"]),
    ("a.example 20990101", ["--hsts", "file"]), ("h2 a.example 443", ["--alt-svc", "file"]),
    ("Authorization Bearer hunter2", ["-H", "@file"]), ("hunter2", ["--proxy-header", "@file"]),
    ("127.0.0.256\n127.0.0.1", ["--ip", "@file"]), ("http://localhost/ two", ["--url", "@file"]),
    ("http://[bad", ["--url", "@file"]), (":authority: hunter2", ["-H", "@file"]),
    ("GET http://hunter2/ HTTP/1.1", ["-H", "@file"]), (#""A": "hunter2","#, ["-H", "@file"]),
    (#"header = "A: 1" header = "B: hunter2""#, ["-K", "file"]),
    (#"*.a.example "20991231 00:00:00""#, ["--hsts", "file"]),
    (#"https://a.example "20991231 00:00:00""#, ["--hsts", "file"]),
    (#"spdy a.example 443 h2 b.example 443 "20991231 00:00:00" 0 0"#, ["--alt-svc", "file"]),
    (#"h2 a.example:443 443 h2 b.example 443 "20991231 00:00:00" 0 0"#, ["--alt-svc", "file"]),
    ("machine localhost:80 login ada password hunter2", ["--netrc-file", "file"]),
    ("machine https://localhost login ada password hunter2", ["--netrc-file", "file"]),
    ("https://localhost\tFALSE\t/\tFALSE\t0\ta\thunter2", ["-b", "file"]),
    ("localhost\tperhaps\t/\tFALSE\t0\ta\thunter2", ["-b", "file"]),
    ("Set-Cookie: a=hunter2; Path=/", ["-b", "file"]),
  ])
  func otherLineIsNamed(line: String, flags: [String]) throws {
    try client.home.write("file", "# first\n\n\(line)\n")
    let outcome = try client.fetch(flags, server.url(host: "localhost"))
    #expect(outcome.warnings.count == 1 && outcome.mentions("file:3: "), "\(outcome)")
    #expect(!outcome.mentions("hunter2"))
  }

  @Test func netrcEntryThatAMacroSwallowsIsNamed() throws {
    let outcome = try fetch(
      with: "macdef init\nmachine localhost login ada", "--netrc-file", "file")
    #expect(outcome.warnings.count == 1 && outcome.mentions("file:4: "), "\(outcome)")
  }

  @Test(arguments: ["A:\u{A0}b", "A : b", "  A: b", "\u{A0}A: b\u{A0}", "# note: c\n#A: c\nA: b"])
  func plainHeaderLineIsRead(line: String) throws {
    #expect(try fetch(with: line, "-H", "@file").err == "" && server.requests.last?["A"] == "b")
    #expect(server.requests.last?["#A"] == nil && server.requests.last?["# note"] == nil)
  }

  @Test func commentMayFollowAURLOrAQuotedValue() throws {
    let listed = try fetch(with: server.url(host: "localhost") + " # note", "--url", "@file")
    #expect(server.requests.count == 2 && listed.err == "", "\(listed)")
    #expect(try fetch(with: #"user-agent = "a" # note"#, "-K", "file").err == "")
  }

  @Test(arguments: [("h1", ""), ("http/1.1", " 0 0"), ("H1", " 0")])
  func plainAltSvcLineIsUsedAndKept(alpn: String, end: String) throws {
    let secure = try WebServer(tls: .valid)
    let line = #"\#(alpn) \#(secure.host) 1 \#(alpn) 127.0.0.1 \#(secure.port) "20991231 00:00:00""#
    try client.home.write("file", line + end + "\n")
    for _ in 1...2 {
      let outcome = try client.fetch("--alt-svc", "file", "https://\(secure.host):1/")
      #expect(outcome.out == "ok" && outcome.err == "", "\(outcome)")
    }
  }

  @Test func cookieFlagsMayBeNumbersOrYesAndNo() throws {
    let lines = ".a.example\t1\t/\tno\t0\ta\tb\nb.example\t0\t/\tYes\t0\ta\tb"
    let jar = try fetch(with: lines, "-b", "file", "-c", "-").out
    #expect(jar.contains(".a.example\tTRUE\t/\tFALSE") && jar.contains("b.example\tFALSE\t/\tTRUE"))
  }

  /// In a user namespace, root has no other users to give a file to.
  @Test(
    .enabled(
      if: (try? String(contentsOfFile: "/proc/self/uid_map", encoding: .utf8))?
        .contains("4294967295") == true && geteuid() == 0))
  func jarThatRootRewritesKeepsItsOwner() throws {
    let script = #"touch file; chown 1234:1235 file; "$@"; stat -c %u:%g file"#
    let outcome = try client.running(in: script).fetch("-c", "file", server.url(host: "localhost"))
    #expect(outcome.out == "ok1234:1235\n", "\(outcome)")
  }

  @Test(.isolated) func lineOfEtcHostsThatTheSystemCannotReadIsNamed() throws {
    let files = try SystemFiles(Zone(), hosts: "127.0.0.1:80 a.lab.example")
    #expect(try files.applied(to: client).fetch("http://a.lab.example/").mentions("/etc/hosts:2: "))
  }

  @Test(arguments: [
    "localhost\tFALSE\t/\tFALSE\t\ta\tb", "localhost\tFALSE\t/\tFALSE\t-1\ta\tb",
    "localhost\tfalse\t/\tfalse\t4102444800.25\ta\tb", "localhost FALSE / FALSE 0 a b",
    "#HttpOnly_localhost\u{A0}\tFALSE\t\tFALSE\t0\ta\tb", "localhost\t\tFALSE\t/\tFALSE\t0\ta\tb",
    "HTTP/1.1 200 OK\nServer: x\nset-cookie: a=b; Domain=localhost",
  ])
  func plainCookieLineIsRead(line: String) throws {
    #expect(
      try fetch(with: line, "-b", "file").err == "" && server.requests.last?["Cookie"] == "a=b")
  }

  @Test(arguments: [
    ("machine\u{A0}localhost\u{A0}login\u{A0}ada\u{A0}password\u{A0}pw\u{A0}", "ada:pw"),
    ("machine localhost login ada password p\u{A0}w", "ada:p\u{A0}w"),
  ])
  func netrcTakesNoBreakSpaces(line: String, login: String) throws {
    #expect(try fetch(with: line, "--netrc-file", "file").err == "")
    #expect(server.requests.last?["Authorization"] == "Basic " + Data(login).base64EncodedString())
  }

  @Test(arguments: ["\u{A0}user-agent\u{A0}=\u{A0}\"a\u{A0}b\"", "-A\u{A0}\"a\u{A0}b\"\n\u{A0}"])
  func configTakesNoBreakSpacesBeforeAValue(line: String) throws {
    #expect(
      try fetch(with: line, "-K", "file").err == ""
        && server.requests.last?["User-Agent"] == "a\u{A0}b")
  }

  @Test(arguments: ["-c", "--hsts", "--alt-svc"]) func rewrittenFileKeepsItsModeAndIsReplacedWhole(
    flag: String
  ) throws {
    let secure = try WebServer(tls: .valid) { _ in
      .text(
        "ok",
        headers: ["Set-Cookie: a=b", "Strict-Transport-Security: max-age=99", #"Alt-Svc: h2=":1""#])
    }
    let script =
      #"echo '# old' >file; chmod 664 file; ln file old; umask 077; "$@"; stat -c %a file"#
    #expect(
      try client.running(in: script).fetch(flag, "file", "--ip", "127.0.0.1", secure.url()).out
        == "ok664\n")
    // The old file was never opened for writing, so no kill could have emptied it.
    #expect(
      try client.home.read("old").text == "# old\n"
        && client.home.read("file").text.contains(secure.host))
    #expect(!client.home.files().contains { $0.hasSuffix(".tmp") })
  }

  @Test func parallelTransfersKeepEachOthersAltSvcEntries() throws {
    let secure = try WebServer(tls: .valid) { _ in .text("ok", headers: [#"Alt-Svc: h2=":1""#]) }
    _ = try Client().fetch(
      "-Z", "--alt-svc", client.home["file"], secure.url(host: "h[1-5].lab.example"))
    #expect(try client.home.read("file").text.ranges(of: ".lab.example 1 ").count == 5)
  }
}
