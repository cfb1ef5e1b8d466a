import Base
import Curl

/// A file with a header on each line, for `-H @FILE`, `--proxy-header @FILE` and a form's `headers=@FILE`.
enum HeaderFile {
  /// libcurl sends no larger request.
  private static let sizeLimit = 1 << 20

  /// - Parameter unfolds: For a form, where a line that starts with a space continues the one before.
  static func lines(
    in contents: Bytes, at path: Bytes, unfolds: Bool = false, warn: (String) -> Void
  ) throws(Failure)
    -> [Bytes]
  {
    var lines: [Bytes] = []
    var size = 0
    var skipped = SkippedLines(of: path)
    for line in TextLines(contents) {
      let text = line.text.trimmedOfAnySpaces
      guard !text.isEmpty, !text.hasPrefix("#") else { continue }
      if unfolds, line.text.hasPrefix(" "), !lines.isEmpty {
        lines[lines.count - 1] += line.text
      } else if let header = unfolds ? text : header(in: line.text) {
        lines.append(header)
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

  /// `NAME: VALUE` or `NAME;`, without the spaces around the name that would make it invalid.
  private static func header(in line: Bytes) -> Bytes? {
    guard let (before, after) = line.cut(at: ":") else {
      let name = line.trimmedOfAnySpaces.removingSuffix(";")?.trimmedOfAnySpaces
      return name.flatMap { $0.isToken ? $0 + ";" : nil }
    }
    let name = before.trimmedOfAnySpaces
    guard name.isToken else { return nil }
    let value = after.trimmedOfAnySpaces
    // ASCII spaces around a value are valid, and are sent as curl sends them.
    return name + ":" + (value == after.trimmed ? after : " " + value)
  }
}
