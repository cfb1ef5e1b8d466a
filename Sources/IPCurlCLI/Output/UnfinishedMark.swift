import Base
import IPDirect
import TLS

/// The extended attribute of an output file that does not hold a whole body. A later run reads it
/// under `-C -`, `--skip-existing`, `--etag-compare` and `-z`.
///
/// Its first line is `ipcurl-unfinished 1`. Lines of `NAME VALUE` follow, with the body's `size`,
/// `etag`, `last-modified`, `content-encoding` and `target`, or else the line `unusable`. The last
/// line is `start LENGTH SHA256`, of the file's first bytes. An attribute outlasts a truncation, so
/// only this line shows that another program has since written something else to the file.
enum UnfinishedMark: Equatable {
  /// The file holds the start of this version.
  case start(of: BodyVersion)
  /// Nothing can be joined to what it holds, such as an error page or a decoded body.
  case unusable

  private static let attribute = "user.ipcurl.unfinished"
  private static let signature: Bytes = "ipcurl-unfinished 1"
  private static let startLimit = 4096

  /// `nil` if the file has none, or has other contents now.
  init?(ofFileAt path: Bytes) {
    guard let text = FileSystem.attribute(Self.attribute, of: path) else { return nil }
    if let line = text.fields("\n").first(where: { $0.hasPrefix("start ") }),
      let length = line.fields(" ")[1].wholeNumber
    {
      // A kill may have come between the mark and the first write.
      let start = Self.start(ofFileAt: path)
      guard start.isEmpty || (length > 0 && line == Self.line(for: start.taking(length))) else {
        return nil
      }
    }
    self.init(text: text)
  }

  /// Text that this release cannot read gives `unusable`.
  init(text: Bytes) {
    let lines = text.fields("\n").filter { !$0.isEmpty }
    var version = BodyVersion()
    var isRead = lines.first == Self.signature
    for line in lines.dropFirst() where !line.hasPrefix("start ") {
      isRead = version.read(line: line) && isRead
    }
    self = isRead ? .start(of: version) : .unusable
  }

  var text: Bytes {
    guard case .start(let version) = self else { return Self.signature + "\nunusable\n" }
    return ([Self.signature] + version.lines).joined(by: "\n") + "\n"
  }

  /// A file system without attributes leaves the file as curl would leave it.
  ///
  /// - Parameter nextBytes: What is about to be written to the file.
  func attach(to file: File, at path: Bytes, before nextBytes: Bytes = "") {
    let start = file.status?.size == 0 ? nextBytes : Self.start(ofFileAt: path)
    let ending = Self.line(for: start.taking(Self.startLimit)) + "\n"
    do {
      try file.setAttribute(Self.attribute, to: text + ending)
    } catch {
      // The text may be too long, and an earlier mark would describe other bytes.
      try? file.setAttribute(Self.attribute, to: Self.unusable.text + ending)
    }
  }

  static func remove(from file: File) { file.removeAttribute(attribute) }

  private static func start(ofFileAt path: Bytes) -> Bytes {
    (try? File(path, .read).readPiece()) ?? ""
  }

  private static func line(for start: Bytes) -> Bytes {
    "start \(start.count) \(SHA256.digest(start).hex)"
  }
}
