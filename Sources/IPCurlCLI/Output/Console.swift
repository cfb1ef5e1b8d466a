import Base

/// Standard error, or the `--stderr` file. Control characters in messages are escaped.
final class Console {
  let file: File
  let program: Program
  private let writer: QueuedWriter
  private let showsMessages: Bool
  /// The width of a progress line that nothing has ended yet.
  private var openLine: Int?

  /// Nothing is opened in a dry run.
  init(
    _ settings: ConsoleSettings, of program: Program, output: WriteQueues, isDryRun: Bool = false
  ) {
    self.program = program
    writer = QueuedWriter(in: output)
    showsMessages = settings.showsMessages
    do throws(SystemError) {
      file =
        switch settings.errorFile {
        case "-": .standardOutput
        case let path? where !isDryRun: try File(path, .truncate)
        default: .standardError
        }
    } catch {
      file = .standardError
      warn("cannot open '\(settings.errorFile ?? "")' for --stderr: \(error)")
    }
  }

  var output: WriteQueues { writer.queues }

  /// Writes a command's result to standard output.
  func show(_ text: String) throws(Failure) {
    output.drain()
    do {
      try File.standardOutput.write(Bytes(text))
    } catch {
      // A reader such as `head` may close the pipe early, which is not an error.
      guard error == .brokenPipe else {
        throw Failure(.writeError, "Failure writing output", because: error)
      }
    }
  }

  func warn(_ text: String) { warn(text, despiteSilence: false) }

  func warn(_ text: String, despiteSilence: Bool) {
    if showsMessages || despiteSilence {
      say(["\(program.rawValue): warning: \(text.maskingSecrets)"])
    }
  }

  func report(_ failure: Failure, despiteSilence: Bool = false) {
    guard showsMessages || despiteSilence else { return }
    say(["\(program.rawValue): \(failure.summary)"] + failure.details.map { "  " + $0 })
  }

  /// Text that is already safe to show, with its own line ends.
  func write(_ text: Bytes) {
    let wipe = openLine.map { "\r" + String(repeating: " ", count: $0) + "\r" } ?? ""
    openLine = nil
    try? writer.write(Bytes(wipe) + text, to: file)
  }

  /// Draws over the last progress line. The next message takes the place of one that is not final.
  func draw(progress line: String, isFinal: Bool) {
    let text = "\r" + line.padded(right: openLine ?? 0) + (isFinal ? "\n" : "")
    try? writer.write(Bytes(text), to: file)
    openLine = isFinal ? nil : line.count
  }

  private func say(_ lines: [String]) {
    write(Bytes(lines.map { $0.printable + "\n" }.joined()))
  }
}
