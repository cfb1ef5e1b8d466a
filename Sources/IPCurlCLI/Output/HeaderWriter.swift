import Base

/// Sends a transfer's header lines to the file of `-D`, and under `-i` into the output.
struct HeaderWriter {
  private let sink: BodySink
  private let headerFile: File?
  private let includesHeaders: Bool
  private let isOnTerminal: Bool
  private let usesBold: Bool
  /// Lines for a file that `-J` has not named yet.
  private var waiting = Bytes()

  /// - Parameter isOnTerminal: Whether the output is one.
  init(
    to sink: BodySink, headerFile: File?, includesHeaders: Bool, isOnTerminal: Bool, usesBold: Bool
  ) {
    self.sink = sink
    self.headerFile = headerFile
    self.includesHeaders = includesHeaders
    self.isOnTerminal = isOnTerminal
    self.usesBold = usesBold
  }

  mutating func write(_ line: Bytes) throws(Failure) {
    try Failure.prefixing("Failure writing the headers", code: .writeError) {
      if let headerFile {
        try sink.writer.write(headerFile.isTerminal ? forTerminal(line) : line, to: headerFile)
      }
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
