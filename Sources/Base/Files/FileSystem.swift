import CSystem
import Glibc

/// The result of `stat`.
package struct FileStatus: Sendable {
  let raw: stat

  package var size: Int { Int(raw.st_size) }
  package var modified: Seconds { Seconds(raw.st_mtim.tv_sec) + Seconds(raw.st_mtim.tv_nsec) / 1e9 }
  package var permissions: Int { Int(raw.st_mode & 0o777) }
  package var isRegular: Bool { type == S_IFREG }
  package var isDirectory: Bool { type == S_IFDIR }
  /// It is `/dev/null`, to which Linux gives the major number 1 and the minor number 3.
  package var isNullDevice: Bool { type == S_IFCHR && raw.st_rdev == 0x103 }
  /// Owned by this user, and not writable by anyone else.
  package var isPrivate: Bool { raw.st_uid == geteuid() && raw.st_mode & 0o022 == 0 }
  var type: mode_t { raw.st_mode & S_IFMT }
  /// The device and the inode, which no other file has while this one exists.
  var identity: Bytes {
    "\(Int(truncatingIfNeeded: raw.st_dev))-\(Int(truncatingIfNeeded: raw.st_ino))"
  }

  init?(of descriptor: Int32) {
    var raw = stat()
    guard fstat(descriptor, &raw) == 0 else { return nil }
    self.raw = raw
  }

  fileprivate init(_ raw: stat) { self.raw = raw }
}

/// Operations on paths.
package enum FileSystem {
  package static func status(of path: Bytes) -> FileStatus? {
    var raw = stat()
    return path.withCString { stat($0, &raw) } == 0 ? FileStatus(raw) : nil
  }

  package static func read(_ path: Bytes, limit: Int) throws(SystemError) -> Bytes {
    try File(path, .read).readAll(limit: limit)
  }

  package static func isWritable(_ path: Bytes) -> Bool {
    path.withCString { faccessat(AT_FDCWD, $0, W_OK, AT_EACCESS) } == 0
  }

  /// An extended attribute of at most 4 KiB; `nil` if the file has none of that name.
  package static func attribute(_ name: String, of path: Bytes) -> Bytes? {
    Bytes(upTo: 4096) { buffer in
      let count = path.withCString { getxattr($0, name, buffer.baseAddress, buffer.count) }
      return count < 0 ? nil : count
    }
  }

  package static func remove(_ path: Bytes) { _ = path.withCString { unlink($0) } }

  package static func rename(_ path: Bytes, to target: Bytes) throws(SystemError) {
    _ = try SystemError.retrying {
      path.withCString { source in target.withCString { Glibc.rename(source, $0) } }
    }
  }

  /// The path with links followed; unchanged if it does not exist.
  package static func resolved(_ path: Bytes) -> Bytes {
    guard let real = path.withCString({ realpath($0, nil) }) else { return path }
    defer { free(real) }
    return Bytes(cString: real)
  }

  /// What the symbolic link holds.
  package static func target(ofLink path: Bytes) -> Bytes? {
    Bytes(upTo: Int(PATH_MAX)) { buffer in
      let text = buffer.bindMemory(to: CChar.self).baseAddress.unsafelyUnwrapped
      let count = path.withCString { readlink($0, text, buffer.count) }
      return count < 0 ? nil : count
    }
  }

  /// A name beside `path` that no other process will pick.
  package static func temporaryName(beside path: Bytes) -> Bytes {
    let directory = path.cut(atLast: "/").map { $0.before + "/" } ?? ""
    return "\(directory).ipcurl-\(String(UInt64.random(in: 0...UInt64.max), radix: 16)).tmp"
  }

  /// Removes the temporary files that killed processes left in the directory, and returns the paths of the
  /// names that are `wanted`.
  package static func sweep(_ directory: Bytes, listing wanted: (Bytes) -> Bool) -> [Bytes] {
    let names = names(in: directory)
    for name in names where name.hasPrefix(".ipcurl-") && name.hasSuffix(".tmp") {
      let path = directory + "/" + name
      if let status = status(of: path), Clock.wall - status.modified > 3600 { remove(path) }
    }
    return names.filter(wanted).map { directory + "/" + $0 }
  }

  /// Replaces the file by rename, so that it holds the old contents or the new at every moment.
  package static func replace(
    _ path: Bytes, with contents: Bytes, permissions: Int, like old: FileStatus? = nil
  )
    throws(SystemError)
  {
    let replacement = try Replacement(beside: path, like: old, permissions: permissions)
    try replacement.file.write(contents)
    try replacement.commit(as: path)
  }

  /// Like `replace`, for a file that the user named. It follows a link, writes into a device, and
  /// keeps the owner and mode of an existing file. `permissions` are for a new one, less the umask.
  package static func save(_ contents: Bytes, to path: Bytes, permissions: Int = 0o600)
    throws(SystemError)
  {
    guard let target = replaceableFile(at: path) else {
      return try File(path, .truncate).write(contents)
    }
    try replace(target, with: contents, permissions: permissions, like: status(of: target))
  }

  /// Creates the directory and any missing parents.
  package static func createDirectories(_ path: Bytes, permissions: Int) throws(SystemError) {
    for end in path.indices.dropFirst().filter({ path[$0] == "/" }) + [path.count] {
      let parent = path.taking(end)
      guard parent.withCString({ mkdir($0, mode_t(permissions)) }) != 0 else { continue }
      let error = SystemError.last
      guard status(of: parent)?.isDirectory == true else { throw error }
    }
  }

  /// The names in a directory, up to the first that `isLast`.
  package static func names(in directory: Bytes, until isLast: (Bytes) -> Bool = { _ in false })
    -> [Bytes]
  {
    guard let stream = directory.withCString({ opendir($0) }) else { return [] }
    defer { closedir(stream) }
    var names: [Bytes] = []
    while names.last.map(isLast) != true, let entry = readdir(stream),
      let offset = MemoryLayout<dirent>.offset(of: \.d_name)
    {
      let start = (UnsafeRawPointer(entry) + offset).assumingMemoryBound(to: CChar.self)
      names.append(Bytes(cString: start))
    }
    return names.filter { $0 != "." && $0 != ".." }
  }
}
