import Glibc

/// This process.
package enum Process {
  /// Ends it without the libraries' exit handlers, which take a twentieth of a short run. ipcurl
  /// leaves no output in their buffers, so nothing is lost.
  package static func exit(code: Int32) -> Never { _exit(code) }
}
