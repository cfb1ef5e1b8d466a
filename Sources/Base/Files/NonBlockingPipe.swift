import Glibc

/// A way to write to a pipe, a socket or a pseudo-terminal without blocking.
///
/// It never sets `O_NONBLOCK` on the descriptor that it is given, because other programs share that
/// flag, and most of them fail if it is on.
struct NonBlockingPipe {
  private enum Method {
    case socket
    /// The pipe was opened again, which gives flags of our own.
    case reopened
    /// The pipe belongs to another user, or `/proc` is missing. A pipe that has room takes
    /// `PIPE_BUF` bytes without blocking.
    case smallWrites
  }

  /// The same for all descriptors of one pipe, such as stdout and stderr after `2>&1`.
  let identity: Bytes
  let file: File
  private let method: Method

  /// `nil` unless the file is one of those, and is open for writing.
  static func status(of file: File) -> FileStatus? {
    guard let status = file.status else { return nil }
    // These are the major numbers of /dev/pts. Opening another device again may have effects.
    let isPseudoTerminal =
      status.type == S_IFCHR && (136...143).contains(status.raw.st_rdev >> 8 & 0xFFF)
    guard status.type == S_IFIFO || status.type == S_IFSOCK || isPseudoTerminal else { return nil }
    return fcntl(file.descriptor, F_GETFL) & O_ACCMODE == O_RDONLY ? nil : status
  }

  init(_ given: File, status: FileStatus) throws(SystemError) {
    identity = status.identity
    let isSocket = status.type == S_IFSOCK
    let flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC
    let reopened = isSocket ? -1 : given.reopeningPath.withCString { open($0, flags) }
    if reopened >= 0 {
      file = File(descriptor: reopened)
      method = .reopened
    } else {
      file = try given.duplicate()
      method = isSocket ? .socket : .smallWrites
    }
  }

  /// Writes as much as there is room for, and returns how much that was.
  func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) -> Int {
    let descriptor = file.descriptor
    let start = buffer.baseAddress
    guard method != .smallWrites || File.isWritable(descriptor) else { return 0 }
    return try SystemError.unlessBlocking {
      switch method {
      case .socket: send(descriptor, start, buffer.count, Int32(MSG_DONTWAIT))
      case .reopened: Glibc.write(descriptor, start, buffer.count)
      case .smallWrites: Glibc.write(descriptor, start, min(buffer.count, Int(PIPE_BUF)))
      }
    } ?? 0
  }
}
