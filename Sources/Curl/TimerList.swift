import Base

/// The timers of one clock, in the order in which they are due.
struct TimerList {
  private struct Entry {
    let number: Int
    let due: Seconds
    let fire: () -> Void
  }

  private var entries: [Entry] = []

  var nextDue: Seconds? { entries.first?.due }

  mutating func add(_ number: Int, at time: Seconds, fire: @escaping () -> Void) {
    let index = entries.lastIndex { $0.due <= time }.map { $0 + 1 } ?? 0
    entries.insert(Entry(number: number, due: time, fire: fire), at: index)
  }

  /// Removes a timer. The caller releases its closure, whose captures may cancel further timers.
  mutating func remove(_ number: Int) -> (() -> Void)? {
    guard let index = entries.firstIndex(where: { $0.number == number }) else { return nil }
    return entries.remove(at: index).fire
  }

  /// The number of the first timer, if it is due.
  func first(dueAt now: Seconds) -> Int? {
    guard let nextDue, nextDue <= now else { return nil }
    return entries[0].number
  }
}
