import Foundation

/// Words of a command line: a string, a number, raw bytes, or an array of these.
package protocol Arguments: Sendable {
  var rawArguments: [Data] { get }
}

extension String: Arguments { package var rawArguments: [Data] { [Data(self)] } }
extension Int: Arguments { package var rawArguments: [Data] { [Data(String(self))] } }
extension Data: Arguments { package var rawArguments: [Data] { [self] } }
extension Array: Arguments where Element: Arguments {
  package var rawArguments: [Data] { flatMap(\.rawArguments) }
}

/// A program to run, with nothing inherited but the search path.
package struct Command: Sendable, CustomStringConvertible {
  package enum Input: Sendable {
    case file(String)
    /// These bytes and then the end, on a descriptor that cannot seek.
    case pipe(Data)
  }

  package static let searchPath =
    (ProcessInfo.processInfo.environment["PATH"] ?? "/usr/bin:/bin") + ":/usr/sbin:/sbin"

  package var words: [Data]
  package var environment = ["PATH": Command.searchPath]
  package var directory: String?
  package var input = Input.file("/dev/null")
  /// Seconds after which the program counts as hung and is killed.
  package var limit: TimeInterval = 30
  /// Multiplies the limit, for a build that is slower than the one the limit was chosen for.
  var slowdown: Double = 1

  var allowedTime: TimeInterval { limit * slowdown }

  package init(_ words: any Arguments...) { self.words = words.flatMap(\.rawArguments) }

  package var description: String { words.map(\.text).joined(separator: " ") }

  package func start() throws -> Subprocess { try Subprocess(self) }

  package func run() throws -> Outcome { try start().wait() }

  /// Runs the program, and throws unless it succeeds.
  @discardableResult package func check() throws -> Outcome {
    let outcome = try run()
    guard outcome.code == 0 else { throw LabError("\(self) failed: \(outcome)") }
    return outcome
  }

  /// Where a program is; a name with a slash is taken as a path.
  package static func locate(_ program: String) throws -> String {
    let candidates =
      program.contains("/")
      ? [program] : searchPath.split(separator: ":").map { "\($0)/\(program)" }
    guard let path = candidates.first(where: { access($0, X_OK) == 0 }) else {
      throw LabError("cannot find the program \(program)")
    }
    return path.hasPrefix("/") ? path : FileManager.default.currentDirectoryPath + "/" + path
  }
}
