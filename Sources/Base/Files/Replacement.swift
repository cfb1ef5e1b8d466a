/// The next contents of a file. They are written under another name and take the file's place by
/// rename, so that it holds the old contents or the new at every moment. Unless it is committed,
/// it leaves nothing behind that it has made.
package final class Replacement {
  package let file: File
  private let temporaryPath: Bytes
  private var removesTemporaryFile = true

  /// - Parameters:
  ///   - path: A file in the directory in which the new one will be.
  ///   - old: The file whose owner and mode it takes. Otherwise it gets `permissions`, less the umask.
  package init(beside path: Bytes, like old: FileStatus?, permissions: Int = 0o666)
    throws(SystemError)
  {
    let name = FileSystem.temporaryName(beside: path)
    file = try File(name, .createNew, permissions: old?.permissions ?? permissions)
    temporaryPath = name
    if let old { file.copyAccess(from: old) }
  }

  /// For contents that are in that open file already.
  package init(_ file: File, at path: Bytes, like old: FileStatus?) {
    self.file = file
    temporaryPath = path
    removesTemporaryFile = false
    if let old { file.copyAccess(from: old) }
  }

  deinit { if removesTemporaryFile { FileSystem.remove(temporaryPath) } }

  /// Returns the file that is now at that path, open for writing at its end.
  @discardableResult
  package func commit(as path: Bytes) throws(SystemError) -> File {
    do {
      try FileSystem.rename(temporaryPath, to: path)
      removesTemporaryFile = false
      return file
    } catch {
      // A file that is mounted into a container, or that belongs to another user in a sticky
      // directory, can only be overwritten.
      guard error == .busy || error == .notPermitted else { throw error }
      let target = try File(path, .truncate)
      _ = file.seek(to: 0)
      while let piece = try file.readPiece() { try target.write(piece) }
      return target
    }
  }
}
