import Base
import CCurl

/// Lets the requests that one turn of the loop sends on one HTTP/2 connection share their packets.
///
/// libcurl writes each request by itself, and a packet costs the kernel several times as much as a write.
/// The first request of a turn leaves at once, so a connection with only one is never touched. The
/// `EventLoop` owns it.
struct RequestGathering {
  private enum Connection {
    case usedOnce
    /// The socket is `nil` if it was not found.
    case gathering(Int32?)
  }

  /// Those of this turn, by their local ports.
  private var connections: [Int: Connection] = [:]
  private var sockets = SocketsByPort()

  /// Call just before libcurl sends the handle's request.
  mutating func add(_ handle: EasyHandle) {
    let port = handle.number(CURLINFO_LOCAL_PORT)
    switch connections[port] {
    case nil: connections[port] = .usedOnce
    case .usedOnce:
      // libcurl 7.88 does not tell the socket of a transfer that is under way.
      let socket = handle.socket >= 0 ? handle.socket : sockets.socket(boundTo: port)
      if let socket { SocketOptions.setCorked(true, socket) }
      connections[port] = .gathering(socket)
    case .gathering: break
    }
  }

  /// Call at the end of the turn. A socket that libcurl has closed meanwhile has sent all.
  mutating func send() {
    guard !connections.isEmpty else { return }
    for case .gathering(let socket?) in connections.values {
      SocketOptions.setCorked(false, socket)
    }
    connections.removeAll(keepingCapacity: true)
  }
}
