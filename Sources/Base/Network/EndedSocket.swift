import Glibc

/// Stands in for a connection that has been ended behind a library's back: a read finds the end, and a write
/// succeeds and goes nowhere.
///
/// libcurl 7.88 writes a TLS alert when it closes a dead connection. If that failed, the failure would become the
/// error text of whichever transfer found the connection dead.
struct EndedSocket {
  /// `nil` if no descriptor was free.
  static let shared = EndedSocket()

  private let near: File
  private let far: File

  private init?() {
    var ends: [Int32] = [-1, -1]
    let kind = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    guard socketpair(AF_UNIX, kind, 0, &ends) == 0 else { return nil }
    near = File(descriptor: ends[0])
    far = File(descriptor: ends[1])
    shutdown(far.descriptor, Int32(SHUT_WR))
  }

  /// Closes the socket, and gives its descriptor to this one.
  func replace(_ descriptor: Int32) {
    // Earlier writes would fill its buffer in the end.
    while (try? far.readPiece()) != nil {}
    dup2(near.descriptor, descriptor)
  }
}
