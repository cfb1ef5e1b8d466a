import Foundation
import Lab
import Testing

/// Runs without the things that a process can usually count on.
@Suite(.sideBySide) struct SurroundingsTests {
  let server: WebServer
  let client: Client

  init() throws {
    server = try WebServer { _ in .text("body", headers: ["Set-Cookie: a=1"]) }
    client = try Client()
  }

  @Test(arguments: [nil, "", "/dev/null"]) func noHomeDirectory(home: String?) throws {
    var client = client
    client.environment["HOME"] = home
    // Without -q, the .curlrc of whoever runs the tests would be read.
    let outcome = try client.fetch("-q", server.url())
    #expect(outcome.out == "body" && outcome.err == "", "\(outcome)")
    #expect(client.home.files().isEmpty)
  }

  @Test(arguments: [">&-", ">/dev/full"]) func unwritableOutputIsAnError(redirection: String) throws
  {
    let broken = client.running(in: #"exec "$@" "# + redirection)
    for options in [[server.url()], ["-V"], ["--lookup", server.host]] {
      let outcome = try broken.fetch(options)
      #expect(outcome.code == 23 && outcome.errorLines.count == 1, "\(options): \(outcome)")
    }
  }

  @Test(arguments: [["-d", "@-"], ["-T", "-"], ["-F", "a=@-"], ["-K", "-"]])
  func closedInputIsAnError(options: [String]) throws {
    let outcome = try client.running(in: #"exec "$@" <&-"#).fetch(options, server.url())
    #expect(outcome.code == 26 && server.requests.isEmpty, "\(outcome)")
  }

  @Test func closedStreamsAreNotTakenByFilesOrSockets() throws {
    let closed = client.running(in: #"exec "$@" <&- >&- 2>&-"#)
    #expect(try closed.run("-v", "-o", "page", "-c", "jar", server.url()).code == 0)
    #expect(try client.home.read("page").text == "body")
    #expect(try client.home.read("jar").text.hasSuffix("\ta\t1\n"))
    #expect(server.received == server.requests.first.map { $0.head + Data("\r\n\r\n") })
  }

  @Test func fileSizeLimitIsAWriteError() throws {
    let limited = client.running(in: #"ulimit -f 0 && exec "$@""#)
    let outcome = try limited.fetch("-o", "page", "--remove-on-error", server.url())
    #expect(outcome.code == 23 && client.home.files().isEmpty, "\(outcome)")
  }

  @Test func shortageOfDescriptorsIsNoCrash() throws {
    for limit in 4...12 {
      let outcome = try client.running(in: #"ulimit -n \#(limit) && exec "$@""#)
        .fetch("--no-dns-cache", "-c", "jar", server.url())
      #expect(outcome.out == "body" || outcome.mentions("ipcurl: ("), "\(limit): \(outcome)")
    }
  }
}
