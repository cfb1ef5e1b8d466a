import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct OutputFileTests {
  let client: Client

  init() throws { client = try Client() }

  private var saved: [String] { client.home.files().filter { !$0.hasPrefix(".cache") }.sorted() }

  @Test(arguments: [
    ("attachment; filename=a.txt; size=2", "a.txt"), ("attachment;FILENAME=\"a;b c\"", "a;b c"),
    ("attachment; filename=\"../../up\"", "up"), (#"attachment; filename=C:\dir\a"#, "a"),
    ("attachment; filename=..", "url"), ("attachment; filename*=UTF-8''a", "url"),
    ("attachment; oldfilename=no; filename=yes", "yes"), ("filename=bare", "bare"),
    ("form-data; name=\"a; filename=no\"; filename=yes", "yes"),
  ])
  func serverSuggestsANameButNoPlace(disposition: String, name: String) throws {
    let server = try WebServer { _ in .text("ok", headers: ["Content-Disposition: \(disposition)"])
    }
    #expect(try client.fetch("-OJ", server.url("/url")).code == 0)
    #expect(saved == [name])
  }

  @Test func suggestedNameOverwritesNothing() throws {
    let server = try WebServer { _ in .text("new", headers: ["Content-Disposition: a; filename=f"])
    }
    try client.home.write("f", "old")
    #expect(try client.fetch("-OJ", server.url("/url")).code == 23)
    #expect(try client.home.read("f").text == "old")
  }

  @Test func outNullAndSkipExistingEachTakeOneURL() throws {
    let server = try WebServer { .text($0.path) }
    try client.home.write("kept", "old")
    let outcome = try client.fetch(
      "--skip-existing", "--out-null", "-o", "kept", "-o", "new",
      ["/1", "/2", "/3", "/4"].map { server.url($0) })
    #expect(outcome.out == "/4" && server.requests.map(\.path) == ["/1", "/3", "/4"])
    #expect(try saved.map { try client.home.read($0).text } == ["old", "/3"])
  }

  @Test func remoteTimeDatesTheFile() throws {
    let server = try WebServer { _ in
      .text("ok", headers: ["Last-Modified: Sun, 09 Sep 2001 01:46:40 GMT"])
    }
    _ = try client.fetch("-R", "-o", "page", server.url())
    #expect(try Command("stat", "-c", "%Y", client.home["page"]).check().out == "1000000000\n")
  }

  @Test func attributesHoldTheURLWithoutItsLogin() throws {
    let server = try WebServer()
    let outcome = try client.fetch(
      "--xattr", "-o", "page", server.url(host: "ada:secret@\(server.host)"))
    // tar reads them where a test cannot, since Glibc's module has no getxattr.
    let archive = try Command("tar", "--xattrs", "-cf", "-", client.home["page"]).check().out
    #expect(
      archive.contains("user.xdg.origin.url=\(server.url())") || outcome.mentions("not supported"))
    #expect(!archive.contains("secret"))
  }
}
