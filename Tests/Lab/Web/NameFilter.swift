import Foundation

/// Stands before a server on 127.0.0.1, as a censor on the path does: it closes each connection
/// whose first bytes hold the name, and passes on every other.
package struct NameFilter {
  @discardableResult package init(cutting name: String, at address: String, port: Int) throws {
    _ = try Listener(address: address, port: port) { client in
      guard let hello = client.read(), hello.range(of: Data(name)) == nil,
        let server = try? Socket.connect(to: "127.0.0.1", port: port)
      else { return }
      Stream(server).write(hello)
      Relay.join(client, to: server)
    }
  }
}
