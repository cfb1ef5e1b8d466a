import Base

/// The timers of one clock, in the order in which they are due.
struct TimerList {
  private var timers: [(number: Int, due: Seconds, fire: () -> Void)] = []

  var nextDue: Seconds? { timers.first?.due }

  mutating func add(_ number: Int, at time: Seconds, fire: @escaping () -> Void) {
    let index = timers.lastIndex { $0.due <= time }.map { $0 + 1 } ?? 0
    timers.insert((number, time, fire), at: index)
  }

  /// Removes a timer. The caller releases its closure, whose captures may cancel further timers.
  mutating func remove(_ number: Int) -> (() -> Void)? {
    timers.lastIndex { $0.number == number }.map { timers.remove(at: $0).fire }
  }

  /// Removes the first timer if it is due, and returns what it is to run.
  mutating func takeFirst(dueAt now: Seconds) -> (() -> Void)? {
    guard let nextDue, nextDue <= now else { return nil }
    return timers.removeFirst().fire
  }
}
