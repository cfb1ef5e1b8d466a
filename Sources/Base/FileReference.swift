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
    var status = stat()
    guard path.withCString({ stat($0, &status) }) == 0 else {
      identity = "missing-\(path.hex)"
      return
    }
    let file: Bytes =
      "\(Int(truncatingIfNeeded: status.st_dev))-\(Int(truncatingIfNeeded: status.st_ino))"
    identity = "\(file)-\(status.st_ctim.tv_sec).\(status.st_ctim.tv_nsec)"
  }

  package static func == (left: FileReference, right: FileReference) -> Bool {
    left.identity == right.identity
  }
}
