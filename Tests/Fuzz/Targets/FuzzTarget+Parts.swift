import Base
import Download
import TLS

extension FuzzTarget {
  private static let url: Bytes = "https://a.example/big.iso"
  private static let lines: Bytes =
    "size 100\netag \"a\"\nlast-modified 01 Jan 2000 00:00:00 GMT\nbytes 0-9\nbytes 50-99"

  /// The state file of a download. The second reader adds the checksum, which no mutation would hit.
  static let parts = FuzzTarget(
    "parts",
    [([sealed(lines)], { try read(state: $0) }), ([lines], { try read(state: sealed($0)) })])

  private static func sealed(_ lines: Bytes) -> Bytes {
    let content: Bytes = "ipcurl-part 1\nurl \(SHA256.digest(url).hex)\n\(lines)"
    return "\(content)\nend \(SHA256.digest(content).hex)\n"
  }

  private static func read(state: Bytes) throws {
    let record = try accepted(PartRecord(text: state, url: url))
    require(
      record.bytes.count <= record.version.size ?? .max, "it claims no byte past the file's end")
    require(
      PartRecord(text: record.text(url: url), url: url) == record, "it is read as it is written")
  }
}
