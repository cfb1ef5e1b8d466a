import Base

/// Sends a transfer's header lines to the file of `-D`, and under `-i` into the output.
struct HeaderWriter {
  let sink: BodySink
  let headerFile: File?
  let includesHeaders: Bool
  /// Whether the output is a terminal.
  let isOnTerminal: Bool
  let usesBold: Bool
  /// Lines for a file that `-J` has not named yet.
  private(set) var waiting = Bytes()

  mutating func write(_ line: Bytes) throws(Failure) {
    if let headerFile {
      try sink.writer.write(
        headerFile.isTerminal ? forTerminal(line) : line, to: headerFile,
        subject: "Failure writing the headers")
    }
    guard includesHeaders else { return }
    waiting += isOnTerminal ? forTerminal(line) : line
    if !sink.output.awaitsName { try writeWaitingLines() }
  }

  /// Call once the file's name can no longer change.
  mutating func writeWaitingLines() throws(Failure) {
    guard !waiting.isEmpty else { return }
    let lines = waiting
    dropWaitingLines()
    try lines.withBuffer { buffer throws(Failure) in try sink.write(buffer, isBody: false) }
  }

  mutating func dropWaitingLines() { waiting = Bytes() }

  private func forTerminal(_ line: Bytes) -> Bytes {
    let text = Bytes(line.trimmed.replacing("\t", with: " ").string.printable)
    guard usesBold, let (name, value) = text.cut(at: ":") else { return text + "\r\n" }
    return "\u{1B}[1m\(name)\u{1B}[0m:\(value)\r\n"
  }
}
