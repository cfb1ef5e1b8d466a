import Base
import TLS

/// An entry that is written to a temporary file as its body arrives.
package final class PendingEntry {
  let path: Bytes
  private(set) var entry: CacheEntry
  private var file: Result<File, SystemError>
  private let hash = SHA256()

  init(_ entry: CacheEntry, at path: Bytes) {
    self.entry = entry
    self.path = path
    self.entry.bodySize = 0
    do throws(SystemError) {
      let head = entry.serialized
      guard head.count <= CacheEntry.sizeLimit, entry.announcedSize ?? 0 <= ResponseStore.bodyLimit
      else { throw .tooLarge }
      let opened = try File(path, .createNew, permissions: 0o600)
      try opened.write(head)
      file = .success(opened)
    } catch {
      file = .failure(error)
    }
  }

  deinit { FileSystem.remove(path) }

  /// If a write fails, the file is removed at once, because the download may need the space.
  /// `complete` then throws the error.
  package func append(_ piece: UnsafeRawBufferPointer) {
    guard case .success(let opened) = file else { return }
    do throws(SystemError) {
      guard entry.bodySize + piece.count <= ResponseStore.bodyLimit else { throw .tooLarge }
      try opened.write(piece)
      hash.update(piece)
      entry.bodySize += piece.count
    } catch {
      file = .failure(error)
      FileSystem.remove(path)
    }
  }

  func complete(wireSize: Int) throws(SystemError) {
    let opened = try file.get()
    entry.wireSize = wireSize
    entry.bodyChecksum = CacheEntry.checksum(digest: hash.finish())
    if opened.seek(to: 0) { try opened.write(entry.serialized) }
  }
}
