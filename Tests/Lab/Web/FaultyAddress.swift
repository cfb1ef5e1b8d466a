import Foundation

/// An address that does not work. Give it a good server's port and another of 127.0.0.x.
package final class FaultyAddress: Sendable {
  package enum Fault: CaseIterable, Sendable {
    /// Never answers the SYN.
    case silent
    case refusing
    /// Accepts the connection and never answers the ClientHello.
    case stallingInTLS
    /// Accepts the connection and closes it on the ClientHello.
    case closingInTLS
    case wrongCertificate
  }

  /// Sockets that must stay open for a fault to last.
  private static let held = Locked<[Socket]>([])

  package let address: String
  /// The server behind `wrongCertificate`.
  package let server: WebServer?
  private let accepted = Locked(0)

  @discardableResult
  package init(_ fault: Fault, address: String = "127.0.0.2", port: Int) throws {
    self.address = address
    server =
      try fault == .wrongCertificate
      ? WebServer(tls: TLS(.wrongName), address: address, port: port) : nil
    switch fault {
    case .refusing, .wrongCertificate: break
    case .silent:
      // Linux drops SYNs while the accept queue is full, and one connection fills this one.
      let socket = try Socket.bind(to: address, port: port)
      try socket.listen(backlog: 0)
      let filler = try Socket.connect(to: address, port: port)
      Self.held.update { $0 += [socket, filler] }
    case .stallingInTLS, .closingInTLS:
      _ = try Listener(address: address, port: port) { [accepted] stream in
        accepted.update { $0 += 1 }
        if fault == .stallingInTLS { stream.drain() } else { _ = stream.read() }
      }
    }
  }

  /// Connections so far; always 0 for a silent or refusing address.
  package var connectionCount: Int { server?.connections.count ?? accepted.value }
}
