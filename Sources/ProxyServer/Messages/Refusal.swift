import Base
import CHTTPParser

/// A response that the proxy gives itself. The connection is closed after it.
struct Refusal: Error {
  enum Status: Int {
    case badRequest = 400
    case forbidden = 403
    case loginRequired = 407
    case headTooLarge = 431
    case badGateway = 502
    case unavailable = 503
    case gatewayTimeout = 504
  }

  let status: Status
  /// It never quotes a path or a header.
  let failure: Failure

  /// For a request that is at fault, or that comes when the proxy is full.
  init(_ status: Status, _ cause: String) {
    self.status = status
    failure = Failure(.usage, "The proxy refused a request: \(cause)")
  }

  /// For a server that could not be reached, or that gave no usable response.
  init(_ failure: Failure) {
    status = failure.code == .timedOut ? .gatewayTimeout : .badGateway
    self.failure = failure
  }

  var response: Bytes {
    let body = Bytes("ipcurl: \(failure.summary.printable)\n")
    let reason = Bytes(cString: http_status_str(http_status(UInt32(status.rawValue))))
    var lines: [Bytes] = [
      "HTTP/1.1 \(status.rawValue) \(reason)", "Content-Type: text/plain; charset=utf-8",
      "Content-Length: \(body.count)", "Connection: close",
    ]
    if status == .loginRequired { lines.append("Proxy-Authenticate: Basic realm=\"ipcurl\"") }
    return lines.asHead + body
  }
}
