import Base
import Curl

extension EventLoop {
  /// Runs `count` jobs, a few at a time, and gives their results in order. After Ctrl-C, those
  /// that had not ended are `nil`. `progress` hears how many have ended, several times a second.
  func runBatch<Outcome>(
    of count: Int, progress: (Int) -> Void,
    start: (_ index: Int, _ completion: @escaping (Outcome) -> Void) throws(Failure) -> Void
  ) throws(Failure) -> [Outcome?] {
    let width = 32
    var outcomes = [Outcome?](repeating: nil, count: count)
    var (started, ended) = (0, 0)
    while ended < count, !Signals.wasInterrupted {
      while started < count, started - ended < width {
        started += 1
        try start(started - 1) { [index = started - 1] in
          outcomes[index] = $0
          ended += 1
        }
      }
      var isDue = false
      let tick = after(0.2) { isDue = true }
      run { isDue || ended == count || (started < count && started - ended < width) }
      cancel(tick)
      progress(ended)
    }
    return outcomes
  }
}
