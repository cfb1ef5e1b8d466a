import Base
import Testing

@testable import Diagnostics

struct WatchSummaryTests {
  @Test func quantilesAreWithinOnePercent() throws {
    var random = SeededGenerator(seed: 13)
    for count in [1, 2, 20, 5000] {
      let times = (0..<count).map { _ in 0.01 / Double.random(in: 0.001...1, using: &random) }
      var histogram = Histogram()
      for time in times { histogram.add(time) }
      for fraction in [0.5, 0.95] {
        let exact = try #require(Distribution(times)).quantile(fraction)
        #expect(try abs(#require(histogram.quantile(fraction)) / exact - 1) < 0.01)
      }
    }
  }

  @Test func sizeIsBoundedAndNoRoundIsLost() {
    var summary = WatchSummary()
    for round in 0..<20_000 {
      let address = IPAddress(octets: [10, 0, 0, UInt8(round % 200)])
      let time: Seconds? = round % 100 == 0 ? nil : 0.01
      summary.add(
        Observation(
          addresses: [
            .init(address: address, time: time, status: 200, certificate: nil, error: nil)
          ],
          verdict: "", failure: nil))
    }
    let spans = summary.rows.flatMap(\.spans)
    #expect(summary.rows.count == WatchSummary.addressLimit + 1)
    #expect(spans.count == summary.rows.count * WatchSummary.spanLimit)
    #expect(
      [spans.reduce(0) { $0 + $1.successes }, spans.reduce(0) { $0 + $1.failures }] == [
        19_800, 200,
      ])
  }

  @Test(
    arguments: [
      (50.0, 100.0, 0.0, 0.5), (50, 40, 0, 0), (50, 100, 50, nil), (50, 100, nil, nil),
      (50, 50, nil, 0),
    ] as [(Double, Double, Double?, Double?)])
  func breakEvenRate(direct: Double, miss: Double, hit: Double?, rate: Double?) {
    let routes = zip(["direct", "httpdns", "cached"], [direct, miss, hit]).map { name, total in
      RouteTimes(name: name, successes: [Timing(time: nil) { _ in total }])
    }
    #expect(
      Site(key: Site.Key(url: "", label: nil, mode: .compare), routes: routes).breakEvenHitRate
        == rate)
  }
}
