import Base
import CCurl

/// The bare connection of a finished `CURLOPT_CONNECT_ONLY` transfer that is still on its loop.
extension EasyHandle {
  package var socket: Int32 {
    var descriptor: curl_socket_t = -1
    _ = ipcurl_get(raw, CURLINFO_ACTIVESOCKET, &descriptor)
    return descriptor
  }

  /// For messages small enough to fit the connection's buffer.
  package func send(_ message: Bytes) throws(Failure) {
    try message.withBuffer { buffer throws(Failure) in
      guard try write(buffer) == buffer.count else {
        throw Failure(.sendError, "the query was cut short")
      }
    }
  }

  /// What has arrived: `nil` if nothing has, empty once the peer has closed.
  package func receive() throws(Failure) -> Bytes? { try Bytes(upTo: 16384, filledBy: read(into:)) }

  /// Like `ByteStream.read`.
  package func read(into buffer: UnsafeMutableRawBufferPointer) throws(Failure) -> Int? {
    var count = 0
    let code = curl_easy_recv(raw, buffer.baseAddress, buffer.count, &count)
    guard code != CURLE_AGAIN else { return nil }
    if let failure = failure(for: code) { throw failure }
    return count
  }

  /// Like `ByteStream.write`.
  package func write(_ buffer: UnsafeRawBufferPointer) throws(Failure) -> Int {
    var count = 0
    let code = curl_easy_send(raw, buffer.baseAddress, buffer.count, &count)
    guard code != CURLE_AGAIN else { return 0 }
    if let failure = failure(for: code) { throw failure }
    return count
  }
}
