import Base

/// What a check expected, and what it found.
package struct CheckResult: Equatable {
  let kind: Check.Kind
  package let expected: String
  package var actual: String
  package var passed: Bool
  /// The route or the address that it is about, where there are several.
  var subject: String?

  var name: String { kind.rawValue }
  var title: String { subject.map { "\(name) (\($0))" } ?? name }
  var outcome: String { "expected \(expected), got \(actual)" }
}

extension [CheckResult] {
  /// Names the first check that failed, if any did.
  package var failure: Failure? {
    let failed = filter { !$0.passed }
    guard let first = failed.first else { return nil }
    let more = failed.count > 1 ? " (and \(failed.count - 1) more)" : ""
    return Failure(.checkFailed, "Check failed: \(first.title): \(first.outcome)\(more)")
  }

  func about(_ subject: String) -> [CheckResult] {
    map { result in
      var result = result
      result.subject = subject
      return result
    }
  }
}

/// The results of the same checks over many runs. A check passes only if it passed in every run.
struct CheckTally {
  /// For each check, its first failure or else its first result.
  private var firsts: [CheckResult] = []
  private var failures: [Int] = []
  private var runs = 0

  mutating func add(_ results: [CheckResult]) {
    if runs == 0 {
      firsts = results
      failures = results.map { _ in 0 }
    }
    runs += 1
    for (index, result) in results.enumerated() where !result.passed {
      if failures[index] == 0 { firsts[index] = result }
      failures[index] += 1
    }
  }

  var results: [CheckResult] {
    zip(firsts, failures).map { first, count in
      var result = first
      if count > 0, runs > 1 { result.actual += " (\(count) of \(runs) runs)" }
      return result
    }
  }
}
