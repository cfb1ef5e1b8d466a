/// A reading of the event loop's two clocks, or a time at which something is due on either of them.
package struct LoopTime: Equatable, Sendable {
  /// Goes on while the process is busy. It says when to start one more attempt, which is always safe.
  package var running: Seconds
  /// Goes on only while the process is ready to hear from the network. It says when to blame a resolver
  /// or an address, so that a server is not taken for silent because nobody listened.
  package var listening: Seconds

  /// What is left out is never reached.
  package init(running: Seconds = .infinity, listening: Seconds = .infinity) {
    self.running = running
    self.listening = listening
  }

  package func isReached(at now: LoopTime) -> Bool {
    running <= now.running || listening <= now.listening
  }

  package static func + (time: LoopTime, delay: Seconds) -> LoopTime {
    LoopTime(running: time.running + delay, listening: time.listening + delay)
  }
}

/// Gives the `LoopTime`. It is a value, and is told the real time.
///
/// The work between two waits counts only up to a limit for each clock, and a wait for no more than that
/// beyond what was asked for. So neither clock counts the time in which the process was stopped or blocked.
package struct LoopClock {
  /// Whoever relies on the listening clock waits no longer than this at once. A stop that begins during a
  /// wait counts until the end of that wait.
  package static let longestWait: Seconds = 0.05
  /// A busy loop's turns are shorter than the first limit, because transfers yield to each other.
  package static let longestTurn = LoopTime(running: 0.1, listening: 0.01)

  private let started: Seconds
  private var endOfLastWait: Seconds
  private var afterLastWait = LoopTime(running: 0, listening: 0)

  package init(at now: Seconds) {
    started = now
    endOfLastWait = now
  }

  package func reading(at now: Seconds) -> LoopTime {
    Self.advance(afterLastWait, by: now - endOfLastWait, upTo: Self.longestTurn)
  }

  /// The time that the listening clock has left out.
  package func lostTime(at now: Seconds) -> Seconds { now - started - reading(at: now).listening }

  package mutating func recordWait(from start: Seconds, to end: Seconds, limit: Seconds) {
    afterLastWait = Self.advance(
      reading(at: start), by: end - start, upTo: Self.longestTurn + limit)
    endOfLastWait = end
  }

  private static func advance(_ time: LoopTime, by length: Seconds, upTo limit: LoopTime)
    -> LoopTime
  {
    LoopTime(
      running: time.running + min(length, limit.running),
      listening: time.listening + min(length, limit.listening))
  }
}
