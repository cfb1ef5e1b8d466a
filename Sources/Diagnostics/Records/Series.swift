import Base
import HTTPDNS
import IPDirect

/// The samples of one route of a comparison.
struct Series {
  enum Route: Equatable {
    /// The baseline resolver, which is system DNS unless `--baseline` names another.
    case direct
    /// A fresh lookup on a fresh connection.
    case httpdns
    /// The answer is known already.
    case cached
    /// A fresh lookup on a connection that is open already.
    case kept
    /// The addresses of `--ip`.
    case pinned
    /// Like `httpdns` or `kept`, with one resolver in place of the chain.
    case single(Resolver, label: String, isKept: Bool)

    var name: String {
      switch self {
      case .direct: "direct"
      case .httpdns: "httpdns"
      case .cached: "cached"
      case .kept: "kept"
      case .pinned: "pinned"
      case .single(_, let label, let isKept): "\(isKept ? "kept" : "httpdns"):\(label)"
      }
    }

    var isKept: Bool { if case .single(_, _, let isKept) = self { isKept } else { self == .kept } }
  }

  /// A route that has timed out in the warm-up and in this many runs, and never done otherwise, gets
  /// no further run.
  private static let timeoutLimit = 2

  let route: Route
  /// In the order taken, failures included.
  private(set) var samples: [Sample] = []
  /// Why the route cannot be measured at all.
  var skipReason: String?
  private var hasOnlyTimedOut = true

  init(route: Route) { self.route = route }

  mutating func add(_ sample: Sample, isWarmUp: Bool) {
    hasOnlyTimedOut = hasOnlyTimedOut && sample.record.failure != nil && sample.timedOut
    if !isWarmUp { samples.append(sample) }
  }

  var name: String { route.name }

  var needsMoreRuns: Bool {
    skipReason == nil && !(hasOnlyTimedOut && samples.count >= Self.timeoutLimit)
  }

  var successes: [Sample] { samples.filter { $0.record.failure == nil } }
  var failures: [Failure] { samples.compactMap(\.record.failure) }

  var times: RouteTimes {
    RouteTimes(
      name: name,
      successes: successes.map { sample in
        let phases = sample.record.phases
        return Timing(time: sample.time) { phases[$0] }
      }, failureTimes: samples.filter { $0.record.failure != nil }.map(\.time),
      serverErrors: successes.count(where: \.isServerError),
      addresses: candidates.compactMap(\.address).uniqued,
      resolvers: candidates.compactMap(\.resolver).uniqued,
      error: skipReason ?? failures.first?.message)
  }

  var timeToLive: Int? { candidates.compactMap(\.timeToLive).max() }

  /// Those of its first response.
  var headers: [ReportedHeader] { (successes.first ?? samples.first)?.headers ?? [] }

  private var candidates: [Candidate] { successes.compactMap { $0.record.hops.first?.candidate } }

  /// A budget judges the median. Any other check must hold for every sample.
  func results(of checks: Checks) -> [CheckResult] {
    guard skipReason == nil else { return [] }
    var tally = CheckTally()
    for sample in samples { tally.add(sample.checks) }
    let tallied = tally.results
    return checks.all.enumerated().map { index, check in
      if case .budget(let phase, let limit) = check.rule {
        return check.result(of: times.median(of: phase), within: limit, remark: " (median)")
      }
      return samples.isEmpty ? check.result("no sample", passed: false) : tallied[index]
    }.about(name)
  }
}
