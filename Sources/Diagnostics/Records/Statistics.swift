import Base

/// Measurements in order, for their quantiles.
struct Distribution {
  let sorted: [Seconds]

  init?(_ values: [Seconds]) {
    guard !values.isEmpty else { return nil }
    sorted = values.sorted()
  }

  var least: Seconds { quantile(0) }
  var median: Seconds { quantile(0.5) }
  var greatest: Seconds { quantile(1) }

  func quantile(_ fraction: Double) -> Seconds {
    Self.quantile(fraction, of: sorted.count) { sorted[$0] }
  }

  /// Interpolates between the two nearest of the values, which are asked for by their rank.
  static func quantile(_ fraction: Double, of count: Int, value: (Int) -> Seconds) -> Seconds {
    let position = fraction * Double(count - 1)
    let below = value(Int(position))
    let above = value(Int(position.rounded(.up)))
    return below + (above - below) * (position - position.rounded(.down))
  }
}

/// How much longer one route takes than another: the median of all differences between a sample of
/// one and a sample of the other (Hodges and Lehmann), with the interval of the Mann-Whitney
/// test. Both go by rank, so they assume no bell curve and a few outliers cannot move them far.
struct Difference {
  enum Verdict: String { case faster, slower, inconclusive, unavailable }

  /// A smaller difference is within the error of the measurement.
  static let resolution: Seconds = 0.001

  let median: Seconds
  /// `nil` if there are too few samples for any interval to reach the level.
  let interval: ClosedRange<Seconds>?
  /// Both sets of samples are known to be of the same thing.
  var isNoise = false

  /// - Parameter risk: The chance that the interval misses the real difference.
  init(of route: Distribution, from base: Distribution, risk: Double = 0.05) {
    let m = Double(route.sorted.count)
    let n = Double(base.sorted.count)
    let count = route.sorted.count * base.sorted.count
    func ranked(_ rank: Int) -> Seconds { Self.difference(ranked: rank, route, base) }
    median = (ranked((count + 1) / 2) + ranked(count / 2 + 1)) / 2
    // The normal approximation to the critical value of U, with the correction for continuity.
    let deviation = (m * n * (m + n + 1) / 12).squareRoot()
    let outside = Int(
      (m * n / 2 - .normalDeviation(exceededWith: risk) * deviation - 0.5).rounded(.down))
    interval = outside < 0 ? nil : ranked(outside + 1)...ranked(count - outside)
  }

  var excludesZero: Bool { interval?.contains(0) == false }

  var verdict: Verdict {
    guard excludesZero, !isNoise, median.magnitude >= Self.resolution else { return .inconclusive }
    return median < 0 ? .faster : .slower
  }

  /// The `rank`th least of all the differences, from 1. Bisection finds it without listing them.
  private static func difference(ranked rank: Int, _ route: Distribution, _ base: Distribution)
    -> Seconds
  {
    var low = route.least - base.greatest
    var high = route.greatest - base.least
    while low < high {
      let middle = min(low + (high - low) / 2, high.nextDown)
      // The differences up to the middle, and the two that lie nearest to it.
      var count = 0
      var below = low
      var above = high
      var index = 0
      for value in route.sorted {
        while index < base.sorted.count, value - base.sorted[index] > middle { index += 1 }
        count += base.sorted.count - index
        if index < base.sorted.count { below = max(below, value - base.sorted[index]) }
        if index > 0 { above = min(above, value - base.sorted[index - 1]) }
      }
      if count >= rank { high = below } else { low = above }
    }
    return low
  }
}

/// How many of some requests have failed.
struct Tally {
  var failures = 0
  var count = 0

  var failedShare: Double { count == 0 ? 0 : Double(failures) / Double(count) }

  /// The chance of shares that differ at least as much, if both fail equally often: Fisher's exact test, with
  /// the smaller tail doubled.
  func chance(ofDifferenceFrom other: Tally) -> Double {
    let total = failures + other.failures
    let possible = max(0, total - other.count)...min(total, count)
    // Each weight follows from its neighbour's. They start at the greatest, so none overflows.
    let mode = min(
      max((total + 1) * (count + 1) / (count + other.count + 2), possible.lowerBound),
      possible.upperBound)
    func ratio(after k: Int) -> Double {
      Double(count - k) * Double(total - k) / (Double(k + 1) * Double(other.count - total + k + 1))
    }
    var sums = (atMost: 0.0, atLeast: 0.0, all: 0.0)
    func add(_ weight: Double, at k: Int) {
      sums.all += weight
      if k <= failures { sums.atMost += weight }
      if k >= failures { sums.atLeast += weight }
    }
    add(1, at: mode)
    var weight = 1.0
    for k in mode..<possible.upperBound {
      weight *= ratio(after: k)
      add(weight, at: k + 1)
    }
    weight = 1
    for k in (possible.lowerBound..<mode).reversed() {
      weight /= ratio(after: k)
      add(weight, at: k)
    }
    return min(1, 2 * min(sums.atMost, sums.atLeast) / sums.all)
  }

  static func + (left: Tally, right: Tally) -> Tally {
    Tally(failures: left.failures + right.failures, count: left.count + right.count)
  }
}
