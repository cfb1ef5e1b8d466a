import CSystem
import Glibc

extension FileSystem {
  /// A process that has been stopped may hold a lock for ever. One that shares a processor with a
  /// hundred others may hold it for many seconds.
  private static let lockWait: Seconds = 60

  /// Rewrites a text file that other processes rewrite too, so that none loses another's change.
  ///
  /// The lock is on the file itself, so no other file is left. It is not `flock`'s, which a script
  /// may hold around the whole command.
  ///
  /// - Parameters:
  ///   - purpose: Names the file in errors: "cookie jar".
  ///   - change: Makes the new contents while the lock is held, and may read the file.
  package static func update(
    _ path: Bytes, purpose: String, permissions: Int = 0o600,
    _ change: () throws(Failure) -> Bytes
  ) throws(Failure) {
    func failure(_ error: SystemError) -> Failure {
      let subject = "Cannot save the \(purpose) '\(path)'"
      return error == .wouldBlock
        ? Failure(.writeError, "\(subject): another process keeps it locked")
        : Failure(.writeError, subject, because: error)
    }
    let target = replaceableFile(at: path)
    let isNew = status(of: path) == nil
    let locked: File?
    do {
      locked = try target.map { target throws(SystemError) in
        try lock(target, permissions: permissions)
      }
    } catch {
      // A file that may not be written may still be replaced.
      guard error == .denied, !isNew else { throw failure(error) }
      locked = nil
    }
    defer {
      // The lock has made an empty file, which is still there if nothing has replaced it.
      if isNew, let target, locked?.isAt(target) == true, locked?.status?.size == 0 {
        remove(target)
      }
      withExtendedLifetime(locked) {}
    }
    let contents = try change()
    do {
      try save(contents, to: path, permissions: permissions)
    } catch {
      throw failure(error)
    }
  }

  /// Adds whole lines to a regular file that other processes add to as well. If a kill has torn its last line,
  /// that is ended first.
  ///
  /// - Parameter lines: Is given the file's first bytes while the lock is held.
  package static func append(to path: Bytes, lines: (_ start: Bytes) throws -> Bytes) throws {
    let locked = try lock(path, permissions: 0o666)
    let reader = try File(path, .read)
    let size = reader.status?.size ?? 0
    let last = try Bytes(upTo: 1) { buffer throws(SystemError) in
      try reader.read(into: buffer, at: max(0, size - 1))
    }
    let text = try lines(reader.readPiece() ?? "")
    if !text.isEmpty { try locked.write(size == 0 || last == "\n" ? text : "\n" + text) }
  }

  /// The lock lasts as long as the result. Ctrl-C does not end the wait, because files are saved
  /// after it too.
  private static func lock(_ path: Bytes, permissions: Int) throws(SystemError) -> File {
    var deadline = Clock.now + lockWait
    var file = try File(path, .append, permissions: permissions)
    var pause: useconds_t = 1000
    while Clock.now < deadline {
      let isLocked = file.lockWhole()
      if !file.isAt(path) {
        // Another process has renamed its version into place, so the queue is moving.
        file = try File(path, .append, permissions: permissions)
        deadline = Clock.now + lockWait
      } else if isLocked {
        return file
      } else {
        // Many waiters that ask often would take the processor from the holder.
        usleep(pause)
        pause = min(pause * 2, 32000)
      }
    }
    throw .wouldBlock
  }
}

extension File {
  /// False while another open file has the lock. A file system without locks counts as locked.
  package func lockWhole() -> Bool {
    var range = flock()
    range.l_type = Int16(F_WRLCK)
    return fcntl(descriptor, Int32(IPCURL_LOCK_OPEN_FILE), &range) == 0
      || (errno != EAGAIN && errno != EACCES)
  }

  package func isAt(_ path: Bytes) -> Bool {
    FileSystem.status(of: path).map { $0.identity == status?.identity } ?? false
  }
}
