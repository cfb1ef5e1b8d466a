import Foundation

/// One end of a TCP connection, for a test that writes and reads the bytes itself.
package final class Wire {
  private let stream: Stream

  /// A read gives up after 20 seconds.
  private init(_ stream: Stream) {
    self.stream = stream
    var limit = timeval(tv_sec: 20, tv_usec: 0)
    let size = socklen_t(MemoryLayout<timeval>.size)
    setsockopt(stream.socket.descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, size)
  }

  package convenience init(to port: Int) throws {
    self.init(Stream(try Socket.connect(to: "127.0.0.1", port: port)))
  }

  /// Starts a server, and returns its port. Each connection is closed when `serve` returns.
  @discardableResult
  package static func listen(
    address: String = "127.0.0.1", port: Int? = nil, serve: @escaping @Sendable (Wire) -> Void
  ) throws -> Int {
    let port = try port ?? Lab.freePort()
    _ = try Listener(address: address, port: port) { serve(Wire($0)) }
    return port
  }

  @discardableResult package func send(_ text: String) -> Bool { stream.write(Data(text)) }

  @discardableResult package func send(_ data: Data) -> Bool { stream.write(data) }

  package func finishSending() { stream.socket.shutDown(SHUT_WR) }

  /// Empty if the connection ends first.
  package func readHead() -> String { stream.read(until: "\r\n\r\n")?.text ?? "" }

  package func read(count: Int) -> Data { stream.read(count: count) ?? Data() }

  /// All that comes until the connection ends.
  package func readToEnd() -> Data {
    var all = Data()
    while let piece = stream.read() { all += piece }
    return all
  }
}
