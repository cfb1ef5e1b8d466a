import Base

/// Says when to save a download's record. Each time waits for the disk. It is a value, and is told the time.
struct Checkpoints {
  private static let intervals: ClosedRange<Seconds> = 0.25...30
  /// At most one part in this many of the time goes to waiting for the disk.
  private static let costFactor = 20.0
  /// So many bytes take a while to reach the disk, which is not worth it shortly before the end.
  private static let largeBacklog = 16 << 20
  private static let nearEnd: Seconds = 2

  private var due: Seconds
  private var savedBytes = 0

  init(at now: Seconds) { due = now + Self.intervals.lowerBound }

  func isDue(written: Int, timeLeft: Seconds?, at now: Seconds) -> Bool {
    let backlog = written - savedBytes
    let isWorthIt = backlog < Self.largeBacklog || timeLeft ?? .infinity > Self.nearEnd
    return now >= due && backlog > 0 && isWorthIt
  }

  mutating func noteSaved(written: Int, from start: Seconds, to end: Seconds) {
    savedBytes = written
    let interval = (end - start) * Self.costFactor
    due = end + min(max(interval, Self.intervals.lowerBound), Self.intervals.upperBound)
  }
}
