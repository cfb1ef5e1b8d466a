import Base
import Foundation
import Testing

@testable import Diagnostics

struct EffectsTests {
  /// The least times of a route, and the share of its requests that fail.
  struct Truth {
    var lookup = 0.3
    var server = 0.3
    var failedShare = 0.0
  }

  /// The times are long, so that the rule about 1 ms hides no false claim.
  private static func route(
    _ name: String, _ truth: Truth, runs: Int, using random: inout SeededGenerator
  ) -> RouteTimes {
    func delay() -> Seconds {
      (Int.random(in: 0..<25, using: &random) == 0 ? 9 : 0) - 0.05
        * log(Double.random(in: 1e-9...1, using: &random))
    }
    var route = RouteTimes(name: name)
    for _ in 0..<runs {
      let (lookup, server) = (truth.lookup + delay(), truth.server + delay())
      if Double.random(in: 0..<1, using: &random) < truth.failedShare {
        route.failureTimes.append(nil)
      } else {
        route.successes.append(
          Timing(time: nil) { $0 == .dns ? lookup : $0 == .total ? lookup + server : nil })
      }
    }
    return route
  }

  private static func site(
    _ number: Int = 0, label: String? = nil, direct: Truth = Truth(), resolvers: [Truth],
    runs: Int = 20, using random: inout SeededGenerator
  ) -> Site {
    var routes = [route("direct", direct, runs: runs, using: &random)]
    for (index, truth) in resolvers.enumerated() {
      routes += ["httpdns", "kept"].map {
        route("\($0):r\(index)", truth, runs: runs, using: &random)
      }
    }
    return Site(
      key: Site.Key(url: "site \(number)", label: label, mode: .compare), routes: routes, runs: runs
    )
  }

  @Test(.serialized, arguments: [(1, 1, 1000), (1, 4, 300), (5, 3, 100)])
  func atMostOneStudyInTwentyClaimsAnEffectThatIsNotThere(sites: Int, resolvers: Int, studies: Int)
  {
    var random = SeededGenerator(seed: 1)
    let truth = Truth(failedShare: 0.1)
    let claims = (0..<studies).count { _ in
      let all = (0..<sites).map {
        Self.site(
          $0, direct: truth, resolvers: Array(repeating: truth, count: resolvers), using: &random)
      }
      return Study(all, from: .reports).findings.flatMap(\.ranking).contains {
        $0.success != .inconclusive || $0.server?.verdict != .inconclusive
          || $0.lookup?.verdict != .inconclusive
      }
    }
    #expect(claims <= studies / 20)
  }

  @Test(arguments: [
    (Truth(), Truth(lookup: 0.1), Finding.Advice.use, "lookups are faster"),
    (Truth(), Truth(lookup: 0.6), .keep, "gains nothing"),
    (Truth(), Truth(server: 0.1), .use, "faster server"),
    (Truth(), Truth(lookup: 1, server: 0.1), .depends, "only if"),
    (Truth(lookup: 2), Truth(server: 0.5), .depends, "unless"),
    (Truth(), Truth(lookup: 0.1, server: 0.7), .keep, "slower server"),
    (Truth(failedShare: 0.6), Truth(lookup: 1, server: 1), .use, "fails less often"),
    (Truth(), Truth(lookup: 0.1, failedShare: 0.6), .keep, "fails more often"),
    (Truth(failedShare: 1), Truth(failedShare: 1), .probe, "neither route"),
  ])
  func adviceFollowsFromTheEffects(
    direct: Truth, resolver: Truth, advice: Finding.Advice, reason: String
  ) {
    var random = SeededGenerator(seed: 2)
    let findings = (0..<20).map { _ in
      Finding(Self.site(direct: direct, resolvers: [resolver], using: &random))
    }
    #expect(
      findings.count { $0.advice == advice && $0.conclusion.contains(reason) } >= 18,
      "\(findings[0].conclusion)")
  }

  @Test func resolverThatClearlyFailsLessComesBeforeAFasterOne() {
    var random = SeededGenerator(seed: 5)
    let flaky = Truth(failedShare: 0.04)
    let site = Self.site(
      direct: flaky, resolvers: [flaky, Truth(lookup: 0.4)], runs: 600, using: &random)
    #expect(
      Finding(site).conclusion.hasPrefix("Use HTTPDNS with r1 here, because it fails less often"))
  }

  @Test func chainDecidesWhereFewRecordsAskedEachResolver() {
    var random = SeededGenerator(seed: 6)
    var site = Self.site(resolvers: [Truth(lookup: 0.1)], using: &random)
    site.routes.append(Self.route("httpdns", Truth(failedShare: 0.6), runs: 200, using: &random))
    site.routes[3].resolvers = ["a", "b"]
    #expect(Finding(site).conclusion.contains("HTTPDNS with a+b fails more often"))
  }

  @Test func repliesThatOftenDifferReachTheConclusion() {
    var random = SeededGenerator(seed: 7)
    var site = Self.site(resolvers: [Truth(lookup: 0.1)], using: &random)
    (site.comparedRuns, site.differingRuns) = (20, 6)
    #expect(Finding(site).conclusion.hasSuffix("different replies in 6 of 20 runs."))
    #expect(
      Study([site, site], from: .reports).conclusion.hasPrefix(
        "Use HTTPDNS and run --probe on 2 sites."))
  }

  @Test func firstResolverIsNotRecommendedWhereOnlyAnotherGains() {
    var random = SeededGenerator(seed: 8)
    let (quick, slow) = (Truth(lookup: 0.1), Truth(lookup: 0.9))
    let sites = [[quick, slow], [quick, slow], [slow, quick]].map {
      Self.site(resolvers: $0, using: &random)
    }
    #expect(
      Study(sites, from: .reports).conclusion.contains("r0 ranks first, but in 1 the gain needs"))
  }

  @Test func fewRunsDecideNothing() {
    var random = SeededGenerator(seed: 3)
    #expect(
      Finding(Self.site(resolvers: [Truth(lookup: 0.01)], runs: 3, using: &random)).advice
        == .measure)
  }

  @Test func studyAdvisesEachPlaceAndRanksReliabilityBeforeSpeed() {
    var random = SeededGenerator(seed: 4)
    let resolvers = [Truth(lookup: 0.9), Truth(lookup: 0.1, failedShare: 0.5), Truth(lookup: 0.5)]
    let sites: [Site] = [("office", Truth()), ("hotspot", Truth(lookup: 2))].flatMap {
      (label: String, direct: Truth) -> [Site] in
      (0..<3).map {
        Self.site($0, label: label, direct: direct, resolvers: resolvers, runs: 40, using: &random)
      }
    }
    let study = Study(sites, from: .reports)
    #expect(study.standings.map(\.resolver) == ["r2", "r0", "r1"])
    #expect(study.conclusion.hasPrefix("At office, keep the present DNS; at hotspot, use HTTPDNS."))
  }

  /// The first two are Fisher's tea test, with its one-sided 1/70 and 17/70 doubled.
  @Test(
    arguments: [
      (4, 4, 0, 4, 2.0 / 70), (3, 4, 1, 4, 34.0 / 70), (0, 9, 0, 0, 1),
      (5000, 10_000, 5000, 10_000, 1), (0, 100_000, 100_000, 100_000, 0),
    ] as [(Int, Int, Int, Int, Double)])
  func exactTestAgreesWithKnownValues(
    failures: Int, count: Int, otherFailures: Int, otherCount: Int, chance: Double
  ) {
    let other = Tally(failures: otherFailures, count: otherCount)
    #expect(
      abs(Tally(failures: failures, count: count).chance(ofDifferenceFrom: other) - chance) < 1e-9)
  }
}
