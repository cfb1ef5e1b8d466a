import Glibc

/// A path and the identity that its file had when this was made.
///
/// Two are equal if they are the same version of the same file, whatever their paths. A file that
/// is rewritten or replaced gets a new identity.
package struct FileReference: Equatable, Sendable {
  package let path: Bytes
  /// Device, inode and time of last change. For a path that cannot be examined, the path itself.
  package let identity: Bytes

  package init(_ path: Bytes) {
    self.path = path
    identity =
      FileSystem.status(of: path).map {
        "\($0.identity)-\($0.raw.st_ctim.tv_sec).\($0.raw.st_ctim.tv_nsec)"
      }
      ?? "missing-\(path.hex)"
  }

  package static func == (left: FileReference, right: FileReference) -> Bool {
    left.identity == right.identity
  }
}
