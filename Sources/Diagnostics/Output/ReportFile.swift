import Base

/// A regular file that a report goes to. It keeps its earlier contents until there is text to take
/// their place, so a kill never leaves it empty or torn. A `ReportOutput` owns it.
final class ReportFile {
  private let path: Bytes
  /// False if no other file can be made in its directory.
  private let isReplaceable: Bool
  private var file: File?

  /// Tries at once whether it can be written.
  init(at path: Bytes) throws(SystemError) {
    self.path = path
    do {
      _ = try Replacement(beside: path, like: nil)
      isReplaceable = true
    } catch {
      guard error.meansReadOnly, FileSystem.isWritable(path) else { throw error }
      isReplaceable = false
    }
  }

  var isWritten: Bool { file != nil }

  /// Empty if there is none, or it is not text.
  var contents: Bytes { (try? TextFile.read(path, purpose: "report")) ?? "" }

  func replace(with text: Bytes) throws(SystemError) {
    guard isReplaceable else {
      file = try File(path, .truncate)
      try file?.write(text)
      return
    }
    let replacement = try Replacement(beside: path, like: FileSystem.status(of: path))
    try replacement.file.write(text)
    file = try replacement.commit(as: path)
  }

  /// - Parameter ending: What makes the file a whole document for now. The next text overwrites it.
  func append(_ text: Bytes, ending: Bytes = "") throws(SystemError) {
    if let file { try file.write(text + ending) } else { try replace(with: text + ending) }
    guard !ending.isEmpty, let end = file?.position else { return }
    _ = file?.seek(to: end - ending.count)
  }
}
