/// A clock that runs only while this process is ready to hear from the network.
///
/// A wait counts for no longer than was asked for, and the work between two waits for no longer
/// than `longestTurn`. So time in which the process was stopped, blocked or busy is left out, and a
/// server is not taken for silent because nobody listened. It is a value, and is told the time.
package struct ListeningClock {
  /// Whoever relies on this clock waits no longer than this at once. A stop that begins during a
  /// wait counts until the end of that wait.
  package static let longestWait: Seconds = 0.05
  package static let longestTurn: Seconds = 0.002

  private let started: Seconds
  private var endOfLastWait: Seconds
  private var readingAfterLastWait: Seconds = 0

  package init(at now: Seconds) {
    started = now
    endOfLastWait = now
  }

  package func reading(at now: Seconds) -> Seconds {
    readingAfterLastWait + min(now - endOfLastWait, Self.longestTurn)
  }

  /// The time that has been left out.
  package func lostTime(at now: Seconds) -> Seconds { now - started - reading(at: now) }

  package mutating func recordWait(from start: Seconds, to end: Seconds, limit: Seconds) {
    readingAfterLastWait = reading(at: start) + min(end - start, limit + Self.longestTurn)
    endOfLastWait = end
  }
}
