import Base

/// Applies `--rate` to transfers, and to the requests and lookups of the diagnostic modes. A run has one.
package final class Pacer {
  private let interval: Seconds
  private var nextStart: Seconds = 0

  /// `interval` is the least time from one start to the next.
  package init(interval: Seconds?) { self.interval = interval ?? 0 }

  /// Zero if the next one may start now.
  package var timeToWait: Seconds { max(0, nextStart - Clock.now) }

  package func noteStart() { nextStart = Clock.now + interval }
}
