import Base
import Curl

extension EventLoop {
  /// The most jobs that `runBatch` has under way at once.
  static var batchWidth: Int { 32 }

  /// Runs `count` jobs, many at a time, and gives their results in order. After Ctrl-C, those
  /// that had not ended are `nil`.
  ///
  /// - Parameters:
  ///   - spacing: The head start of a job that is still running before the next begins.
  ///   - progress: Hears how many jobs have ended, several times a second.
  func runBatch<Outcome>(
    of count: Int, spacing: Seconds = 0, progress: (Int) -> Void,
    start: (_ index: Int, _ completion: @escaping (Outcome) -> Void) throws(Failure) -> Void
  ) throws(Failure) -> [Outcome?] {
    var outcomes = [Outcome?](repeating: nil, count: count)
    var started = 0
    var ended = 0
    var nextStart = Clock.now
    var mayStart: Bool {
      started < count && started - ended < Self.batchWidth
        && (started == ended || Clock.now >= nextStart)
    }
    while ended < count, !Signals.wasInterrupted {
      while mayStart {
        started += 1
        try start(started - 1) { [index = started - 1] in
          outcomes[index] = $0
          ended += 1
        }
        nextStart = Clock.now + spacing
      }
      pause(for: spacing > 0 && started < count ? spacing : 0.2) { ended == count || mayStart }
      progress(ended)
    }
    return outcomes
  }

  /// Runs the loop for that long, unless `isOver` or Ctrl-C ends it sooner.
  func pause(for time: Seconds, isOver: () -> Bool = { false }) {
    var isDue = false
    let timer = after(time) { isDue = true }
    run { isDue || isOver() }
    cancel(timer)
  }
}
