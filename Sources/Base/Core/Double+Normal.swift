import Glibc

extension Double {
  /// How many standard deviations from its mean a normal variable lies beyond, on either side, with that
  /// probability. It is 1.96 for 0.05.
  package static func normalDeviation(exceededWith probability: Double) -> Double {
    var bounds = (low: 0.0, high: 40.0)
    for _ in 0..<50 {
      let middle = (bounds.low + bounds.high) / 2
      if erfc(middle / 2.squareRoot()) > probability {
        bounds.low = middle
      } else {
        bounds.high = middle
      }
    }
    return bounds.high
  }
}
