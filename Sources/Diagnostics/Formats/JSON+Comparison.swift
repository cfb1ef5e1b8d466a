import Base
import IPDirect

/// The JSON of `--compare` and `--summarize`. `Site` reads it back.
extension JSON {
  init(_ comparison: Comparison) {
    self.init(
      comparing: comparison.finding, headers: comparison.series.map(\.headers),
      checks: comparison.results,
      notes: comparison.notes, wasInterrupted: comparison.wasInterrupted)
  }

  init(summary finding: Finding) {
    let site = finding.site
    let fields: JSON =
      switch site.key.mode {
      case .compare: JSON(comparing: finding, headers: site.routes.map { _ in [] })
      case .watch:
        [
          "url": .string(site.key.url), "runs": .integer(site.runs),
          "failures": .integer(site.failedRuns),
          "addresses": .array(site.routes.map { JSON(address: $0) }),
        ]
      }
    let pooling: JSON = [
      "label": JSON(site.key.label), "first_time": JSON(time: site.period?.lowerBound),
      "last_time": JSON(time: site.period?.upperBound),
    ]
    self = .object((fields.members ?? []) + (pooling.members ?? []))
  }

  /// - Parameter headers: Those of each route.
  private init(
    comparing finding: Finding, headers: [[ReportedHeader]], checks: [CheckResult] = [],
    notes: [String] = [],
    wasInterrupted: Bool = false
  ) {
    let site = finding.site
    let differences = site.routes.filter { $0.name != "direct" }.map {
      ($0.name, JSON(difference: site.difference(of: $0)))
    }
    self = [
      "url": .string(site.key.url), "runs": .integer(site.runs),
      "same_reply": site.hasSameReply.map(JSON.bool) ?? .null,
      "routes": .object(zip(site.routes, headers).map { ($0.name, JSON($0, headers: $1)) }),
      "differences": .object(differences), "checks": .array(checks.map(JSON.init)),
      "notes": JSON(notes),
      "interrupted": .bool(wasInterrupted),
      "break_even_hit_rate": JSON(site.breakEvenHitRate, places: 3),
      "ttl": JSON(site.timeToLive), "conclusion": .string(finding.conclusion),
      "verified": .bool(site.isVerified), "redirected": .bool(site.mayRedirect),
      "effects": JSON(effects: finding.effects),
    ]
  }

  private init(_ route: RouteTimes, headers: [ReportedHeader]) {
    self = [
      "addresses": JSON(route.addresses), "resolvers": JSON(route.resolvers),
      "failures": .integer(route.failureTimes.count), "error": JSON(route.error),
      "samples": .array(route.successes.map(JSON.init)), "phases": JSON(phasesOf: route),
      "runs": .integer(route.count), "success_rate": JSON(route.successRate, places: 4),
      "headers": JSON(headers: headers),
      "failure_times": .array(route.failureTimes.map { JSON(time: $0) }),
      "server_errors": .integer(route.serverErrors),
    ]
  }

  private init(address route: RouteTimes) {
    self = [
      "address": JSON(IPAddress(Bytes(route.name))?.description), "runs": .integer(route.count),
      "failures": .integer(route.failureTimes.count),
      "success_rate": JSON(route.successRate, places: 4),
      "error": JSON(route.error), "phases": JSON(phasesOf: route),
    ]
  }

  private init(_ timing: Timing) {
    let phases = Phase.allCases.map { ($0.rawValue, JSON(milliseconds: timing[$0])) }
    self = .object(phases + [("time", JSON(time: timing.time))])
  }

  private init(time: Seconds?) { self.init(time.map(Clock.timestamp)) }

  private init(phasesOf route: RouteTimes) {
    self = .object(Phase.allCases.map { ($0.rawValue, JSON(times: route.distribution(of: $0))) })
  }

  private init(times: Distribution?) {
    self = [
      "min": JSON(milliseconds: times?.least), "median": JSON(milliseconds: times?.median),
      "p90": JSON(milliseconds: times?.quantile(0.9)), "max": JSON(milliseconds: times?.greatest),
    ]
  }

  private init(effects: Effects?) {
    self = [
      "resolver": JSON(effects?.resolver),
      "success": ["verdict": .string((effects?.success ?? .inconclusive).rawValue)],
      "server": JSON(difference: effects?.server), "lookup": JSON(difference: effects?.lookup),
    ]
  }

  private init(difference: Difference?) {
    self = [
      "median_ms": JSON(milliseconds: difference?.median),
      "low_ms": JSON(milliseconds: difference?.interval?.lowerBound),
      "high_ms": JSON(milliseconds: difference?.interval?.upperBound),
      "verdict": .string((difference?.verdict ?? .unavailable).rawValue),
    ]
  }
}
