import Foundation

/// A scriptable HTTP/1.1 server that records all it receives.
///
///     let server = try WebServer(tls: .valid) { request in .text("hello") }
///     let outcome = try Client().fetch(server.url("/path"))
package final class WebServer: Sendable {
  package struct Connection: Sendable {
    /// The SNI.
    package var serverName: String?
    package var isResumed = false
    /// In DER.
    package var clientCertificate: Data?
    /// Every byte after the handshake, whether or not it made a request.
    package var received = Data()
    package var isClosed = false
  }

  /// The name in `url()`: unique, and covered by the stock certificates.
  package let host = Lab.uniqueName()
  package let address: String
  package let port: Int
  private let scheme: String
  private let listener: Listener
  private let connectionLog = Locked<[Connection]>([])
  private let requestLog = Locked<[Request]>([])

  /// - Parameter records: False for uploads too large to hold; `Request.bodySize` still counts.
  package init(
    tls: TLS? = nil, address: String = "127.0.0.1", port: Int? = nil, records: Bool = true,
    respond: @escaping @Sendable (Request) -> Reply = { _ in .text("ok") }
  ) throws {
    self.address = address
    self.port = try port ?? Lab.freePort()
    scheme = tls == nil ? "http" : "https"
    let context = try tls.map(TLS.Context.init)
    listener = try Listener(address: address, port: self.port) {
      [connectionLog, requestLog] stream in
      let index = connectionLog.update { log in
        log.append(Connection())
        return log.count - 1
      }
      defer { connectionLog.update { $0[index].isClosed = true } }
      var connection = Connection()
      let isOpen = context?.accept(stream, noting: &connection) ?? true
      connectionLog.update { $0[index] = connection }
      if records {
        stream.onReceive = { piece in connectionLog.update { $0[index].received += piece } }
      }
      while isOpen, var request = Request(from: stream),
        request.readBody(from: stream, keeping: records)
      {
        if records { requestLog.update { $0.append(request) } }
        guard respond(request).send(on: stream, for: request) else { break }
      }
    }
  }

  package func url(_ path: String = "/", host: String? = nil) -> String {
    "\(scheme)://\(host ?? self.host):\(port)\(path)"
  }

  /// Complete requests, in order. Each is here before its reply is sent.
  package var requests: [Request] { requestLog.value }

  package var connections: [Connection] { connectionLog.value }

  /// All bytes that clients sent after the handshake. Waits for them to hang up, so that an
  /// empty result proves that nothing was sent.
  package var received: Data {
    // A worker of ipcurl-warm keeps its connections open.
    _ = eventually(within: Client.binary.hasSuffix("-warm") ? 0.2 : 10) {
      connections.allSatisfy(\.isClosed)
    }
    return connections.reduce(Data()) { $0 + $1.received }
  }

  /// Refuses connections from now on.
  package func stop() { listener.stop() }
}
