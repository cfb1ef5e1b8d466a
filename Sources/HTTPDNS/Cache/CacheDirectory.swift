import Base
import TLS

/// Small records on disk, each in a file of its own that is replaced by rename.
///
/// A file is `ipcurl-dns 1 CHECKSUM`, a newline, and JSON. Its name is a hash of its key, which may
/// hold secrets. Any damage is a miss, and any failure to write only loses the record.
package final class CacheDirectory {
  /// A record, and how long ago it was stored.
  package struct Entry {
    package let value: JSON
    package let age: Seconds
  }

  package static let fileLimit = 4096
  private static let signature: Bytes = "ipcurl-dns 1 "

  private let path: Bytes
  private let network: Bytes
  private let now: () -> ClockReading
  private let isReadOnly: Bool
  private var writes = 0

  /// `network` names the network that we are on; records from another are not seen.
  /// Throws for a directory in which another user could plant addresses.
  package init(
    _ path: Bytes, network: String, isReadOnly: Bool = false,
    now: @escaping () -> ClockReading = { ClockReading() }
  )
    throws(Failure)
  {
    self.path = path
    self.network = Bytes(network)
    self.now = now
    self.isReadOnly = isReadOnly
    if let status = FileSystem.status(of: path), status.isDirectory, !status.isPrivate {
      throw Failure(.usage, "the DNS cache is off, because another user can write to '\(path)'")
    }
  }

  package func read(_ key: Bytes) -> Entry? {
    let name = fileName(for: key)
    guard let status = FileSystem.status(of: name), status.isRegular, status.isPrivate,
      let contents = try? FileSystem.read(name, limit: 65536)
    else { return nil }
    return Self.entry(in: contents, key: network + key, at: now())
  }

  package static func entry(in contents: Bytes, key: Bytes, at now: ClockReading) -> Entry? {
    guard let (head, body) = contents.cut(at: "\n"), head == header(key: key, body: body),
      let record = JSON(parsing: body), let wall = record["stored"].integer,
      let uptime = record["uptime"].integer
    else { return nil }
    return ClockReading(milliseconds: (wall, uptime)).age(at: now).map {
      Entry(value: record["value"], age: $0)
    }
  }

  package func write(_ key: Bytes, _ value: JSON) {
    guard !isReadOnly else { return }
    if writes.isMultiple(of: 256) {
      try? FileSystem.createDirectories(path, permissions: 0o700)
      prune()
    }
    writes += 1
    let moment = now()
    let record: JSON = [
      "stored": .integer(moment.wall), "uptime": .integer(moment.uptime),
      "value": value,
    ]
    let body = Bytes(record.text + "\n")
    let contents = Self.header(key: network + key, body: body) + "\n" + body
    try? FileSystem.replace(fileName(for: key), with: contents, permissions: 0o600)
  }

  package func remove(_ key: Bytes) {
    if !isReadOnly { FileSystem.remove(fileName(for: key)) }
  }

  private static func header(key: Bytes, body: Bytes) -> Bytes {
    signature + Bytes(SHA256.digest(key + body).taking(16).hex)
  }

  private func fileName(for key: Bytes) -> Bytes {
    "\(path)/\(SHA256.digest(network + "\n" + key).taking(16).hex).dns"
  }

  /// Makes room for the next 256 writes. Only our own files are touched: the directory may be
  /// shared.
  private func prune() {
    let records = FileSystem.sweep(path) { $0.count == 36 && $0.hasSuffix(".dns") }
    guard records.count > Self.fileLimit - 256 else { return }
    let oldestFirst = records.map { (file: $0, time: FileSystem.status(of: $0)?.modified ?? 0) }
      .sorted { $0.time < $1.time }
    for record in oldestFirst.dropLast(Self.fileLimit * 3 / 4) { FileSystem.remove(record.file) }
  }
}
