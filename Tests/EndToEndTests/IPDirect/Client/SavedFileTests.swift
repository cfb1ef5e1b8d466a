import Foundation
import Lab
import Testing

/// What is kept of the cookie, HSTS and certificate files that a run reads.
@Suite(.sideBySide) struct SavedFileTests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer(tls: .valid) { request in
      switch request.path {
      case "/set": .text("", headers: ["Set-Cookie: id=server"])
      case "/hsts": .text("", headers: ["Strict-Transport-Security: max-age=999999999999"])
      default: .text(request["Cookie"] ?? "none")
      }
    }
  }

  private func jar(_ hosts: [String]) -> String {
    hosts.map { "\($0)\tFALSE\t/\tFALSE\t0\tid\tfile\n" }.joined()
  }

  @Test func cookieFileThatIsReadAgainDoesNotUndoTheServersCookie() throws {
    try client.home.write("jar", jar([server.host]))
    let outcome = try client.fetch(
      "-b", "jar", server.url("/set"), "--next", "--cacert", Certificate.authority.file, "-b",
      "jar",
      server.url())
    #expect(outcome.out == "id=server", "\(outcome)")
  }

  @Test func jarListsTheNewestCookieFirstAcrossDomains() throws {
    let hosts = (0..<20).map { "site-\($0).example" }
    try client.home.write("jar", jar(hosts))
    _ = try client.fetch("-b", "jar", "-c", "jar", server.url())
    #expect(try client.home.read("jar").text.hasSuffix(jar(hosts.reversed())))
  }

  @Test func hstsFileThatIsReadTwiceKeepsEachHostOnce() throws {
    let lines = [#".a.example "20990101 00:00:00""#, #".b.a.example "unlimited""#]
    try client.home.write("hsts", lines.joined(separator: "\n"))
    _ = try client.fetch(
      "--hsts", "hsts", server.url("/hsts"), "--next", "--cacert", Certificate.authority.file,
      "--hsts", "hsts", server.url())
    let saved = try client.home.read("hsts").text.split(separator: "\n").filter { $0.first != "#" }
    #expect(saved.dropLast().map(String.init) == lines)
    // libcurl 7.88 cuts off a date past the year 9999, and newer ones cap the age.
    #expect(saved.last?.wholeMatch(of: /\S+ "(unlimited|\d{8} \d\d:\d\d:\d\d)"/) != nil, "\(saved)")
  }

  @Test func hostInTwoHSTSFilesKeepsTheLaterExpiry() throws {
    try client.home.write("early", #"a.example "20500101 00:00:00""#)
    try client.home.write("late", #"a.example "20990101 00:00:00""#)
    _ = try client.fetch("--hsts", "early", server.url(), "--next", "--hsts", "late", server.url())
    #expect(try client.home.read("late").text.hasSuffix("\na.example \"20990101 00:00:00\"\n"))
  }

  @Test(arguments: [
    "-----BEGIN PRIVATE KEY-----\nAAAA\n",
    "-----BEGIN PRIVATE KEY-----\n!!!!\n-----END PRIVATE KEY-----\n",
    "-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nAAAA\n-----END EC PRIVATE KEY-----\n",
  ])
  func certificateIsFoundBehindAKeyThatCannotBeRead(key: String) throws {
    try client.home.write("ca.pem", key + Certificate.authority.pem)
    let outcome = try client.run("-sS", "--trust", "ca.pem", server.url())
    #expect(outcome.out == "none", "\(outcome)")
  }

  @Test func certificateWithoutItsEndIsDamagedEvenBesideAGoodOne() throws {
    let pem = Certificate.authority.pem
    try client.home.write("ca.pem", pem.replacing("-----END CERTIFICATE-----", with: "") + pem)
    let outcome = try client.run("-sS", "--trust", "ca.pem", server.url())
    #expect(outcome.code == 77 && outcome.mentions("damaged"), "\(outcome)")
  }
}
