import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct HelpTests {
  let client: Client

  init() throws { client = try Client() }

  private func lines(_ arguments: String...) throws -> [String] {
    let outcome = try client.run(arguments)
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
    return outcome.out.components(separatedBy: "\n").dropLast()
  }

  @Test func firstScreenLeavesRoomForThePrompt() throws {
    #expect((10...23).contains(try lines("--help").count))
  }

  @Test(arguments: [["-h"], ["-h", "all"], ["-h", "category"], ["-h", "-F"], ["--manual"]])
  func fitsEightyColumns(arguments: [String]) throws {
    let lines = try client.run(arguments).out.split(separator: "\n")
    #expect(lines.count > 5 && lines.filter { $0.count >= 80 } == [])
  }

  @Test func categoriesAddUpToAll() throws {
    let names = try lines("--help", "category").compactMap { $0.split(separator: " ").first }
    let listings = try names.map { try lines("--help", $0.uppercased()) }
    #expect(Array(listings.joined(separator: [""])) == (try lines("--help", "all")))
  }

  @Test(arguments: ["-F", "--form", "--expand-form"])
  func flagIsExplainedUnderAnySpelling(flag: String) throws {
    let text = try lines("--help", flag)
    #expect(text.first == "-F, --form <name=content>" && text.joined().contains(";filename="))
  }

  @Test func refusedFlagGivesItsReason() throws {
    #expect(try lines("--help", "-Q").joined().contains("Not supported: it is for FTP"))
  }

  @Test(arguments: [
    (["--help", "ftp"], "proxy"), (["--help", "--resolvr"], "--resolver?"),
    (["--help", "-"], "unknown"), (["--generate", "csh"], "fish"),
  ])
  func unknownTopicIsRefused(arguments: [String], advice: String) throws {
    let outcome = try client.run(arguments)
    #expect(outcome.code == 2 && outcome.out == "" && outcome.mentions(advice), "\(outcome)")
  }

  @Test(arguments: ["dns", "trust", "report"])
  func ourFlagsSayMoreThanTheirSummary(category: String) throws {
    let flags = try client.run("--help", category).listedFlags
    #expect(!flags.isEmpty)
    for flag in flags where !flag.hasPrefix("--doh-") {
      #expect(try lines("--help", flag).count > 3, "\(flag)")
    }
  }

  @Test func everyWriteOutVariableIsExplained() throws {
    let output = try client.fetch("--out-null", "-w", "%{json}", WebServer().url()).output
    let object = try #require(try JSONSerialization.jsonObject(with: output) as? [String: Any])
    let terms = try lines("--help", "-w").filter { $0.prefix { $0 == " " }.count == 4 }
      .flatMap { $0.split { $0 == " " || $0 == "," }.map(String.init) }
    let names = object.keys.map { $0.replacing(#/\..*/#, with: ".PART") }
    #expect(Set(names).subtracting(terms) == ["curl_version", "ipcurl_version"])
  }
}

extension Outcome {
  /// The long flags in a listing of `--help`, ours or curl's.
  var listedFlags: [String] {
    out.split(separator: "\n").compactMap { line in
      line.prefixMatch(of: #/ {1,5}(?:-., )?(--[a-z0-9.-]+)/#).map { String($0.1) }
    }
  }
}
