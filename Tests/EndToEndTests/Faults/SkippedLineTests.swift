import Foundation
import Lab
import Testing

/// A line of a user's file is read if its meaning is plain, and is otherwise warned of by its number.
struct SkippedLineTests {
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
    ("hunter2", ["-b", "file"]), ("Set-Cookie: hunter2\nSet-Cookie: a=b", ["-b", "file"]),
    ("localhost\tFALSE\t/\tFALSE\ttomorrow\ta\thunter2", ["-b", "file"]),
    ("localhost\tFALSE\t/\tFALSE\t0\t__Secure-a\thunter2", ["-b", "file"]),
    ("machine localhost user ada password hunter2", ["--netrc-file", "file"]),
    ("password hunter2", ["--netrc-file", "file"]),
    ("machine localhost login", ["--netrc-file", "file"]),
    ("a.example 20990101", ["--hsts", "file"]), ("h2 a.example 443", ["--alt-svc", "file"]),
    ("Authorization Bearer hunter2", ["-H", "@file"]), ("hunter2", ["--proxy-header", "@file"]),
    ("127.0.0.1:80\n127.0.0.1", ["--ip", "@file"]), ("http://localhost/ two", ["--url", "@file"]),
  ])
  func otherLineIsNamed(line: String, flags: [String]) throws {
    try client.home.write("file", "# first\n\n\(line)\n")
    let outcome = try client.fetch(flags, server.url(host: "localhost"))
    #expect(outcome.warnings.count == 1 && outcome.mentions("file:3: "), "\(outcome)")
    #expect(!outcome.mentions("hunter2"))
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
