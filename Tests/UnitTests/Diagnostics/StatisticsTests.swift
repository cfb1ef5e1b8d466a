import Foundation
import Testing

@testable import Diagnostics

struct StatisticsTests {
  /// Like real latencies: a floor, a long tail, and now and then a retransmission.
  private func latencies(_ count: Int, plus delay: Double = 0, using random: inout SeededGenerator)
    throws -> Distribution
  {
    let values = (0..<count).map { _ in
      let stall = Int.random(in: 0..<25, using: &random) == 0 ? 1.0 : 0
      return 0.03 + delay + stall - 0.005 * log(Double.random(in: 1e-9...1, using: &random))
    }
    return try #require(Distribution(values))
  }

  private func simulate(runs: Int, delay: Double, scale: Double = 1) throws -> [Difference] {
    try (0..<1000).map { seed in
      var random = SeededGenerator(seed: UInt64(seed))
      let pair = try [delay, 0].map {
        let values = try latencies(runs, plus: $0, using: &random).sorted
        return try #require(Distribution(values.map { $0 * scale }))
      }
      return Difference(of: pair[0], from: pair[1])
    }
  }

  @Test func plantedDelayIsFoundWithinTenPercent() throws {
    let differences = try simulate(runs: 20, delay: 0.05)
    let close = differences.filter { (0.045...0.055).contains($0.median) }.count
    let covering = differences.filter { $0.interval?.contains(0.05) == true }.count
    #expect(differences.allSatisfy { $0.verdict == .slower })
    #expect(close >= 990)
    #expect((930...970).contains(covering))
  }

  /// Scaled up, so that the rule about 1 ms hides no false claim.
  @Test(arguments: [8, 20, 50])
  func aboutOneInTwentyClaimsADifferenceThatIsNotThere(runs: Int) throws {
    let claims = try simulate(runs: runs, delay: 0, scale: 100).filter {
      $0.verdict != .inconclusive
    }
    #expect((30...70).contains(claims.count))
  }

  /// The critical values are those of the published tables of U, two-sided at 5%.
  @Test(arguments: [(4, 4, 0), (5, 5, 2), (10, 10, 23), (7, 15, 24), (20, 20, 127)])
  func agreesWithTheListOfAllDifferences(m: Int, n: Int, critical: Int) throws {
    var random = SeededGenerator(seed: 7)
    let (route, base) = (try latencies(m, using: &random), try latencies(n, using: &random))
    let all = try #require(Distribution(route.sorted.flatMap { a in base.sorted.map { a - $0 } }))
    let difference = Difference(of: route, from: base)
    #expect(abs(difference.median - all.median) < 1e-12)
    #expect(difference.interval == all.sorted[critical]...all.sorted[m * n - 1 - critical])
  }

  @Test(
    arguments: [
      (20, -0.002, .faster), (20, 0.002, .slower), (20, 0.0009, .inconclusive),
      (20, 0, .inconclusive), (4, 5, .slower), (3, 5, .inconclusive), (1, 5, .inconclusive),
    ] as [(Int, Double, Difference.Verdict)])
  func verdictNeedsFourRunsAndAMillisecond(runs: Int, delay: Double, verdict: Difference.Verdict)
    throws
  {
    let base = try #require(Distribution(Array(repeating: 0.01, count: runs)))
    let route = try #require(Distribution(base.sorted.map { $0 + delay }))
    #expect(Difference(of: route, from: base).verdict == verdict)
  }

  @Test func quantilesInterpolate() throws {
    let times = try #require(Distribution([40, 10, 30, 20]))
    #expect(
      [times.least, times.median, times.quantile(0.75), times.greatest] == [10, 25, 32.5, 40])
  }
}
