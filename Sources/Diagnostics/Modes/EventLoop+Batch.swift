import Base
import Curl

extension EventLoop {
  /// The most jobs that `runBatch` has under way at once.
  static var batchWidth: Int { 32 }

  /// Runs `count` jobs, many at a time, and gives their results in order. Those that had not ended
  /// at Ctrl-C are `nil`, and so are those that never started.
  ///
  /// - Parameters:
  ///   - spacing: The head start of a job that is still running before the next begins.
  ///   - isLast: Says of an outcome that no further job is to start.
  ///   - progress: Hears how many jobs have ended, several times a second.
  func runBatch<Outcome>(
    of count: Int, spacing: Seconds = 0, pacer: Pacer = Pacer(interval: nil),
    isLast: @escaping (Outcome) -> Bool = { _ in false }, progress: (Int) -> Void,
    start: (_ index: Int, _ completion: @escaping (Outcome) -> Void) throws(Failure) -> Void
  ) throws(Failure) -> [Outcome?] {
    var outcomes = [Outcome?](repeating: nil, count: count)
    var planned = count
    var started = 0
    var ended = 0
    var nextStart = Clock.now
    var timeToNextStart: Seconds {
      guard started < planned, started - ended < Self.batchWidth else { return .infinity }
      return max(pacer.timeToWait, started == ended ? 0 : nextStart - Clock.now)
    }
    while ended < planned, !Signals.wasInterrupted {
      while timeToNextStart <= 0 {
        started += 1
        pacer.noteStart()
        try start(started - 1) { [index = started - 1] in
          outcomes[index] = $0
          ended += 1
          if isLast($0) { planned = started }
        }
        nextStart = Clock.now + spacing
      }
      pause(for: min(timeToNextStart, 0.2)) { ended == planned || timeToNextStart <= 0 }
      progress(ended)
    }
    return outcomes
  }

  /// Runs one job. `nil` if it had not ended at Ctrl-C.
  func runOne<Outcome>(
    progress: () -> Void = {}, start: (_ completion: @escaping (Outcome) -> Void) -> Void
  ) throws(Failure) -> Outcome? {
    try runBatch(of: 1, progress: { _ in progress() }, start: { _, done in start(done) })[0]
  }

  /// Runs the loop for that long, unless `isOver` or Ctrl-C ends it sooner.
  func pause(for time: Seconds, isOver: () -> Bool = { false }) {
    var isDue = false
    let timer = after(time) { isDue = true }
    withExtendedLifetime(timer) { run { isDue || isOver() } }
  }
}
