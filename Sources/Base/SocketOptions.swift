import Glibc

/// Options for a socket that a library has opened.
package enum SocketOptions {
  /// Lets it bind a local port that another connection is using, as long as their peers differ.
  package static func shareLocalPort(of descriptor: Int32) {
    var isOn: Int32 = 1
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &isOn, socklen_t(MemoryLayout<Int32>.size))
  }
}
