import CSystem
import Glibc

/// What a command has from the process that it runs in, and another process can take on: the standard
/// streams, the working directory and the umask.
package struct ProcessContext {
  /// The three streams, and then the directory.
  package let files: [File]
  package let creationMask: Int

  /// `nil` unless there are four files.
  package init?(files: [File], creationMask: Int) {
    guard files.count == 4 else { return nil }
    self.files = files
    self.creationMask = creationMask
  }

  /// This process's own. `nil` if a stream is closed, or the directory cannot be opened.
  package static var current: ProcessContext? {
    guard (0...2).allSatisfy({ fcntl($0, F_GETFD) == 0 }), let directory = openDirectory(".") else {
      return nil
    }
    let mask = umask(0)
    umask(mask)
    return ProcessContext(
      files: [.standardInput, .standardOutput, .standardError, directory], creationMask: Int(mask))
  }

  /// It holds no pipe open, and keeps no file system busy.
  package static var detached: ProcessContext? {
    guard let null = try? File("/dev/null", .read), let root = openDirectory("/") else {
      return nil
    }
    return ProcessContext(files: [null, null, null, root], creationMask: 0o077)
  }

  /// Makes it this process's context.
  package func adopt() throws(SystemError) {
    _ = try SystemError.retrying { fchdir(files[3].descriptor) }
    umask(mode_t(creationMask & 0o777))
    for (given, stream) in zip(files, [File.standardInput, .standardOutput, .standardError]) {
      try stream.redirect(to: given)
    }
  }

  private static func openDirectory(_ path: String) -> File? {
    let descriptor = open(path, Int32(IPCURL_OPEN_PATH) | O_CLOEXEC)
    return descriptor < 0 ? nil : File(descriptor: descriptor)
  }
}
