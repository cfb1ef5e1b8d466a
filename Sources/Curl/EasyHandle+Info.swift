import Base
import CCurl

extension EasyHandle {
  /// Reads a `long` or a `curl_off_t`.
  package func number(_ info: CURLINFO) -> Int {
    if Int32(info.rawValue) & CURLINFO_TYPEMASK == CURLINFO_OFF_T {
      var value: curl_off_t = 0
      _ = ipcurl_get(raw, info, &value)
      return Int(clamping: value)
    }
    var value = 0
    _ = ipcurl_get(raw, info, &value)
    return value
  }

  package func text(_ info: CURLINFO) -> Bytes? {
    var value: UnsafePointer<CChar>?
    _ = ipcurl_get(raw, info, &value)
    return value.map { Bytes(cString: $0) }
  }

  package func list(_ info: CURLINFO) -> [Bytes] {
    var list: UnsafeMutablePointer<curl_slist>?
    _ = ipcurl_get(raw, info, &list)
    defer { curl_slist_free_all(list) }
    return curl_slist.items(list)
  }

  /// The headers of the latest response.
  package var headers: [Header] { headLines.headers }

  /// Tells the connection in use from every other that is open.
  package var connectionIdentity: Bytes {
    let remote = text(CURLINFO_PRIMARY_IP) ?? ""
    let local = text(CURLINFO_LOCAL_IP) ?? ""
    return "\(local) \(number(CURLINFO_LOCAL_PORT)) \(remote) \(number(CURLINFO_PRIMARY_PORT))"
  }

  /// For the pre-request callback. Empty unless libcurl has reused a connection that was already closed.
  ///
  /// libcurl 8.23 does not check a connection that was used within the last second. 7.88 takes one
  /// with unread bytes, such as TLS's closing alert, for alive, and gives no `socket` here.
  package func closedSockets(among sockets: inout SocketsByPort) -> [Int32] {
    guard number(CURLINFO_NUM_CONNECTS) == 0 else { return [] }
    return sockets.closed(socket, localPort: number(CURLINFO_LOCAL_PORT))
  }

  /// Whether libcurl has read a header, or HTTP/2's status, in response to that request of the
  /// transfer, counted from zero. It keeps those even if they never reach a callback.
  package func hasResponse(toRequest index: Int) -> Bool {
    let kinds = UInt32(CURLH_HEADER | CURLH_1XX | CURLH_PSEUDO)
    return curl_easy_nextheader(raw, kinds, Int32(clamping: index), nil) != nil
  }

  /// OpenSSL's `SSL` for the connection in use, which owns it.
  package var tlsSession: OpaquePointer? {
    var info: UnsafePointer<curl_tlssessioninfo>?
    _ = ipcurl_get(raw, CURLINFO_TLS_SSL_PTR, &info)
    guard let info, info.pointee.backend == CURLSSLBACKEND_OPENSSL else { return nil }
    return OpaquePointer(info.pointee.internals)
  }

  /// One list of `name:value` lines per certificate, if `CURLOPT_CERTINFO` was on.
  package var certificateInfo: [[Bytes]] {
    var info: UnsafePointer<curl_certinfo>?
    _ = ipcurl_get(raw, CURLINFO_CERTINFO, &info)
    guard let chain = info?.pointee else { return [] }
    return (0..<Int(chain.num_of_certs)).map { curl_slist.items(chain.certinfo[$0]) }
  }
}
