import Glibc

extension FileSystem {
  /// Where a path leads once its links are followed.
  private enum LinkEnd {
    /// It need not exist.
    case path(Bytes)
    /// An open file of some process, as behind `/dev/stdout`. The number is `nil` for another's.
    case descriptor(Int32?)
  }

  /// As many as Linux follows.
  static let linkLimit = 40

  /// The regular file that the path leads to, or that writing to it would create. `nil` for a
  /// device, a pipe, a directory or a descriptor, none of which may be replaced or removed.
  package static func replaceableFile(at path: Bytes) -> Bytes? {
    guard status(of: path)?.isRegular != false, case .path(let end) = followLinks(from: path) else {
      return nil
    }
    return end
  }

  /// Whether the path is like `/dev/stdout` after `>>`. Opening it again must not truncate it.
  static func leadsToAppendingDescriptor(_ path: Bytes) -> Bool {
    guard case .descriptor(let number?) = followLinks(from: path) else { return false }
    return fcntl(number, F_GETFL) & O_APPEND != 0
  }

  /// One spelling for all the paths that lead to a file, whether or not it exists.
  package static func canonicalPath(of path: Bytes) -> Bytes {
    guard case .path(let end) = followLinks(from: path) else { return path }
    return resolved(end.directoryName) + "/" + end.fileName
  }

  private static func followLinks(from start: Bytes) -> LinkEnd {
    var path = start
    for _ in 0..<linkLimit {
      guard let next = target(ofLink: path) else { break }
      let directory = resolved(path.directoryName)
      if directory.hasPrefix("/proc/"), directory.hasSuffix("/fd") {
        let isOwn = directory == resolved("/proc/self/fd")
        return .descriptor(isOwn ? Int32(path.fileName.string) : nil)
      }
      path = next.hasPrefix("/") ? next : directory + "/" + next
    }
    return .path(path)
  }
}

extension Bytes {
  /// The directory that holds the file at this path.
  package var directoryName: Bytes {
    cut(atLast: "/").map { $0.before.isEmpty ? "/" : $0.before } ?? "."
  }

  /// The last part of this path.
  package var fileName: Bytes { cut(atLast: "/")?.after ?? self }
}
