import Base
import TLS

/// An entry and its open file, which stays readable if another process replaces or removes it.
package final class StoredResponse {
  package let entry: CacheEntry
  private let path: Bytes
  private let file: File
  private let bodyOffset: Int
  private lazy var buffer = [UInt8](repeating: 0, count: min(entry.bodySize + 1, 128 << 10))

  init?(_ path: Bytes, key: CacheKey) {
    var start = [UInt8](repeating: 0, count: CacheEntry.sizeLimit)
    // Opening a FIFO would block.
    guard FileSystem.status(of: path)?.isRegular == true, let file = try? File(path, .read),
      let status = file.status, status.isPrivate,
      let count = start.withUnsafeMutableBytes({ try? file.read(into: $0) }),
      let (entry, offset) = CacheEntry.parse(Bytes(start[..<count])), entry.key == key.whole,
      status.size == offset + entry.bodySize
    else { return nil }
    self.entry = entry
    self.path = path
    self.file = file
    bodyOffset = offset
  }

  /// Checks the body against its checksum before any of it is output, and seeks back to its start.
  package func verify() -> Bool {
    let hash = SHA256()
    guard file.seek(to: bodyOffset) else { return false }
    while let count = try? readPiece(hash.update), count > 0 {}
    return CacheEntry.checksum(digest: hash.finish()) == entry.bodyChecksum
      && file.seek(to: bodyOffset)
  }

  /// Passes on the next piece of the body and gives its size, which is zero at the end.
  package func readPiece(_ take: (UnsafeRawBufferPointer) throws(Failure) -> Void) throws(Failure)
    -> Int
  {
    guard let count = buffer.withUnsafeMutableBytes({ try? file.read(into: $0) }) else {
      throw Failure(.readError, "Cannot read '\(path)' in the HTTP cache")
    }
    guard count > 0 else { return 0 }
    try buffer.withUnsafeBufferPointer { whole throws(Failure) in
      try take(UnsafeRawBufferPointer(start: whole.baseAddress, count: count))
    }
    return count
  }

  /// Updates the file's modification time, by which pruning finds the least recently used entries.
  package func noteUse() { try? file.setModificationTime(Int(Clock.wall)) }

  package func remove() { FileSystem.remove(path) }
}
