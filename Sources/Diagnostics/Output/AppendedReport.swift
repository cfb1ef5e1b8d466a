import Base

/// A regular file that reports are added to, in whole lines, also by other processes. It is opened for each
/// record, so it may be moved away while a watch goes on. A `ReportOutput` owns it.
final class AppendedReport {
  private let path: Bytes
  /// The file's first line names its columns, as in CSV.
  private let hasHeader: Bool
  private(set) var lineCount = 0

  /// Tries at once whether it can be added to.
  init(at path: Bytes, hasHeader: Bool) throws(Failure) {
    self.path = path
    self.hasHeader = hasHeader
    try append("")
  }

  /// - Parameter text: Begins with the header, if the format has one.
  func append(_ text: Bytes) throws(Failure) {
    let (header, rows) = hasHeader ? text.cut(at: "\n") ?? ("", text) : ("", text)
    try Failure.prefixing("Cannot add the report to '\(path)'", code: .writeError) {
      try FileSystem.append(to: path) { start in
        guard TextFile.utf16HighByte(of: start) == nil else {
          throw Failure(.writeError, "it is not in UTF-8")
        }
        guard !start.isEmpty, !header.isEmpty else { return text }
        guard TextFile.decode(start.upTo("\n"))?.trimmed == header else {
          throw Failure(.writeError, "it has other columns")
        }
        return rows
      }
    }
    lineCount += rows.count { $0 == "\n" }
  }
}
