import Foundation
import Lab
import Testing

import struct Base.Bytes
import struct Base.Environment

@testable import IPCurlCLI

/// Holds the option table against the system's curl.
@Suite(.sideBySide) struct CoverageTests {
  let client: Client
  let curl: Client

  init() throws { (client, curl) = (try Client(), try Client(program: "curl")) }

  /// What `--help FLAG` prints, without the cost of starting the binary for each flag.
  private func help(_ flag: String) throws -> String {
    try Help.text(
      for: .help(topic: Bytes(flag)), of: .ipcurl, environment: Environment(["COLUMNS": "80"]))
  }

  @Test func everyFlagOfCurlsIsSpelledAlikeOrRefusedWithAReason() throws {
    let listing = try curl.run("--help", "all").out
    let flags = listing.matches(of: #/(?m)^ +(-., )?(--[a-z0-9.-]+)( [<\[])?/#)
    #expect(flags.count > 200)
    for match in flags {
      let flag = String(match.2)
      let entry = try help(flag)
      if entry.contains("Not supported: ") {
        let outcome = try client.run(flag, "value")
        #expect(outcome.code == 2 && outcome.mentions("\(flag): is not supported: "), "\(outcome)")
        continue
      }
      if entry.contains("Ignored: ") { continue }
      let synopsis = entry.prefix { $0 != "\n" }
      // curl 8 has moved -i from --include to this synonym.
      let letter = flag == "--show-headers" ? "" : match.1 ?? ""
      #expect(synopsis.split(separator: " <").first == "\(letter)\(flag)")
      // Its topic is optional.
      guard flag != "--help" else { continue }
      #expect(synopsis.contains("<") == (match.3 != nil), "\(flag)")
    }
  }

  @Test(arguments: ["http", "post", "proxy"])
  func noFlagThatCurlListsForHTTPIsSaidToBeForAnotherProtocol(category: String) throws {
    let flags = try curl.run("--help", category).listedFlags
    #expect(!flags.isEmpty)
    for flag in flags {
      #expect(try !help(flag).contains("Not supported: it is for"), "\(flag)")
    }
  }

  @Test(arguments: [
    ("--loaction", "--location"), ("--max-tme", "--max-time"), ("--insecrue", "--insecure"),
    ("--no-fallbak", "--no-fallback"), ("--dry", "--dry-run"),
  ])
  func misspeltFlagGetsTheNearestName(typed: String, meant: String) throws {
    let outcome = try client.run(typed)
    #expect(outcome.code == 2 && outcome.mentions("did you mean \(meant)?"), "\(outcome)")
  }
}
