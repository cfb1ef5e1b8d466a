import Base

/// A file with a header on each line, for `-H @FILE`, `--proxy-header @FILE` and a form's `headers=@FILE`.
enum HeaderFile {
  /// libcurl sends no larger request.
  private static let sizeLimit = 1 << 20

  /// - Parameter unfolds: For a form, where a line that starts with a space continues the one before, and
  ///   one that starts with `#` is a comment.
  static func lines(in path: Bytes, unfolds: Bool = false, warn: (String) -> Void) throws(Failure)
    -> [Bytes]
  {
    var lines: [Bytes] = []
    var size = 0
    var skipped = SkippedLines(of: path)
    for line in TextLines(try TextFile.read(path, purpose: "header file")) {
      let text = line.text.trimmedOfAnySpaces
      let isHeader = text.includes(":") || text.hasSuffix(";")
      guard !text.isEmpty, !text.hasPrefix("#") || (isHeader && !unfolds) else { continue }
      if unfolds, line.text.hasPrefix(" "), !lines.isEmpty {
        lines[lines.count - 1] += line.text
      } else if isHeader || unfolds {
        lines.append(unfolds ? text : line.text)
      } else {
        skipped.add(line, because: "it is not NAME: VALUE")
        continue
      }
      size += line.text.count
      guard size <= sizeLimit else {
        throw Failure(
          .readError, "The header file '\(path)' holds more than \(sizeLimit >> 20) MiB of headers")
      }
    }
    skipped.warnings.forEach(warn)
    return lines
  }
}
