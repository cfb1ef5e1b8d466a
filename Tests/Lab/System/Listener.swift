import Foundation

/// Serves each TCP connection on a real thread, since tests block the cooperative pool.
/// It runs until `stop()` or the end of the process, whoever holds it.
final class Listener: Sendable {
  private let socket: Socket

  init(address: String, port: Int, serve: @escaping @Sendable (Stream) -> Void) throws {
    let socket = try Socket.bind(to: address, port: port)
    try socket.listen(backlog: 1024)
    self.socket = socket
    Thread.detachNewThread {
      while let connection = socket.accept() {
        Thread.detachNewThread { serve(Stream(connection)) }
      }
    }
  }

  func stop() { socket.shutDown() }
}
