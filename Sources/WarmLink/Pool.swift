import Base

/// The user's directory of workers.
///
/// Each worker has a numbered slot: the socket `NUMBER.socket`, and that byte of the file `locks`. Whoever
/// holds the lock may call the worker, start one, or remove its socket.
package struct Pool {
  /// The most workers for one `PoolIdentity`.
  static let size = 8
  private static let socketEnding: Bytes = ".socket"

  package let directory: PrivateDirectory

  static func path(in environment: Environment) -> Bytes {
    if let runtime = environment["XDG_RUNTIME_DIR"], runtime.hasPrefix("/") {
      return runtime + "/ipcurl"
    }
    return "\(environment["TMPDIR"] ?? "/tmp")/ipcurl-\(Process.userNumber)"
  }

  package func socketPath(of slot: Int) -> Bytes { directory["\(slot)\(Self.socketEnding)"] }

  /// Those that have a socket, of any identity.
  var slots: [Int] {
    FileSystem.names(in: directory[""]).compactMap {
      $0.removingSuffix(Self.socketEnding)?.wholeNumber
    }.sorted()
  }

  /// Takes the first of the slots that is free. It is held as long as `lock` is.
  package func take(from slots: Range<Int>) -> (slot: Int, lock: File)? {
    guard let lock = try? File(directory["locks"], .append, permissions: 0o600) else { return nil }
    return slots.first(where: lock.lock(byteAt:)).map { ($0, lock) }
  }
}
