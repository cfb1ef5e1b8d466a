extension TextFile {
  /// Passes on each line that holds more than white space, of a file of any size. A line may have as many
  /// bytes as other text files, and so may the whole of a file in UTF-16. `-` is standard input.
  package static func readLines(
    _ path: Bytes, purpose: String, _ receive: (TextLines.Line) throws(Failure) -> Void
  ) throws(Failure) {
    try Failure.prefixing("Cannot read the \(purpose) '\(path)'", code: .readError) {
      let file = try path == "-" ? File.standardInput : File(path, .read)
      var pending = try file.readPiece() ?? ""
      if utf16HighByte(of: pending) != nil {
        guard let text = try decode(pending + file.readAll(limit: sizeLimit)) else {
          throw Failure(.readError, "it is not text")
        }
        pending = text
      }
      var number = 0
      var searched = 0
      var hasEnded = false
      while !Signals.wasInterrupted {
        var start = 0
        while let end = pending.offset(of: "\n", from: max(start, searched)) {
          number += 1
          let line = pending.slice(start..<end)
          let text = (line.removingPrefix("\u{FEFF}") ?? line).trimmed
          if !text.isEmpty { try receive(TextLines.Line(number: number, text: text)) }
          start = end + 1
        }
        guard !hasEnded else { return }
        pending.array.removeFirst(start)
        searched = pending.count
        guard searched <= sizeLimit else {
          throw Failure(.readError, "line \(number + 1) is longer than \(sizeLimit >> 20) MiB")
        }
        let piece = try file.readPiece()
        hasEnded = piece == nil
        pending += piece ?? "\n"
      }
    }
  }
}
