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
    var sent = 0
    let code = curl_easy_send(raw, message.array, message.count, &sent)
    if let failure = failure(for: code) { throw failure }
    guard sent == message.count else { throw Failure(.sendError, "the query was cut short") }
  }

  /// What has arrived: `nil` if nothing has, empty once the peer has closed.
  package func receive() throws(Failure) -> Bytes? {
    var buffer = [UInt8](repeating: 0, count: 16384)
    var count = 0
    let code = curl_easy_recv(raw, &buffer, buffer.count, &count)
    guard code != CURLE_AGAIN else { return nil }
    if let failure = failure(for: code) { throw failure }
    return Bytes(buffer[..<count])
  }
}
