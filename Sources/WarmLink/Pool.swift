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

  package init(_ directory: PrivateDirectory) { self.directory = directory }

  /// `nil` if the directory is missing, or is not the user's alone.
  init?(environment: Environment, createsIfMissing: Bool) {
    guard
      let directory = PrivateDirectory(
        Self.path(in: environment), createsIfMissing: createsIfMissing)
    else { return nil }
    self.directory = directory
  }

  static func path(in environment: Environment) -> Bytes {
    if let runtime = environment["XDG_RUNTIME_DIR"], runtime.hasPrefix("/") {
      return runtime + "/ipcurl"
    }
    return "\(environment["TMPDIR"] ?? "/tmp")/ipcurl-\(Process.userNumber)"
  }

  package func socketPath(of slot: Int) -> Bytes { directory["\(slot)\(Self.socketEnding)"] }

  /// Those that have a socket, of any identity.
  var slots: [Int] {
    var slots: [Int] = []
    FileSystem.forEachName(in: directory[""]) { name in
      if let slot = name.removingSuffix(Self.socketEnding)?.wholeNumber { slots.append(slot) }
      return true
    }
    return slots.sorted()
  }

  /// Takes the first of the slots that is free. It is held as long as `lock` is.
  package func take(from slots: Range<Int>) -> (slot: Int, lock: File)? {
    guard let lock = try? File(directory["locks"], .append, permissions: 0o600) else { return nil }
    return slots.first(where: lock.lock(byteAt:)).map { ($0, lock) }
  }
}
