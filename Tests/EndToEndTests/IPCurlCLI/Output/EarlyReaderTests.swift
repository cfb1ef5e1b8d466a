import Foundation
import Lab
import Testing

/// A reader such as `grep -q` leaves as soon as it has seen enough.
@Suite(.sideBySide) struct EarlyReaderTests {
  @Test(arguments: [
    (4093, [], 0), (100, ["-i"], 0), (100, ["-w", "%{http_code}"], 0), (4094, [], 23),
    (100, ["-N"], 23),
  ])
  func isNoErrorIfCurlWouldHaveWrittenOnePiece(rest: Int, flags: [String], code: Int) throws {
    let client = try Client()
    let server = try WebServer { _ in
      .script { write in
        _ = write(Data("HTTP/1.1 200 OK\r\nContent-Length: \(3 + rest)\r\n\r\nok\n"))
        // The reader can only have left if the first piece was not buffered.
        guard eventually(within: 20, { client.home.files().contains("left") }) else { return }
        _ = write(Data(count: rest))
      }
    }
    let script = #"{ "$@"; echo $? >code; } | { grep -q ok; exec <&-; : >left; }"#
    _ = try client.running(in: script).fetch(flags, server.url())
    #expect(try client.home.read("code").text == "\(code)\n")
  }
}
