import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct GeneratedFileTests {
  static let root = #filePath.split(separator: "/").dropLast(5).map { "/" + $0 }.joined()

  @Test(arguments: [
    ("man", "man/ipcurl.1"), ("bash", "completions/ipcurl.bash"), ("zsh", "completions/_ipcurl"),
    ("fish", "completions/ipcurl.fish"),
  ])
  func storedCopyIsCurrent(kind: String, path: String) throws {
    let stored = FileManager.default.contents(atPath: "\(Self.root)/\(path)")
    let isCurrent = try Client().run("--generate", kind).output == stored
    #expect(isCurrent, "\(path) is stale: run 'make generate'")
  }

  @Test(arguments: [
    (["--resolver-t"], "--resolver-timeout"), (["--resolver", "cl"], "cloudflare"),
    (["--report", "=", "ju"], "junit"), (["-sSX", "PA"], "PATCH"), (["-h", "coo"], "cookie"),
    (["--expand-data", "@bo"], "@body.json"), (["--max-time", "bo"], ""),
  ])
  func bashCompletes(words: [String], expected: String) throws {
    let bash = try Client(program: "bash")
    try bash.home.write("body.json", "{}")
    let script = """
      source "$0"
      COMP_WORDS=(ipcurl "$@") COMP_CWORD=$#
      _ipcurl ipcurl "${COMP_WORDS[-1]}"
      printf %s "${COMPREPLY[*]}"
      """
    let outcome = try bash.run("-c", script, Self.root + "/completions/ipcurl.bash", words)
    #expect(outcome.out == expected, "\(outcome)")
  }

  @Test func everyWholeChoiceIsAccepted() throws {
    let client = try Client()
    let offers = try client.run("--generate", "fish").out.matches(of: #/-l (\S+) -xa '([^(']+)'/#)
    #expect(offers.count > 10)
    for offer in offers {
      for word in offer.2.split(separator: " ") where word.last != "=" && word.last != "/" {
        let outcome = try client.run(
          "--dry-run", word == "html" ? "--compare" : "--probe", "a.lab.example", "--\(offer.1)",
          String(word))
        let isLeftOut = LoadedLibcurl.isStatic && outcome.mentions("was built without")
        #expect(outcome.code == 0 || isLeftOut, "--\(offer.1) \(word): \(outcome.err)")
      }
    }
  }
}
