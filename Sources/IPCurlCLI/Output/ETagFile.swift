import Base
import IPDirect

/// The file of `--etag-save`. It holds a tag only while the output file holds that tag's body.
struct ETagFile {
  private let path: Bytes

  /// Makes the file at once, so that a bad path stops the transfer before any traffic.
  init?(_ settings: OutputSettings) throws(Failure) {
    guard let path = settings.etagFile else { return nil }
    self.path = path
    guard path != "-" else { return }
    // The code is the one that curl gives.
    _ = try Failure.prefixing("Cannot write the ETag file '\(path)'", code: .readError) {
      try File(path, .append)
    }
  }

  /// Call before the output file changes, so that not even a kill leaves it beside the old tag.
  func clear() {
    guard path != "-", FileSystem.replaceableFile(at: path) != nil else { return }
    _ = try? File(path, .truncate)
  }

  func save(from response: ResponseHead?, with writer: QueuedWriter) throws(Failure) {
    guard let response, (200..<400).contains(response.status) else { return }
    let tag = response.headers.values("ETag").last
    // A 304 need not repeat the tag that it confirms.
    guard tag != nil || response.status != 304 else { return }
    let subject = "Cannot write the ETag file '\(path)'"
    let file = try Failure.prefixing(subject, code: .writeError) {
      try path == "-" ? .standardOutput : File(path, .truncate)
    }
    try writer.write(tag.map { $0 + "\n" } ?? "", to: file, subject: subject)
  }
}
