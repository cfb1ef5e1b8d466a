import Base
import Curl

/// Applies the `StalenessRules` to the connections that earlier calls have left open, for as long as one
/// call runs. Its timer on the loop owns it.
final class ConnectionWatch {
  private static let interval: Seconds = 0.05

  private var watched: [(connection: OpenConnection, rules: StalenessRules)] = []

  static func start(on connections: [OpenConnection], sendsUnsafeRequest: Bool, loop: EventLoop) {
    let watch = ConnectionWatch()
    let rules = StalenessRules(callStarted: Clock.now)
    for connection in connections {
      guard let state = connection.state else { continue }
      StalenessRules.retires(state, beforeUnsafeRequest: sendsUnsafeRequest)
        ? connection.end() : watch.watched.append((connection, rules))
    }
    watch.schedule(on: loop)
  }

  private func schedule(on loop: EventLoop) {
    guard !watched.isEmpty else { return }
    loop.after(Self.interval) { [self, unowned loop] in
      check()
      schedule(on: loop)
    }
  }

  private func check() {
    var isAnyForgotten = false
    var remaining: [(connection: OpenConnection, rules: StalenessRules)] = []
    var unused: [OpenConnection] = []
    for var entry in watched {
      guard let state = entry.connection.state else { continue }
      switch entry.rules.judge(state, at: Clock.now) {
      case .alive: break
      case .forgotten:
        entry.connection.reset()
        isAnyForgotten = true
      case .keepWatching:
        remaining.append(entry)
        if !state.awaitsAcknowledgement { unused.append(entry.connection) }
      }
    }
    if isAnyForgotten { for connection in unused { connection.end() } }
    watched = remaining
  }
}
