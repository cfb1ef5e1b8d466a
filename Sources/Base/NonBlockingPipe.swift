import Glibc

/// A way to write to a pipe, a socket or a pseudo-terminal without blocking.
///
/// It never sets `O_NONBLOCK` on the descriptor that it is given, because other programs share that
/// flag, and most of them fail if it is on.
struct NonBlockingPipe {
  /// The same for all descriptors of one pipe, such as stdout and stderr after `2>&1`.
  struct Identity: Equatable {
    fileprivate let device: dev_t
    fileprivate let inode: ino_t
    fileprivate let isSocket: Bool

    /// `nil` unless the file is one of those, and is open for writing.
    init?(of file: File) {
      var status = stat()
      guard fstat(file.descriptor, &status) == 0 else { return nil }
      let type = status.st_mode & S_IFMT
      // These are the major numbers of /dev/pts. Opening another device again may have effects.
      let isPseudoTerminal = type == S_IFCHR && (136...143).contains(status.st_rdev >> 8 & 0xFFF)
      guard type == S_IFIFO || type == S_IFSOCK || isPseudoTerminal,
        fcntl(file.descriptor, F_GETFL) & O_ACCMODE != O_RDONLY
      else { return nil }
      device = status.st_dev
      inode = status.st_ino
      isSocket = type == S_IFSOCK
    }
  }

  private enum Method {
    case socket
    /// The pipe was opened again, which gives flags of our own.
    case reopened
    /// The pipe belongs to another user, or `/proc` is missing. A pipe that has room takes
    /// `PIPE_BUF` bytes without blocking.
    case smallWrites
  }

  let identity: Identity
  let file: File
  private let method: Method

  init(_ given: File, identity: Identity) throws(SystemError) {
    self.identity = identity
    let flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC
    let reopened = identity.isSocket ? -1 : given.reopeningPath.withCString { open($0, flags) }
    if reopened >= 0 {
      file = File(descriptor: reopened)
      method = .reopened
    } else {
      file = try given.duplicate()
      method = identity.isSocket ? .socket : .smallWrites
    }
  }

  /// Writes as much as there is room for, and returns how much that was.
  func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) -> Int {
    let descriptor = file.descriptor
    let start = buffer.baseAddress
    guard method != .smallWrites || File.isWritable(descriptor) else { return 0 }
    do {
      return try SystemError.retrying {
        switch method {
        case .socket: send(descriptor, start, buffer.count, Int32(MSG_DONTWAIT))
        case .reopened: Glibc.write(descriptor, start, buffer.count)
        case .smallWrites: Glibc.write(descriptor, start, min(buffer.count, Int(PIPE_BUF)))
        }
      }
    } catch {
      guard error == .wouldBlock else { throw error }
      return 0
    }
  }
}
