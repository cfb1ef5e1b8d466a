import Base
import Curl

/// `FILE.ipcurl-part`, which takes a download's bytes, and `FILE.ipcurl-state`, which says which they are.
///
/// It holds a lock on the part file while it lives. When it is released, it removes a part file that no
/// record describes.
package final class PartFile {
  private static let stateLimit = 1 << 20
  /// libcurl hands over a few kilobytes at a time, and a system call for each would be most of the work.
  private static let bufferSize = 256 << 10

  package let path: Bytes
  /// What the state file says.
  package private(set) var record: PartRecord?

  private let statePath: Bytes
  private let url: Bytes
  private let file: File
  /// The bytes that have not reached the file. They stay here if they cannot be written.
  private var buffered: (offset: Int, bytes: Bytes) = (0, "")
  /// After a failed sync, the system may drop the bytes and report success the next time.
  private var hasFailedToSync = false
  private var isRenamed = false

  /// - Parameter old: The file that it will replace, whose owner and mode it takes.
  package init(for target: Bytes, like old: FileStatus?, url: URL) throws(Failure) {
    let path = target + ".ipcurl-part"
    let file = try Failure.prefixing("Cannot write to '\(path)'", code: .writeError) {
      try File(path, .update, permissions: old.map { $0.permissions | 0o600 } ?? 0o666)
    }
    guard file.status?.isRegular == true else {
      throw Failure(.writeError, "Cannot write to '\(path)': it is not a regular file")
    }
    // The run that had the lock may have renamed the file since it was opened.
    guard file.lockWhole(), file.isAt(path) else {
      throw Failure(.writeError, "Cannot write to '\(target)': another download is writing it")
    }
    self.path = path
    self.file = file
    self.url = url.anonymous
    statePath = target + ".ipcurl-state"
    record = storedRecord
    if record == nil { try discardBytes() }
  }

  deinit {
    guard record == nil, !isRenamed else { return }
    forgetRecord()
    FileSystem.remove(path)
  }

  package func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) throws(Failure) {
    if offset != buffered.offset + buffered.bytes.count || buffered.bytes.count >= Self.bufferSize {
      // A full disk would have no room for the state either, so that takes its block early.
      if buffered.offset == 0, record == nil { try? writeState("\n") }
      try flush()
      buffered.offset = offset
    }
    buffered.bytes.array += buffer
  }

  /// Call before the file is read.
  package func flush() throws(Failure) {
    try writing {
      try buffered.bytes.withBuffer { buffer throws(SystemError) in
        try file.write(buffer, at: buffered.offset)
      }
    }
    buffered.offset += buffered.bytes.count
    buffered.bytes.array.removeAll(keepingCapacity: true)
  }

  /// The bytes reach the disk first, so that the record claims none that a loss of power would take. It is
  /// written in place, because a kill would leave a temporary file behind.
  package func save(_ claimed: PartRecord) throws(Failure) {
    // On a full disk, the bytes that did fit are still worth keeping.
    try? flush()
    var new = claimed
    new.bytes.remove(buffered.offset..<buffered.offset + buffered.bytes.count)
    guard new != record, new.bytes.count > 0, !hasFailedToSync else { return }
    hasFailedToSync = true
    try writing { try file.sync() }
    hasFailedToSync = false
    try writeState(new.text(url: url))
    record = new
  }

  package func discardBytes() throws(Failure) {
    buffered = (0, "")
    forgetRecord()
    guard FileSystem.status(of: statePath) == nil else {
      throw Failure(.writeError, "Cannot remove '\(statePath)'")
    }
    // ext4 writes out a file that has been truncated when it is closed, which a new one can be spared.
    guard file.status?.size == 0 || file.truncate(to: 0) else {
      throw Failure(.writeError, "Cannot truncate '\(path)'")
    }
  }

  /// Has `commit` rename the whole file. The record goes first, so that it never describes a later part file.
  package func publish(like old: FileStatus?, by commit: (Replacement) throws(Failure) -> Void)
    throws(Failure)
  {
    try flush()
    let last = record
    forgetRecord()
    do {
      try commit(Replacement(file, at: path, like: old))
      isRenamed = !file.isAt(path)
    } catch {
      if let last { try? save(last) }
      throw error
    }
  }

  private var storedRecord: PartRecord? {
    guard FileSystem.status(of: statePath)?.isRegular == true,
      let text = try? FileSystem.read(statePath, limit: Self.stateLimit),
      let record = PartRecord(text: text, url: url), let size = file.status?.size,
      (record.bytes.end...(record.version.size ?? .max)).contains(size)
    else { return nil }
    return record
  }

  private func writeState(_ text: Bytes) throws(Failure) {
    try Failure.prefixing("Cannot write to '\(statePath)'", code: .writeError) {
      let state = try File(statePath, .update)
      try text.withBuffer { buffer throws(SystemError) in try state.write(buffer, at: 0) }
      _ = state.truncate(to: text.count)
    }
  }

  private func forgetRecord() {
    record = nil
    FileSystem.remove(statePath)
  }

  private func writing(_ work: () throws -> Void) throws(Failure) {
    try Failure.prefixing("Failure writing output to '\(path)'", code: .writeError, work)
  }
}
