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
  /// Every hop was HTTPS, with certificate verification on.
  let isVerified: Bool
  /// The rounds that were completed.
  let runs: Int
  /// `direct` comes first.
  let series: [Series]
  let results: [CheckResult]
  let extraNotes: [String]
  let wasInterrupted: Bool

  var direct: Series { series[0] }
  var alternatives: [Series] { Array(series.dropFirst()) }

  func series(on route: Series.Route) -> Series? { series.first { $0.route == route } }

  /// The record of the failure that `failure` is about, if that is a route's.
  var failedRecord: TransferRecord? {
    series.first { $0.successes.isEmpty && !$0.samples.isEmpty }?.samples.first?.record
  }

  func difference(of alternative: Series) -> Difference? {
    guard let own = alternative.distribution(of: .total), let base = direct.distribution(of: .total)
    else { return nil }
    return Difference(of: own, from: base)
  }

  var agreement: Agreement {
    let groups = series.map(\.successes).filter { !$0.isEmpty }
    guard groups.count > 1 else { return .unknown }
    func allAgree<Trait: Hashable>(in trait: (Sample) -> Trait) -> Bool {
      Set(groups.map { Set($0.map(trait)) }).count == 1
    }
    guard allAgree(in: \.status), allAgree(in: \.redirectHosts) else { return .different }
    if allAgree(in: \.bodyDigest) { return .same }
    // A page that shows the time differs on every request, but keeps about its size.
    let sizes = groups.compactMap { Distribution($0.map { Double($0.bodySize) })?.median }
    let varies = groups.allSatisfy { Set($0.map(\.bodyDigest)).count > 1 }
    return varies && sizes.max() ?? 0 <= 1.25 * (sizes.min() ?? 0) ? .bodyVaries : .different
  }

  /// A route that failed in every run gives its own exit code. Occasional failures are only
  /// counted.
  var failure: Failure? {
    for route in series where route.successes.isEmpty {
      guard let cause = route.failures.first else { continue }
      return Failure(cause.code, "The \(route.name) route failed in every run: \(cause.message)")
    }
    return results.failure
  }

  /// The answer for one route, in plain words.
  func sentence(about alternative: Series) -> String {
    if let skipReason = alternative.skipReason { return "was not measured: \(skipReason)." }
    guard let difference = difference(of: alternative) else {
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
    where route.skipReason == nil && !route.needsMoreRuns && route.samples.count < runs {
      notes.append(
        "The \(route.name) route only timed out, so it was cut short after"
          + " \(route.samples.count) of \(runs) runs.")
    }
    if agreement == .bodyVaries {
      notes.append("The body changes with each request, so only status and size were compared.")
    }
    let statuses = series.flatMap(\.successes).compactMap(\.status).filter { $0 >= 400 }.uniqued
    if let status = statuses.first { notes.append("Replies with status \(status) were timed too.") }
    return notes
  }
}
