import Foundation
import Lab
import Testing

/// What the curl tool has gained since 7.88.
@Suite(.sideBySide) struct Curl8Tests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer { request in
      switch request.path {
      case "/move": .redirect(to: "/end", headers: ["X-Hop: 1", "X-Hop: 2"])
      case "/named": .text("body", headers: ["Content-Disposition: attachment; filename=given"])
      default: .text(request.path, headers: ["X-Hop: 3"])
      }
    }
  }

  @Test(arguments: [String.Encoding.utf8, .utf16]) func urlsComeFromAFile(encoding: String.Encoding)
    throws
  {
    let lines = ["# list", "", server.url("/a"), " \(server.url("/[1-2]")) "].joined(
      separator: "\r\n")
    try client.home.write("list", #require(lines.data(using: encoding)))
    #expect(try client.fetch("--url", "@list", server.url("/c")).out == "/c")
    #expect(try ["a", "[1-2]"].map { try client.home.read($0).text } == ["/a", "/[1-2]"])
    let piped = try client.fetch("--url", "@-", "-o", "-", input: .pipe(Data(server.url("/d"))))
    #expect(piped.out == "/d", "\(piped)")
    #expect(try client.fetch("--url", "@missing").code == 26)
  }

  @Test(arguments: [("/a/b/", "b"), ("/", "curl_response"), ("/a/../", "curl_response")])
  func urlThatEndsInASlashGivesAName(path: String, name: String) throws {
    #expect(try client.fetch("-O", server.url(path)).code == 0)
    #expect(client.home.files().contains(name))
  }

  @Test(arguments: [(["-f", "--fail-with-body"], "gone"), (["--fail-with-body", "-f"], "")])
  func lastOfTheTwoFailFlagsHolds(flags: [String], body: String) throws {
    let outcome = try client.fetch(flags, WebServer { _ in .text("gone", status: 404) }.url())
    #expect(outcome.code == 22)
    #expect(outcome.out == body)
  }

  @Test(arguments: ["--no-clobber", "--remove-on-error"])
  func resumingIsRefusedWithWhatWouldDefeatIt(flag: String) throws {
    try client.home.write("file", "start")
    #expect(try client.fetch("-C", "-", flag, "-o", "file", server.url()).code == 2)
    #expect(try client.home.read("file").text == "start")
  }

  @Test func missingNetrcIsAnErrorUnlessItIsOptionalOrADefault() throws {
    #expect(try client.fetch("-n", server.url()).code == 26)
    #expect(server.requests.isEmpty)
    #expect(try client.fetch("--netrc-optional", server.url()).code == 0)
    try client.home.write(".curlrc", "netrc\n")
    #expect(try client.fetch(server.url()).code == 0)
  }

  @Test func schemeIsInLowerCase() throws {
    #expect(try client.fetch("--out-null", "-w", "%{scheme}", server.url()).out == "http")
  }

  @Test func headersGoIntoTheFileThatTheServerNames() throws {
    #expect(try client.fetch("-iOJ", server.url("/named")).code == 0)
    let saved = try client.home.read("given").text
    #expect(saved.hasPrefix("HTTP/1.1 200") && saved.hasSuffix("\r\n\r\nbody"))
    #expect(!client.home.files().contains("named"))
  }

  @Test func sideFilesGetTheirDirectoriesAndMayBeMissing() throws {
    let outcome = try client.fetch(
      "--create-dirs", "-D", "a/head", "--etag-save", "b/tag", server.url())
    #expect(outcome.code == 0 && Set(["a/head", "b/tag"]).isSubset(of: client.home.files()))
    let first = try client.fetch("--etag-compare", "none", server.url())
    #expect(first.code == 0 && first.warnings.count == 1, "\(first)")
  }

  @Test func netrcGivesNobodyAnothersPassword() throws {
    var user = client
    user.environment["NETRC"] = try client.home.write(
      "logins",
      ["bob", "eve"].map { "machine \(server.host) login \($0) password \($0)'s\n" }.joined())
    for flag in ["-n", "--netrc-optional"] {
      for login in ["ann@", "eve@", "eve:typed@", ""] {
        #expect(try user.fetch(flag, server.url(host: login + server.host)).code == 0)
      }
    }
    let sent = server.requests.map {
      Data(base64Encoded: String($0["Authorization"]?.dropFirst(6) ?? ""))?.text
    }
    #expect(sent.prefix(4) == ["ann:", "eve:eve's", "eve:eve's", "bob:bob's"])
    #expect(sent.suffix(4) == ["ann:", "eve:eve's", "eve:typed", "bob:bob's"])
  }

  @Test(arguments: ["-L", "--location-trusted"]) func netrcLoginStaysWithItsHost(flag: String)
    throws
  {
    let first = try WebServer { [server] _ in .redirect(to: server.url()) }
    try client.home.write(".netrc", "machine \(first.host) login bob password b0b\n")
    #expect(try client.fetch("-n", flag, first.url()).code == 0)
    #expect(first.requests[0]["Authorization"] != nil && server.requests[0]["Authorization"] == nil)
  }

  @Test func writeOutHasCurl8sVariables() throws {
    let format = #"%header{x-hop:all:\}} %{conn_id} %{size_delivered} %time{%Y %Z %s.%f%%}\n"#
    let other = try WebServer()
    let outcome = try client.fetch(
      "-L", "-w", format, "--out-null", server.url("/move"), "--out-null", other.url(),
      "--out-null", server.url())
    let lines = outcome.out.split(separator: "\n")
    #expect(lines.map { $0.dropLast(28) } == ["1}2}3 0 4", " 1 2", "3 0 1"], "\(outcome)")
    let time = try #require(
      lines[0].firstMatch(of: #/ \d{4} UTC (\d+)\.\d{6}%$/#).flatMap { Double($0.1) })
    #expect(abs(time - Date().timeIntervalSince1970) < 60)
    let json = try client.fetch("--out-null", "-w", "%{json}", server.url("/a?b")).report()
    #expect(
      json["url.query"] == "b" && json["urle.port"] == "\(server.port)"
        && json["tls_earlydata"] == 0)
  }

  @Test func postTransferTimeIsTheEndOfTheUpload() throws {
    let format = "%{time_pretransfer} %{time_posttransfer} %{time_total}"
    let times = try client.running(in: #"(sleep 1; echo data) | "$@""#)
      .fetch("-T", "-", "--out-null", "-w", format, server.url()).out.split(separator: " ")
      .compactMap { Double($0) }
    #expect(times.count == 3 && times[0] < times[1] && times[1] <= times[2], "\(times)")
  }

  @Test func traceLinesNameTheirTransferAndConnection() throws {
    let urls = [server.url(), try WebServer().url()]
    #expect(try client.fetch("-v", "--trace-ids", urls).err.contains("\n[1-1] > GET /"))
    #expect(try client.fetch("-vv", urls).err.contains(#/\n\d\d:\d\d:[\d.]+ \[0-0\] > GET/#))
    #expect(try client.fetch("-vv", "-v", urls).err.contains("\n> GET /"))
    #expect(try client.fetch("-vvv", urls).err.contains("[0-0] <= Recv data"))
    #expect(
      try client.fetch("-v", "--trace-config", "all,-time", urls).err.contains("\n[0-0] > GET"))
  }

  @Test(arguments: [
    ["--egd-file", "x"], ["--sslv3"], ["--false-start"], ["--create-file-mode", "600"],
  ])
  func flagThatCurlIgnoresIsWarnedOf(flag: [String]) throws {
    let outcome = try client.fetch(flag, server.url())
    #expect(
      outcome.out == "/" && outcome.warnings.count == 1 && outcome.mentions(flag[0]), "\(outcome)")
  }

  @Test func earlyDataIsRefusedWithItsReason() throws {
    let outcome = try client.fetch("--tls-earlydata", server.url())
    #expect(outcome.code == 2 && outcome.mentions("address race"), "\(outcome)")
  }

  /// Each of these named one flag before curl 8's came.
  @Test(arguments: [
    "--hapr", "--keepalive-t", "--trace-a", "--parallel-i", "--sil", "--dump", "--cac",
  ])
  func abbreviationKeepsItsMeaning(prefix: String) throws {
    #expect(try client.run("--help", prefix).code == 0)
  }

  @Test func helpOfAFlagIsItsOwn() throws {
    #expect(try !client.run("--help", "--parallel").out.contains("PROVIDER"))
    #expect(try client.run("--help", "--aws-sigv4").out.contains("PROVIDER1"))
  }

  @Test(arguments: ["--npn", "--no-ssl-no-revoke", "--no-tls-earlydata"])
  func oppositeThatChangesNothingIsTaken(flag: String) throws {
    #expect(try client.fetch(flag, server.url()).code == 0)
  }

  @Test func emptyListIsNoURL() throws {
    let outcome = try client.fetch("--url", "@/dev/null")
    #expect(outcome.code == 2 && outcome.mentions("No URL"), "\(outcome)")
  }
}
