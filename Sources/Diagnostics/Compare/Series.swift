import Base
import HTTPDNS
import IPDirect

/// The samples of one route.
struct Series {
  enum Route: String, CaseIterable {
    /// The baseline resolver, which is system DNS unless `--baseline` names another.
    case direct
    /// A fresh lookup on a fresh connection.
    case httpdns
    /// The answer is known already.
    case cached
  }

  let route: Route
  /// In the order taken, failures included.
  var samples: [Sample] = []
  /// Why the route cannot be measured at all.
  var skipReason: String?

  var name: String { route.rawValue }
  var successes: [Sample] { samples.filter { $0.record.failure == nil } }
  var failures: [Failure] { samples.compactMap(\.record.failure) }

  /// Those of the first hop, which is the one to the URL's host.
  var addresses: [IPAddress] {
    successes.compactMap { $0.record.hops.first?.candidate?.address }.uniqued
  }

  var resolvers: [String] {
    successes.compactMap { $0.record.hops.first?.candidate?.resolver }.uniqued
  }

  func distribution(of phase: Phase) -> Distribution? {
    Distribution(successes.compactMap { $0.record.phases[phase] })
  }

  /// A budget judges the median. Any other check must hold for every sample.
  func results(of checks: Checks) -> [CheckResult] {
    guard skipReason == nil else { return [] }
    return checks.all.enumerated().map { index, check in
      if case .budget(let budget) = check {
        return budget.judge(distribution(of: budget.phase)?.median, remark: " (median)")
      }
      let results = samples.map { $0.checks[index] }
      let failed = results.filter { !$0.passed }
      guard var result = failed.first else {
        return results.first ?? check.result("no sample", passed: false)
      }
      result.actual += " (\(failed.count) of \(samples.count.counting("run")))"
      return result
    }.about(name)
  }
}
