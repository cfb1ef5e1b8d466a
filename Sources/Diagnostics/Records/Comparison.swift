import Base
import Curl
import IPDirect

/// The result of `--compare`: the samples of each route, and the conclusions drawn from them.
struct Comparison {
  enum Agreement {
    case same
    /// The body changes from one request to the next on every route; all else agrees.
    case bodyVaries
    case different
    /// Fewer than two routes got a response.
    case unknown
  }

  let url: URL
  /// `direct` comes first.
  let series: [Series]
  let agreement: Agreement
  let finding: Finding
  let results: [CheckResult]
  let extraNotes: [String]
  let wasInterrupted: Bool

  /// - Parameters:
  ///   - runs: The rounds that were completed.
  ///   - siteCount: The URLs that the run compares.
  init(
    of url: URL, label: String?, isVerified: Bool, runs: Int, series: [Series], checks: Checks,
    notes: [String],
    siteCount: Int
  ) {
    self.url = url
    self.series = series
    agreement = Self.agreement(among: series)
    results = series.flatMap { $0.results(of: checks) }
    extraNotes = notes
    wasInterrupted = Signals.wasInterrupted
    let samples = series.flatMap(\.samples)
    let site = Site(
      key: Site.Key(url: url.description, label: label, mode: .compare),
      routes: series.map(\.times), runs: runs,
      comparedRuns: agreement == .unknown ? 0 : max(runs, 1),
      differingRuns: agreement == .different ? max(runs, 1) : 0,
      isVerified: isVerified, mayRedirect: samples.contains { $0.record.hops.count > 1 },
      timeToLive: series.first { $0.route == .httpdns }?.timeToLive,
      period: samples.reduce(nil) { $0.joined(with: $1.time...$1.time) })
    finding = Finding(site, siteCount: siteCount)
  }

  var site: Site { finding.site }

  /// The record of the failure that `failure` is about, if that is a route's.
  var failedRecord: TransferRecord? {
    series.first { $0.successes.isEmpty && !$0.samples.isEmpty }?.samples.first?.record
  }

  private static func agreement(among series: [Series]) -> Agreement {
    let groups = series.map(\.successes).filter { !$0.isEmpty }
    guard groups.count > 1 else { return .unknown }
    func allAgree<Trait: Hashable>(in trait: (Sample) -> Trait) -> Bool {
      Set(groups.map { Set($0.map(trait)) }).count == 1
    }
    guard allAgree(in: \.status), allAgree(in: \.redirectHosts) else { return .different }
    if allAgree(in: \.bodyDigest) { return .same }
    // A page that shows the time differs on every request, but keeps about its size.
    let sizes = groups.compactMap { Distribution($0.map { Double($0.bodySize) })?.median }
    // With one sample for each route, the routes after `direct` show whether it does.
    let pools = groups.allSatisfy { $0.count == 1 } ? [Array(groups.dropFirst().joined())] : groups
    let varies = pools.allSatisfy { Set($0.map(\.bodyDigest)).count > 1 }
    return varies && sizes.max() ?? 0 <= 1.25 * (sizes.min() ?? 0) ? .bodyVaries : .different
  }

  /// A route that failed in every run gives its own exit code. Occasional failures are only
  /// counted.
  var failure: Failure? {
    for route in series where route.successes.isEmpty {
      guard let cause = route.failures.first else { continue }
      return Failure(
        cause.code,
        "The \(route.name) route failed\(site.runs > 1 ? " in every run" : ""): \(cause.message)")
    }
    return results.failure
  }

  /// Under `--watch` a server error fails the round too, as it does for a transfer.
  var roundFailure: Failure? {
    failure
      ?? series.flatMap(\.successes).first(where: \.isServerError)?.status.map(Failure.errorStatus)
  }

  /// How one route's total differs from that of `direct`, in plain words.
  func sentence(about alternative: RouteTimes) -> String {
    if alternative.count == 0, let reason = alternative.error {
      return "was not measured: \(reason)."
    }
    guard let difference = site.difference(of: alternative) else {
      let empty = alternative.successes.isEmpty ? "it" : "direct"
      return "cannot be compared: \(empty) has no successful run."
    }
    guard let interval = difference.interval else {
      return "has too few runs to tell; each route needs at least 4."
    }
    func range(_ low: Seconds, _ high: Seconds) -> String {
      "(95% interval \((low * 1000).fixed(1)) to \(high.inMilliseconds))."
    }
    let low = interval.lowerBound
    let high = interval.upperBound
    let size = difference.median.magnitude
    switch difference.verdict {
    case .faster: return "is \(size.inMilliseconds) faster than direct \(range(-high, -low))"
    case .slower: return "is \(size.inMilliseconds) slower than direct \(range(low, high))"
    default:
      let finding = difference.excludesZero ? "is within 1 ms of" : "shows no clear difference from"
      return "\(finding) direct \(range(low, high))"
    }
  }

  var notes: [String] {
    var notes = extraNotes
    for route in series
    where route.skipReason == nil && !route.needsMoreRuns && route.samples.count < site.runs {
      notes.append(
        "The \(route.name) route only timed out, so it was cut short after"
          + " \(route.samples.count) of \(site.runs) runs.")
    }
    if agreement == .bodyVaries {
      notes.append("The body changes with each request, so only status and size were compared.")
    }
    let statuses = series.flatMap(\.successes).compactMap(\.status).filter { $0 >= 400 }.uniqued
    if let status = statuses.first { notes.append("Replies with status \(status) were timed too.") }
    return notes
  }
}
