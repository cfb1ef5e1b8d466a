import COpenSSL
import Foundation

/// Buffered reading and writing on a connection, plain or TLS. Reads give nil at the end.
final class Stream {
  let socket: Socket
  /// Owned from here on.
  var session: OpaquePointer?
  /// Sees every piece that arrives, after decryption.
  var onReceive: (Data) -> Void = { _ in }
  private var pending = Data()
  private var buffer = [UInt8](repeating: 0, count: 65536)

  init(_ socket: Socket) { self.socket = socket }

  deinit {
    if let session, SSL_is_init_finished(session) == 1 { SSL_shutdown(session) }
    SSL_free(session)
  }

  func read(upTo limit: Int = .max) -> Data? {
    guard !pending.isEmpty || fill() else { return nil }
    return take(min(limit, pending.count))
  }

  func read(count: Int) -> Data? {
    while pending.count < count { guard fill() else { return nil } }
    return take(count)
  }

  /// The bytes before the delimiter, which is consumed too.
  func read(until delimiter: String) -> Data? {
    while true {
      if let found = pending.range(of: Data(delimiter)) {
        let before = take(found.lowerBound - pending.startIndex)
        _ = take(found.count)
        return before
      }
      guard fill() else { return nil }
    }
  }

  /// Holds the connection open, and says nothing, until the peer gives up.
  func drain() { while read() != nil {} }

  @discardableResult func write(_ data: Data) -> Bool {
    data.withUnsafeBytes { bytes in
      var sent = 0
      while let start = bytes.baseAddress?.advanced(by: sent), sent < bytes.count {
        let size = min(bytes.count - sent, 1 << 20)
        let count =
          session.map { Int(SSL_write($0, start, Int32(size))) }
          ?? send(socket.descriptor, start, size, 0)
        guard count > 0 else { return false }
        sent += count
      }
      return true
    }
  }

  private func take(_ count: Int) -> Data {
    defer { pending = count == pending.count ? Data() : pending.dropFirst(count) }
    return Data(pending.prefix(count))
  }

  private func fill() -> Bool {
    let count =
      session.map { Int(SSL_read($0, &buffer, Int32(buffer.count))) }
      ?? recv(socket.descriptor, &buffer, buffer.count, 0)
    guard count > 0 else { return false }
    let piece = Data(bytes: buffer, count: count)
    onReceive(piece)
    if pending.isEmpty { pending = piece } else { pending.append(piece) }
    return true
  }
}
