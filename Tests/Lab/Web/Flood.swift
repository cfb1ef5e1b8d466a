import Foundation

/// A server whose bodies come as fast as the client takes them, until they are stopped.
package final class Flood: Sendable {
  package let server: WebServer
  private let isOver = Locked(false)
  private let started = Locked(0)

  /// - Parameter isDone: Is asked now and then whether to stop.
  package init(until isDone: @escaping @Sendable () -> Bool = { false }) throws {
    server = try WebServer(records: false) { [isOver, started] _ in
      .script { send in
        started.update { $0 += 1 }
        let piece = Data(count: 1 << 20)
        _ = send(Data("HTTP/1.1 200 OK\r\n\r\n"))
        while !isOver.value, !isDone(), send(piece) {}
      }
    }
  }

  /// A glob of that many URLs, which need no lookup.
  package func urls(_ count: Int) -> String { server.url("/[1-\(count)]", host: "127.0.0.1") }

  /// The bodies that have begun.
  package var count: Int { started.value }

  package func stop() { isOver.value = true }
}
