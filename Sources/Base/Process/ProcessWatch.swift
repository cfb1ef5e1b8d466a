import CSystem
import Glibc

/// Tells a copy of this process when the original has ended, whatever program that has become.
package struct ProcessWatch {
  /// Becomes readable at the end. It is `nil` before Linux 5.3, where `hasEnded` must be polled.
  package let file: File?
  private let identifier = getpid()

  package init() {
    let descriptor = ipcurl_open_process(identifier)
    file = descriptor < 0 ? nil : File(descriptor: descriptor)
  }

  package var hasEnded: Bool {
    if let file { return File.isReadable(file.descriptor) }
    guard kill(identifier, 0) == 0 || errno == EPERM else { return true }
    // The state follows the name, which is in parentheses. Z has ended, and has not been waited for.
    let status = try? FileSystem.read("/proc/\(Int(identifier))/stat", limit: 4096)
    return status?.cut(atLast: ")")?.after.hasPrefix(" Z") == true
  }
}
