import Curl

/// Applies `--parallel-max-host`: it lets only so many hops to one origin connect at once.
///
/// libcurl's own limit would count the attempts of a race and the connections to resolvers, and
/// would make an attempt that waits look like a silent address. A `Client` owns it.
final class HostLimiter {
  private struct Origin {
    var running = 0
    var waiting: [(hop: ObjectIdentifier, start: () -> Void)] = []
    /// Its hops share connections, so they need not wait.
    var isMultiplexed = false
  }

  private let loop: EventLoop
  private var origins: [URL.Origin: Origin] = [:]

  init(loop: EventLoop) { self.loop = loop }

  /// Returns whether the hop may start at once. Otherwise `start` runs from the loop in its turn.
  func enter(_ hop: AnyObject, at origin: URL.Origin, limit: Int, start: @escaping () -> Void)
    -> Bool
  {
    var state = origins[origin] ?? Origin()
    defer { origins[origin] = state }
    guard state.running < limit || state.isMultiplexed else {
      state.waiting.append((ObjectIdentifier(hop), start))
      return false
    }
    state.running += 1
    return true
  }

  /// The origin has answered over HTTP/2 or HTTP/3.
  func noteMultiplexing(at origin: URL.Origin) {
    origins[origin]?.isMultiplexed = true
    while origins[origin]?.waiting.isEmpty == false { startNext(at: origin) }
  }

  /// Call once for each `enter`, whether or not the hop has started.
  func leave(_ hop: AnyObject, at origin: URL.Origin) {
    if let index = origins[origin]?.waiting.firstIndex(where: { $0.hop == ObjectIdentifier(hop) }) {
      origins[origin]?.waiting.remove(at: index)
      return
    }
    origins[origin]?.running -= 1
    startNext(at: origin)
    if origins[origin]?.running == 0 { origins[origin] = nil }
  }

  private func startNext(at origin: URL.Origin) {
    guard origins[origin]?.waiting.isEmpty == false,
      let next = origins[origin]?.waiting.removeFirst()
    else { return }
    origins[origin]?.running += 1
    loop.post(next.start)
  }
}
