import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct ConditionalRequestTests {
  let client: Client

  init() throws { client = try Client() }

  @Test func savedTagSparesTheNextDownload() throws {
    let server = try WebServer.tagged()
    let arguments = [
      "--etag-compare", "tag", "--etag-save", "tag", "-o", "out", "-w", "%{http_code}",
      server.url(),
    ]
    for status in ["200", "304"] {
      #expect(try client.fetch(arguments).out == status)
      #expect(try client.home.read("out").text == "body")
      #expect(try client.home.read("tag").text == "\"1\"\n")
    }
  }

  @Test func tagFileReadsAsPeopleSaveIt() throws {
    try client.home.write("tag", "\u{FEFF}\"1\"\r\n\r\n")
    let url = try WebServer.tagged().url()
    #expect(try client.fetch("--etag-compare", "tag", "-w", "%{http_code}", url).out == "304")
  }

  @Test func cutOffDownloadKeepsTheOldTag() throws {
    let server = try WebServer { _ in
      .raw("HTTP/1.1 200 OK\r\nETag: new\r\nContent-Length: 9\r\n\r\nhalf")
    }
    try client.home.write("tag", "old\n")
    #expect(try client.fetch("--etag-save", "tag", server.url()).code == 18)
    #expect(try client.home.read("tag").text == "old\n")
  }

  @Test func hitSavesItsTag() throws {
    let server = try WebServer.tagged(freshForAnHour)
    _ = try client.cached(server.url())
    #expect(try client.cacheUse("--etag-save", "tag", server.url()) == "hit")
    #expect(try client.home.read("tag").text == "\"1\"\n")
  }

  @Test func timeComesFromADateOrAFile() throws {
    let date = "Wed, 01 Jan 2020 00:00:00 GMT"
    let server = try WebServer { _ in .text("body", headers: ["Last-Modified: \(date)"]) }
    _ = try client.fetch("-R", "-o", "out", server.url())
    try #require(try client.home.read("out").text == "body")
    #expect(try client.fetch("-z", "out", server.url()).out == "")
    #expect(server.requests.last?["If-Modified-Since"] == date)
    #expect(try client.fetch("-z", "1 Jan 2019", server.url()).out == "body")
    _ = try client.fetch("-z", "-1 Jan 2020", server.url())
    #expect(server.requests.last?["If-Unmodified-Since"] == date)
    #expect(try client.fetch("-z", "out", "-o", "out", server.url()).code == 0)
    #expect(try client.home.read("out").text == "body")
  }
}
