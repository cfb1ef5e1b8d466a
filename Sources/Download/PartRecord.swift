import Base
import IPDirect
import TLS

/// What a part file holds, and its text in the format `ipcurl-part 1`, which docs/files.md describes.
package struct PartRecord: Equatable {
  private static let signature: Bytes = "ipcurl-part 1"

  package var version: BodyVersion
  package var bytes: ByteRanges

  package init(version: BodyVersion, bytes: ByteRanges) {
    self.version = version
    self.bytes = bytes
  }

  /// `nil` if the text is damaged, of another format, or about another URL. What follows the line with
  /// the checksum is left over from a longer text.
  package init?(text: Bytes, url: Bytes) {
    guard let (content, rest) = text.cut(at: "\nend "),
      rest.hasPrefix(Self.digest(of: content) + "\n"),
      case let lines = content.fields("\n"), lines.starts(with: Self.heading(for: url))
    else { return nil }
    self.init(version: BodyVersion(), bytes: ByteRanges())
    for line in lines.dropFirst(2) where !version.read(line: line) {
      guard let (first, last) = line.removingPrefix("bytes ")?.cut(at: "-"),
        let first = first.wholeNumber, let last = last.wholeNumber,
        bytes.ranges.isEmpty || first > bytes.end, first <= last, last < .max
      else { return nil }
      bytes.insert(first..<last + 1)
    }
    guard bytes.end <= version.size ?? .max else { return nil }
  }

  package func text(url: Bytes) -> Bytes {
    let ranges: [Bytes] = bytes.ranges.map { "bytes \($0.lowerBound)-\($0.upperBound - 1)" }
    let content = (Self.heading(for: url) + version.lines + ranges).joined(by: "\n")
    return "\(content)\nend \(Self.digest(of: content))\n"
  }

  /// The URL itself may hold a token.
  private static func heading(for url: Bytes) -> [Bytes] { [signature, "url \(digest(of: url))"] }

  private static func digest(of text: Bytes) -> Bytes { Bytes(SHA256.digest(text).hex) }
}
