import Foundation
import Lab
import Testing

/// The commands that the docs show after a `$` print what the docs say.
@Suite(.sideBySide, .isolated, .serialized, .tags(.lengthy)) struct GuideTests {
  static let root = #filePath.split(separator: "/").dropLast(4).map { "/" + $0 }.joined()

  @Test(arguments: [
    "docs/guide.md", "README.md", "README.zh-CN.md", "docs/checks.md", "docs/diagnostics.md",
    "docs/downloads.md", "docs/files.md",
    "docs/http-cache.md", "docs/other-programs.md", "docs/report-formats.md", "docs/resolvers.md",
    "docs/right-bytes.md", "docs/routing.md", "docs/trust.md", "docs/warm.md",
  ])
  func commandsPrintWhatThePageShows(page: String) throws {
    let markdown = try String(contentsOfFile: "\(Self.root)/\(page)", encoding: .utf8)
    let transcript = Transcript(markdown: markdown)
    try #require(!transcript.steps.isEmpty)
    let network = try GuideNetwork.shared()
    var differences = try transcript.differences(in: network.newShell())
    // A stall of the machine can change a verdict that rests on times, such as a probe's "slow". A
    // wrong page differs on every try.
    for _ in 0..<2 where !differences.isEmpty {
      differences = try transcript.differences(in: network.newShell())
    }
    for difference in differences { Issue.record("\(page):\n\(difference)") }
  }

  @Test(arguments: [
    ("$ echo 'took 1.5 ms'\ntook 20.3 ms", true),
    ("$ echo a \\\n  b\na b\n$ true", true),
    ("$ echo 'at 127.0.2.1'\nat 127.0.2.2", false),
    ("$ echo 'app 1.4.2'\napp 1.5.2", false),
    ("$ echo 'ttfb at most 300.0 ms'\nttfb at most 500.0 ms", false),
    ("$ echo unexpected >&2", false),
    ("$ true\nmissing", false),
    ("$ false", false),
    ("$ echo 'ipcurl: (6) No'\nipcurl: (6) No", false),
    ("$ exit", false),
  ])
  func onlyVaryingFiguresMayDiffer(block: String, matches: Bool) throws {
    let transcript = Transcript(markdown: "```console\n\(block)\n```\nText.\n")
    let differences = try transcript.differences(in: Client(program: "bash"))
    #expect(differences.isEmpty == matches)
  }
}
