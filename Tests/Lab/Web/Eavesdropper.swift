import Foundation

/// Records the first bytes of each connection, and hangs up. It shows what a client offers.
package final class Eavesdropper: Sendable {
  package let port: Int
  private let log = Locked<[Data]>([])

  /// It first sends `reply`, if there is one, and waits for the client's next bytes.
  package init(replying reply: Data? = nil) throws {
    port = try Lab.freePort()
    _ = try Listener(address: "127.0.0.1", port: port) { [log] stream in
      let opening = stream.read() ?? Data()
      log.update { $0.append(opening) }
      if let reply, stream.write(reply) { _ = stream.read() }
    }
  }

  package var openings: [Data] { log.value }
}
