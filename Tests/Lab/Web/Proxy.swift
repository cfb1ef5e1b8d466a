import Foundation

/// An HTTP or SOCKS proxy that records where it was asked to go. It takes every name to mean
/// 127.0.0.1, and refuses addresses that are not on loopback.
package final class Proxy: Sendable {
  package enum Kind: String, CaseIterable, Sendable {
    case http, socks4, socks4a, socks5, socks5h
  }

  /// For `--proxy`.
  package let url: String
  package let port: Int
  private let log: Log

  /// - Parameters:
  ///   - tls: Makes an HTTP proxy an HTTPS proxy.
  ///   - takesAddresses: False for one whose rules allow tunnels to names only.
  package init(_ kind: Kind = .http, tls: TLS? = nil, takesAddresses: Bool = true) throws {
    log = Log(takesAddresses: takesAddresses)
    let context = try tls.map(TLS.Context.init)
    port = try Lab.freePort()
    url = "\(tls == nil ? kind.rawValue : "https")://127.0.0.1:\(port)"
    _ = try Listener(address: "127.0.0.1", port: port) { [log] client in
      var connection = WebServer.Connection()
      guard context?.accept(client, noting: &connection) != false else { return }
      switch kind {
      case .http: log.serveHTTP(client)
      case .socks4, .socks4a: log.serveSOCKS4(client)
      case .socks5, .socks5h: log.serveSOCKS5(client)
      }
    }
  }

  /// `host:port` for each connection, as the client gave it; IPv6 in brackets.
  package var targets: [String] { log.targets.value }

  /// The first request on each connection to an HTTP proxy.
  package var requests: [Request] { log.requests.value }
}

private struct Log: Sendable {
  let takesAddresses: Bool
  let targets = Locked<[String]>([])
  let requests = Locked<[Request]>([])

  func serveHTTP(_ client: Stream) {
    guard let request = Request(from: client) else { return }
    requests.update { $0.append(request) }
    let isTunnel = request.method == "CONNECT"
    guard let url = URLComponents(string: (isTunnel ? "//" : "") + request.target),
      let host = url.host?.trimmingCharacters(in: ["[", "]"]),
      let server = connect(host, url.port ?? 80)
    else {
      let status = takesAddresses ? "502 Bad Gateway" : "403 Forbidden"
      client.write(Data("HTTP/1.1 \(status)\r\nContent-Length: 0\r\n\r\n"))
      return
    }
    if isTunnel {
      client.write(Data("HTTP/1.1 200 Connected\r\n\r\n"))
    } else {
      let path = url.percentEncodedPath + (url.percentEncodedQuery.map { "?" + $0 } ?? "")
      let headers = request.headers.filter { !$0.name.lowercased().hasPrefix("proxy-") }
      let lines = ["\(request.method) \(path) HTTP/1.1"] + headers.map { "\($0.name): \($0.value)" }
      // Later requests on this connection could be for another server.
      Stream(server).write(Data(lines.joined(separator: "\r\n") + "\r\nConnection: close\r\n\r\n"))
    }
    Relay.join(client, to: server)
  }

  func serveSOCKS4(_ client: Stream) {
    guard client.read(count: 2) == Data([4, 1]), let port = client.read(count: 2),
      let address = client.read(count: 4), client.read(until: "\0") != nil,
      let host = address.number < 256 ? client.read(until: "\0")?.text : Endpoint.text(of: address)
    else { return }
    let server = connect(host, port.number)
    client.write(Data([0, server == nil ? 91 : 90]) + Data(count: 6))
    if let server { Relay.join(client, to: server) }
  }

  func serveSOCKS5(_ client: Stream) {
    func counted() -> Data? { client.read(count: 1).flatMap { client.read(count: $0.number) } }
    guard client.read(count: 1) == Data([5]), counted() != nil, client.write(Data([5, 0])),
      let kind = client.read(count: 4)?.last,
      let host = kind == 3
        ? counted()?.text : client.read(count: kind == 1 ? 4 : 16).map(Endpoint.text),
      let port = client.read(count: 2)
    else { return }
    let server = connect(host, port.number)
    let refusal: UInt8 = takesAddresses ? 5 : 2
    client.write(Data([5, server == nil ? refusal : 0, 0, 1]) + Data(count: 6))
    if let server { Relay.join(client, to: server) }
  }

  private func connect(_ host: String, _ port: Int) -> Socket? {
    targets.update { $0.append(host.contains(":") ? "[\(host)]:\(port)" : "\(host):\(port)") }
    guard takesAddresses || Endpoint.bytes(of: host) == nil else { return nil }
    return try? Socket.connect(to: Endpoint.bytes(of: host) == nil ? "127.0.0.1" : host, port: port)
  }
}
