import Foundation

/// What a finished program left behind.
package struct Outcome: Sendable, CustomStringConvertible {
  /// The exit code, or minus the number of the signal that ended the program.
  package let code: Int
  package let output: Data
  package let errors: Data
  /// For benchmarks. Tests assert on events instead.
  package let seconds: TimeInterval

  package var out: String { output.text }
  package var err: String { errors.text }
  package var errorLines: [String] { err.split(separator: "\n").map(String.init) }
  package var warnings: [String] { errorLines.filter { $0.hasPrefix("ipcurl: warning: ") } }

  /// The lines of JSON on stdout, as from `--lookup`, `--compare` and `--probe`.
  package func documents() throws -> [JSON] { try Self.documents(in: output) }

  /// The transfers' records that `--report json` put on stderr.
  package func records() throws -> [JSON] { try Self.documents(in: errors) }

  /// The only line of JSON on stdout, or else on stderr.
  package func report() throws -> JSON {
    let found = try documents().isEmpty ? records() : documents()
    guard found.count == 1 else { throw LabError("expected one report: \(self)") }
    return found[0]
  }

  /// Whether stderr holds any of these words, in any letter case.
  package func mentions(_ alternatives: String...) -> Bool { mentions(alternatives) }

  package func mentions(_ alternatives: [String]) -> Bool {
    alternatives.contains { err.lowercased().contains($0.lowercased()) }
  }

  package var description: String {
    "exit \(code), stdout \(output.prefix(600).text.debugDescription), "
      + "stderr \(errors.prefix(2000).text.debugDescription)"
  }

  private static func documents(in data: Data) throws -> [JSON] {
    try data.split(separator: 10).filter { $0.starts(with: Data("{")) }.map {
      try JSON(parsing: Data($0))
    }
  }
}
