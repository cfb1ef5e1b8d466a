import Base
import CHTTPParser
import Curl
import TLS

/// A request for a proxy: CONNECT to a host and port, or any other method with a whole URL.
struct ProxyRequest {
  /// By which scheme the server of each is reached. A WebSocket begins as an HTTP request.
  private static let schemes: [Bytes: Bytes] = [
    "http": "http", "ws": "http", "https": "https", "wss": "https",
  ]

  let head: MessageHead
  /// `SCHEME://HOST:PORT/`. That of a tunnel is `http`, because ipcurl makes no handshake on it.
  let server: URL
  /// The host, and the port if the request gives one.
  private let authority: Bytes
  /// The path and the query, byte for byte.
  private let path: Bytes

  init(_ head: MessageHead) throws(Refusal) {
    self.head = head
    let isTunnel = head.method == "CONNECT"
    guard let parts = TargetParts(head.target, isAuthority: isTunnel), let host = parts[UF_HOST]
    else {
      throw Refusal(.badRequest, "its target is neither HOST:PORT after CONNECT nor a whole URL")
    }
    guard let scheme = Self.schemes[parts[UF_SCHEMA]?.lowercased ?? "http"] else {
      throw Refusal(.badRequest, "its URL is neither HTTP nor WebSocket, so it needs CONNECT")
    }
    authority = (host.includes(":") ? "[\(host)]" : host) + (parts[UF_PORT].map { ":" + $0 } ?? "")
    guard let url = try? URL("\(scheme)://\(authority)/"), url.port > 0 else {
      throw Refusal(.badRequest, "its host or its port is not valid")
    }
    server = url
    path = parts.pathAndQuery ?? (head.method == "OPTIONS" ? "*" : "/")
  }

  var isTunnel: Bool { head.method == "CONNECT" }

  /// `host:port`, for the log.
  var label: String { "\(server.host):\(server.port)" }

  /// Whether the client may send another request on its connection.
  var keepsAlive: Bool { head.keepsAlive && !head.isHTTP10 }

  /// Whether it has no body, and sending it twice changes nothing.
  var isRepeatable: Bool {
    head.method.isSafeMethod && head.framing != .chunks
      && head.headers.values("Content-Length").allSatisfy { $0 == "0" }
  }

  /// Whether it has that login. Digests are compared, so the time taken tells nothing.
  func hasLogin(_ login: Bytes) -> Bool {
    let words = head.headers.values("Proxy-Authorization").first?.words ?? []
    return words.count == 2 && words[0].equalsIgnoringCase("Basic")
      && SHA256.digest(words[1]) == SHA256.digest(Bytes(login.base64))
  }

  /// The head to send on. `Host` is the URL's, whatever the client gave (RFC 9112, 3.2.2).
  ///
  /// - Parameter proxyLines: The header lines for an upstream proxy, if the head goes to one.
  func forwardedHead(proxyLines: [Bytes]?) -> Bytes {
    let target = proxyLines == nil ? path : "http://\(authority)\(path == "*" ? "" : path)"
    let start: [Bytes] = [
      "\(head.method) \(target) HTTP/1.\(head.isHTTP10 ? 0 : 1)", "Host: \(authority)",
    ]
    return
      (start + head.forwardedLines.filter { $0.upTo(":").lowercased != "host" } + (proxyLines ?? []))
      .asHead
  }
}

/// A request's target, as http-parser divides it. libcurl's parser would re-encode the path.
private struct TargetParts {
  private let text: Bytes
  private var raw = http_parser_url()

  init?(_ text: Bytes, isAuthority: Bool) {
    self.text = text
    guard !text.isEmpty,
      text.withCString({ http_parser_parse_url($0, text.count, isAuthority ? 1 : 0, &raw) }) == 0
    else { return nil }
  }

  subscript(field: http_parser_url_fields) -> Bytes? { range(of: field).map(text.slice) }

  var pathAndQuery: Bytes? {
    guard let path = range(of: UF_PATH) else { return self[UF_QUERY].map { "/?" + $0 } }
    return text.dropping(path.lowerBound).upTo("#")
  }

  private func range(of field: http_parser_url_fields) -> Range<Int>? {
    guard raw.field_set & 1 << field.rawValue != 0 else { return nil }
    let span = ipcurl_url_span(raw, field)
    return (Int(span.start)..<Int(span.end)).clamped(to: 0..<text.count)
  }
}
