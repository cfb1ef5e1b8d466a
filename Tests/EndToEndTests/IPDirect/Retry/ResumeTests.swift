import Foundation
import Lab
import Testing

/// `-C` and `--retry` against a server that hangs up part-way.
@Suite(.sideBySide) struct ResumeTests {
  let client: Client
  private let flags = [
    "-C", "-", "--retry", "5", "--retry-delay", "0.01", "--retry-all-errors", "-O",
  ]

  init() throws { client = try Client() }

  /// Sends four bytes at most of the version that each request gets, and then hangs up.
  private func server(
    versions: [(body: String, header: String)], takesRanges: Bool = true,
    announcement: String = "Accept-Ranges: bytes"
  ) throws -> WebServer {
    let count = Locked(0)
    return try WebServer { request in
      let index = count.update { count in
        count += 1
        return count - 1
      }
      let (body, header) = versions[min(index, versions.count - 1)]
      let start = takesRanges ? request["Range"].flatMap { Int($0.dropFirst(6).dropLast()) } : nil
      let rest = body.dropFirst(start ?? 0)
      let lines =
        [
          "HTTP/1.1 \(start == nil ? 200 : 206) Lab", announcement, header,
          "Content-Length: \(rest.count)",
        ] + (start.map { ["Content-Range: bytes \($0)-\(body.count - 1)/\(body.count)"] } ?? [])
      let sent = takesRanges || index == 0 ? rest.prefix(4) : rest
      return .raw(lines.joined(separator: "\r\n") + "\r\n\r\n" + sent)
    }
  }

  @Test(arguments: ["Accept-Ranges: bytes", "X-Ranges: not announced"])
  func eachTryGoesOnWhereTheLastEnded(announcement: String) throws {
    let server = try server(versions: [("0123456789", "ETag: 1")], announcement: announcement)
    #expect(try client.fetch(flags, server.url("/file")).code == 0)
    #expect(try client.home.read("file").text == "0123456789")
    #expect(server.requests.map { $0["Range"] } == [nil, "bytes=4-", "bytes=8-"])
  }

  @Test(arguments: [
    ("abcdefghij", "ETag: 1", "ETag: 2"),
    ("abcdefghij", "Last-Modified: one", "Last-Modified: two"),
    ("abcdefghijk", "ETag: 1", "ETag: 1"),
  ])
  func twoVersionsAreNeverJoined(new: String, before: String, after: String) throws {
    let server = try server(versions: [("0123456789", before), (new, after)])
    let outcome = try client.fetch(flags, server.url("/file"))
    #expect(outcome.code == 0 && outcome.mentions("starts again"), "\(outcome)")
    #expect(try client.home.read("file").text == new)
  }

  @Test func serverThatIgnoresRangesStartsAgain() throws {
    let server = try server(versions: [("0123456789", "ETag: 1")], takesRanges: false)
    #expect(try client.fetch(flags, server.url("/file")).code == 0)
    #expect(try client.home.read("file").text == "0123456789")
  }

  @Test(arguments: ["-f", "--fail-with-body"]) func finishedFileIsASuccess(flag: String) throws {
    let nginx = try Network.shared().nginx
    try client.home.write("long.txt", Nginx.longText)
    let outcome = try client.fetch(flag, "-C", "-", "-O", nginx.url("/files/long.txt"))
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
    #expect(try client.home.read("long.txt").text == Nginx.longText)
    #expect(try client.fetch(flag, "-r", "99999999-", nginx.url("/files/long.txt")).code == 22)
  }

  private func failingOnce(with first: Reply, then second: Reply) throws -> WebServer {
    let count = Locked(0)
    return try WebServer { _ in
      count.update { $0 += 1 }
      return count.value == 1 ? first : second
    }
  }

  @Test(arguments: [503, 522, 524]) func errorPageIsRetriedAndNeverJoined(status: Int) throws {
    try client.home.write("file", "0123")
    let rest = Reply.text("45", status: 206, headers: ["Content-Range: bytes 4-5/6"])
    let server = try failingOnce(with: .text("busy now", status: status), then: rest)
    #expect(
      try client.fetch("-C", "-", "--retry", 1, "--retry-delay", "0.01", "-O", server.url("/file"))
        .code == 0)
    #expect(try client.home.read("file").text == "012345")
  }

  @Test(arguments: [["Content-Disposition: attachment; filename=error"], []])
  func failedTryDoesNotNameTheFile(headers: [String]) throws {
    let named = Reply.text("ok", headers: ["Content-Disposition: attachment; filename=good"])
    let server = try failingOnce(with: .text("busy", status: 503, headers: headers), then: named)
    #expect(
      try client.fetch(
        "-OJ", "--no-dns-cache", "--retry", 1, "--retry-delay", "0.01", server.url("/url")
      ).code == 0)
    #expect(try client.home.files() == ["good"] && client.home.read("good").text == "ok")
  }
}
