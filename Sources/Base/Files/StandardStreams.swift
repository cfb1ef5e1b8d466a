import CSystem
import Glibc

/// Points C's `stdin` or `stdout` at memory for the length of one call, for a library that takes
/// its data only from a path or from `-`. The descriptors are not touched, and ipcurl's own input
/// and output never use these streams.
package enum StandardStreams {
  /// Calls `body` while `stdin` reads these bytes.
  package static func withInput(_ input: Bytes, _ body: () throws(Failure) -> Void) throws(Failure)
  {
    var bytes = input.array
    try bytes.withUnsafeMutableBufferPointer { buffer throws(Failure) in
      guard let stream = fmemopen(buffer.baseAddress, buffer.count, "r") else { throw .noMemory }
      let previous = ipcurl_replace_stdin(stream)
      defer { fclose(ipcurl_replace_stdin(previous)) }
      try body()
    }
  }

  /// Returns what `body` writes to `stdout`.
  package static func capturingOutput(_ body: () throws(Failure) -> Void) throws(Failure) -> Bytes {
    var output: (start: UnsafeMutablePointer<CChar>?, count: Int) = (nil, 0)
    defer { free(output.start) }
    // The stream keeps both pointers until it is closed.
    try withUnsafeMutablePointer(to: &output) { output throws(Failure) in
      guard let stream = open_memstream(output.pointer(to: \.start), output.pointer(to: \.count))
      else { throw .noMemory }
      let previous = ipcurl_replace_stdout(stream)
      defer { fclose(ipcurl_replace_stdout(previous)) }
      try body()
      guard fflush(stream) == 0, ferror(stream) == 0 else { throw .noMemory }
    }
    return Bytes(UnsafeRawBufferPointer(start: output.start, count: output.count))
  }
}

extension Failure {
  fileprivate static var noMemory: Failure { Failure(.outOfMemory, "Out of memory") }
}
