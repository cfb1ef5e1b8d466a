import CSystem
import Glibc

/// An open directory that belongs to this user, and that nobody else can enter.
package struct PrivateDirectory {
  package let file: File

  /// `nil` if it is anything else, such as a link or another user's directory.
  package init?(_ path: Bytes, createsIfMissing: Bool) {
    let flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
    var descriptor = path.withCString { open($0, flags) }
    if descriptor < 0, createsIfMissing {
      _ = path.withCString { mkdir($0, 0o700) }
      descriptor = path.withCString { open($0, flags) }
    }
    guard descriptor >= 0 else { return nil }
    file = File(descriptor: descriptor)
    guard let status = file.status, status.isPrivate, status.permissions == 0o700 else {
      return nil
    }
  }

  /// The path of an entry. It leads into this very directory even if that is moved or replaced, and it
  /// is short enough for a socket.
  package subscript(name: Bytes) -> Bytes { "\(file.reopeningPath)/\(name)" }
}

extension File {
  /// Takes the lock on one byte, unless another process has it. The lock lasts until this process
  /// closes the file or ends, and a child does not inherit it.
  package func lock(byteAt offset: Int) -> Bool {
    var range = flock()
    range.l_type = Int16(F_WRLCK)
    range.l_start = off_t(offset)
    range.l_len = 1
    return fcntl(descriptor, F_SETLK, &range) == 0
  }
}
