import CSystem
import Glibc

/// Owns an open file descriptor. Nothing is buffered, except by a `QueuedWriter`.
package final class File: Sendable {
  package enum Mode {
    case read, truncate, append
    /// What is written can be read back.
    case createNew
    /// For a file of ipcurl's own, which is made if it is missing. A link in its place is not followed.
    case update

    fileprivate var flags: Int32 {
      switch self {
      case .read: O_RDONLY
      case .truncate: O_WRONLY | O_CREAT | O_TRUNC
      case .append: O_WRONLY | O_CREAT | O_APPEND
      case .createNew: O_RDWR | O_CREAT | O_EXCL
      case .update: O_RDWR | O_CREAT | O_NOFOLLOW
      }
    }
  }

  package static let standardInput = File(descriptor: 0)
  package static let standardOutput = File(descriptor: 1)
  package static let standardError = File(descriptor: 2)

  package let descriptor: Int32
  /// Set by the first queued write. Only the main thread makes those.
  nonisolated(unsafe) var queue: WriteQueue??
  nonisolated(unsafe) private var knownIsNullDevice: Bool?

  init(descriptor: Int32) { self.descriptor = descriptor }

  package init(_ path: Bytes, _ mode: Mode, permissions: Int = 0o666) throws(SystemError) {
    let mode = mode == .truncate && FileSystem.leadsToAppendingDescriptor(path) ? .append : mode
    descriptor = try SystemError.retrying {
      path.withCString { open($0, mode.flags | O_CLOEXEC, mode_t(permissions & 0o7777)) }
    }
  }

  /// A file that exists in memory only.
  package init(holding contents: Bytes) throws(SystemError) {
    descriptor = try SystemError.retrying(ipcurl_memory_file)
    try write(contents)
  }

  deinit { close(descriptor) }

  /// Another descriptor for the same open file.
  package func duplicate() throws(SystemError) -> File { try Self.duplicate(descriptor) }

  static func duplicate(_ descriptor: Int32) throws(SystemError) -> File {
    File(descriptor: try SystemError.retrying { fcntl(descriptor, F_DUPFD_CLOEXEC, 0) })
  }

  /// A path that opens this file again while this object lives.
  package var reopeningPath: Bytes { "/proc/self/fd/\(Int(descriptor))" }

  package var isTerminal: Bool { isatty(descriptor) == 1 }

  package var status: FileStatus? { FileStatus(of: descriptor) }

  /// It asks once, because each of many transfers may write to this file.
  package var isNullDevice: Bool {
    let isNull = knownIsNullDevice ?? (status?.isNullDevice == true)
    knownIsNullDevice = isNull
    return isNull
  }

  /// Makes the descriptor stand for that other open file.
  func redirect(to other: File) throws(SystemError) {
    queue = nil
    knownIsNullDevice = nil
    _ = try SystemError.retrying { dup2(other.descriptor, descriptor) }
  }

  /// Reads the available bytes, up to the buffer's size. Returns zero at the end of the file.
  package func read(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int {
    try SystemError.retrying { Glibc.read(descriptor, buffer.baseAddress, buffer.count) }
  }

  /// Reads at that offset, and leaves the file's position as it is.
  package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError)
    -> Int
  {
    try SystemError.retrying { pread(descriptor, buffer.baseAddress, buffer.count, off_t(offset)) }
  }

  /// The next bytes of a file that is too large to hold. `nil` at its end.
  package func readPiece() throws(SystemError) -> Bytes? {
    try Bytes(upTo: 1 << 16) { buffer throws(SystemError) in
      let count = try read(into: buffer)
      return count > 0 ? count : nil
    }
  }

  /// A file of known size that is too large is refused at once. So is one that leaves no memory for a
  /// second copy, which every caller makes.
  package func readAll(limit: Int) throws(SystemError) -> Bytes {
    var contents = Bytes()
    func reserve(_ count: Int) throws(SystemError) {
      guard Memory.hasRoom(for: 2 * count) else { throw .noMemory }
      contents.array.reserveCapacity(count)
    }
    let expected = status.map { $0.isRegular ? $0.size : 0 } ?? 0
    guard expected <= limit || expected - (position ?? 0) <= limit else { throw .tooLarge }
    try reserve(min(expected, limit))
    // Most files are small, and a larger buffer would make the heap grow and shrink for each.
    let buffer = UnsafeMutableRawBufferPointer.allocate(
      byteCount: min(max(expected, 4096), 65536), alignment: 1)
    defer { buffer.deallocate() }
    while case let count = try read(into: buffer), count > 0 {
      let total = contents.count + count
      guard total <= limit else { throw .tooLarge }
      if total > contents.array.capacity { try reserve(min(total + total / 2, limit)) }
      contents.array += UnsafeRawBufferPointer(rebasing: buffer[..<count])
    }
    return contents
  }

  /// Blocks until all is written. It comes after whatever has been queued for this file.
  package func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) {
    try queue??.drain()
    guard let start = buffer.baseAddress else { return }
    var written = 0
    while written < buffer.count {
      // A signal makes a blocked write return what it has written so far, and no error.
      guard written == 0 || !Signals.wasInterrupted else { throw .interrupted }
      do {
        written += try SystemError.retrying {
          Glibc.write(descriptor, start + written, buffer.count - written)
        }
      } catch {
        // Whoever shares the pipe with us may have made it non-blocking.
        guard error == .wouldBlock, !Signals.wasInterrupted else { throw error }
        _ = Self.isWritable(descriptor, within: 1)
      }
    }
  }

  package func write(_ bytes: Bytes) throws(SystemError) {
    try bytes.withBuffer { buffer throws(SystemError) in try write(buffer) }
  }

  /// Writes at that offset, and leaves the file's position as it is.
  package func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) throws(SystemError) {
    guard let start = buffer.baseAddress else { return }
    var written = 0
    while written < buffer.count {
      written += try SystemError.retrying {
        pwrite(descriptor, start + written, buffer.count - written, off_t(offset + written))
      }
    }
  }

  /// Blocks until what has been written is on the disk.
  package func sync() throws(SystemError) {
    _ = try SystemError.retrying { fdatasync(descriptor) }
  }

  /// Whether a read would not block, after waiting up to `seconds` for that.
  package static func isReadable(_ descriptor: Int32, within seconds: Seconds = 0) -> Bool {
    wait(descriptor, for: POLLIN, seconds: seconds)
  }

  static func isWritable(_ descriptor: Int32, within seconds: Seconds = 0) -> Bool {
    wait(descriptor, for: POLLOUT, seconds: seconds)
  }

  /// Whether either side has closed the socket, even if some of its bytes are unread.
  package static func isHungUp(_ descriptor: Int32) -> Bool {
    wait(descriptor, for: Int32(IPCURL_POLL_PEER_CLOSED), seconds: 0)
  }

  static func wait(_ descriptor: Int32, for event: Int32, seconds: Seconds) -> Bool {
    var request = pollfd(fd: descriptor, events: Int16(event), revents: 0)
    return poll(&request, 1, Int32(seconds.wholeMilliseconds)) > 0
  }

  /// The read position; `nil` for a pipe.
  package var position: Int? {
    let offset = lseek(descriptor, 0, SEEK_CUR)
    return offset < 0 ? nil : Int(offset)
  }

  package func seek(to offset: Int) -> Bool { lseek(descriptor, off_t(offset), SEEK_SET) >= 0 }

  package func truncate(to size: Int) -> Bool {
    ftruncate(descriptor, off_t(size)) == 0 && seek(to: size)
  }

  package func setAttribute(_ name: String, to value: Bytes) throws(SystemError) {
    _ = try SystemError.retrying { fsetxattr(descriptor, name, value.array, value.count, 0) }
  }

  package func removeAttribute(_ name: String) { fremovexattr(descriptor, name) }

  /// Gives the file that group, user and mode, as far as this process may. The group is set alone,
  /// because only root may change the user.
  func copyAccess(from status: FileStatus) {
    _ = fchown(descriptor, uid_t.max, status.raw.st_gid)
    _ = fchown(descriptor, status.raw.st_uid, gid_t.max)
    fchmod(descriptor, mode_t(status.permissions))
  }

  package func setModificationTime(_ time: Int) throws(SystemError) {
    let moment = timespec(tv_sec: time, tv_nsec: 0)
    _ = try SystemError.retrying { futimens(descriptor, [moment, moment]) }
  }

  /// Fills each closed standard descriptor, so that no socket or file of ours gets that number. It
  /// can be neither read nor written, so using the stream is still an error.
  package static func reserveStandardDescriptors() {
    for descriptor: Int32 in 0...2 where fcntl(descriptor, F_GETFD) < 0 {
      _ = open("/", Int32(IPCURL_OPEN_PATH) | O_CLOEXEC)
    }
  }
}

extension Bytes {
  /// `withUnsafeBytes` that keeps the type of the error.
  package func withBuffer<Thrown: Error>(
    _ body: (UnsafeRawBufferPointer) throws(Thrown) -> Void
  ) throws(Thrown) {
    try array.withUnsafeBufferPointer { buffer throws(Thrown) in
      try body(UnsafeRawBufferPointer(buffer))
    }
  }
}
