import Foundation
import Lab

/// The commands of a Markdown page, each with the output that the page shows for it.
///
/// A command is a line that starts with `$ `, and the lines that a final backslash joins to it. Its
/// output ends at the next command or at the end of the code block.
struct Transcript {
  struct Step {
    var command: String
    var output = ""

    /// The code in the error message that the page shows, or else 0.
    var exitCode: Int {
      let message = output.firstMatch(of: /(?m)^ipcurl: \((\d+)\)/)
      return message.flatMap { Int($0.1) } ?? 0
    }
  }

  private(set) var steps: [Step] = []

  init(markdown: String) {
    var isInStep = false
    for line in markdown.split(separator: "\n", omittingEmptySubsequences: false) {
      if line.hasPrefix("$ ") {
        steps.append(Step(command: String(line.dropFirst(2))))
        isInStep = true
      } else if line.hasPrefix("```") {
        isInStep = false
      } else if isInStep, steps[steps.count - 1].command.hasSuffix("\\") {
        steps[steps.count - 1].command += "\n" + line
      } else if isInStep {
        steps[steps.count - 1].output += line + "\n"
      }
    }
  }

  /// Types the commands into one shell, and describes each whose output or exit code is not the
  /// page's.
  func differences(in shell: Client) throws -> [String] {
    // Control characters separate the outputs and the exit codes, since no command prints them.
    let commands = steps.map { $0.command + "\nprintf '\\037%d\\036' $?\n" }
    var session = try shell.command("-c", "exec 2>&1\n" + commands.joined())
    session.limit = 120
    let printed = try session.run().out.replacing(shell.home.path, with: "/home/user")
    let results = printed.matches(of: /([^\u{1F}]*)\u{1F}(\d+)\u{1E}/)
    guard results.count == steps.count else { return ["The shell ended early:\n\(printed)"] }
    return zip(steps, results).compactMap { step, result in
      let output = String(result.1)
      let hasSameOutput = output.withoutVaryingFigures == step.output.withoutVaryingFigures
      guard !hasSameOutput || Int(result.2) != step.exitCode else { return nil }
      return """
        $ \(step.command)
        The page shows, with exit code \(step.exitCode):
        \(step.output)
        The command printed, with exit code \(result.2):
        \(output)
        """
    }
  }
}
