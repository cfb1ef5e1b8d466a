import Foundation
import Lab
import Testing

/// The cookie jar, the HSTS file and the Alt-Svc file lose nothing when they are rewritten.
@Suite(.sideBySide) struct SharedFileTests {
  let client: Client
  let server: WebServer

  /// It sets the cookie that the path names, deletes `old` under `/delete`, and waits under `/wait`.
  init() throws {
    let client = try Client()
    self.client = client
    server = try WebServer(tls: .valid) { request in
      if request.path == "/wait" { _ = eventually { client.home.files().contains("go") } }
      let cookie = request.path == "/delete" ? "old=; Max-Age=0" : "\(request.path.dropFirst())=new"
      return .text(
        "ok",
        headers: [
          "Set-Cookie: \(cookie)", "Strict-Transport-Security: max-age=600", #"Alt-Svc: h2=":1""#,
        ])
    }
  }

  private func line(_ name: String) -> String {
    "\(server.host)\tFALSE\t/\tFALSE\t0\t\(name)\told\n"
  }

  private var cookies: Set<String> {
    get throws {
      let lines = try client.home.read("jar").text.split(separator: "\n").filter {
        $0.contains("\t")
      }
      return Set(lines.map { $0.split(separator: "\t").suffix(2).joined(separator: "=") })
    }
  }

  @Test(arguments: [["-b", "file", "-c", "./file"], ["--hsts", "file"], ["--alt-svc", "file"]])
  func linesThatCannotBeReadAreKept(flags: [String]) throws {
    let lines = "# my note\nnot an entry\n"
    try client.home.write("file", "# Netscape HTTP Cookie File\n" + lines)
    for _ in 0..<2 {
      #expect(try client.fetch(flags, "--ip", "127.0.0.1", server.url("/a")).code == 0)
      let text = try client.home.read("file").text
      #expect(text.contains(server.host) && text.ranges(of: lines).count == 1, "\(text)")
    }
  }

  @Test func fileThatIsNoJarIsLeftAlone() throws {
    let export = #"[{"domain": "a.example", "name": "id", "value": "1"}]"#
    try client.home.write("jar", export)
    let outcome = try client.fetch("-b", "jar", "-c", "jar", server.url("/a"))
    #expect(outcome.code == 23 && outcome.mentions("not a cookie jar"), "\(outcome)")
    #expect(try client.home.read("jar").text == export)
  }

  @Test(.tags(.runsAlone), arguments: [true, false])
  func fiftyRunsKeepTheirCookies(jarExists: Bool) throws {
    if jarExists { try client.home.write("jar", line("old")) }
    let script = #"for n in $(seq 50); do "$@" "$URL/c$n" || echo failed & done; wait"#
    var user = client.running(in: script)
    user.environment["URL"] = server.url("")
    let outcome = try user.fetch("-b", "jar", "-c", "jar", "--resolver-timeout", 150, "--out-null")
    #expect(outcome.out == "", "\(outcome)")
    #expect(try cookies == Set((1...50).map { "c\($0)=new" } + (jarExists ? ["old=old"] : [])))
    #expect(client.visibleFiles == ["jar"])
  }

  @Test func slowRunUndoesNoChangeOfAnother() throws {
    try client.home.write("jar", line("old") + line("changed") + line("same"))
    let flags = [
      "-b", "jar", "-c", "jar", "--hsts", "hsts", "--cacert", Certificate.authority.file,
    ]
    let slow = try client.command(flags, server.url("/wait")).start()
    try #require(eventually { !server.requests.isEmpty })
    let another = Lab.uniqueName()
    let urls = [server.url("/delete"), server.url("/changed"), server.url("/x", host: another)]
    try client.command(flags, urls).check()
    try client.home.write("go", "")
    #expect(try slow.wait().code == 0)
    #expect(try cookies == ["wait=new", "changed=new", "same=old", "x=new"])
    #expect(try client.home.read("hsts").text.contains(another))
  }

  @Test func jarAloneStartsAfresh() throws {
    try client.home.write("jar", line("old") + "not a cookie\n")
    #expect(try client.fetch("-c", "jar", server.url("/a")).code == 0)
    #expect(try cookies == ["a=new"])
  }

  @Test func scriptMayHoldItsOwnLockOnTheJar() throws {
    let locking = client.running(in: #"exec flock jar "$@""#)
    #expect(try locking.fetch("-b", "jar", "-c", "jar", server.url("/a")).code == 0)
    #expect(try cookies == ["a=new"])
  }

  @Test(arguments: ["gone/jar", "/dev/full", "."]) func jarThatCannotBeWrittenIsAnError(
    path: String
  ) throws {
    let later = ["--next", "--cacert", Certificate.authority.file, server.url("/b")]
    let outcome = try client.fetch("-c", path, server.url("/a"), later)
    #expect(outcome.code == 23 && outcome.errorLines.count == 1, "\(outcome)")
  }

  @Test func cookieWithoutADomainIsKeptAndNotSentAgain() throws {
    let user = try Client()
    let server = try WebServer()
    try user.home.write("jar", "Set-Cookie: sid=old; Path=/\n")
    for _ in 0..<2 { _ = try user.fetch("-b", "jar", "-c", "jar", server.url(host: "127.0.0.1")) }
    #expect(server.requests.last?["Cookie"] == nil)
    #expect(try user.home.read("jar").text.contains("# Set-Cookie: sid=old"))
  }
}
