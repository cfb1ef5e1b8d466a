import Base
import IPDirect

/// Who gave the response that a check has failed on.
struct ResponseSource: Equatable {
  /// `nil` if there was none, or a proxy chose it.
  let address: IPAddress?
  let status: Int?

  init(of record: TransferRecord) {
    address = record.hops.last?.candidate?.address
    status = record.hops.last?.response?.status
  }
}

/// What a check expected, and what it found.
package struct CheckResult: Equatable {
  let kind: Check.Kind
  package let expected: String
  package var actual: String
  package var passed: Bool
  /// The route or the address that it is about, where there are several.
  var subject: String?
  /// Set if it failed on one response.
  var source: ResponseSource?
  /// A little of that response's body.
  var excerpt: String?

  var name: String { kind.rawValue }
  var title: String { subject.map { "\(name) (\($0))" } ?? name }
  var outcome: String { "expected \(expected), got \(actual)" }

  /// The outcome, with the status and the address unless the title has that.
  var outcomeAndSource: String {
    guard let source, source.status != nil || source.address != nil else { return outcome }
    let response = source.status.map { "status \($0)" } ?? "no reply"
    let address = source.address?.description
    return
      "\(outcome) (\(response)\(address.flatMap { $0 == subject ? nil : " from \($0)" } ?? ""))"
  }
}

extension [CheckResult] {
  /// Names the first check that failed, if any did.
  package var failure: Failure? {
    let failed = filter { !$0.passed }
    guard let first = failed.first else { return nil }
    let more = failed.count > 1 ? " (and \(failed.count - 1) more)" : ""
    return Failure(.checkFailed, "Check failed: \(first.title): \(first.outcomeAndSource)\(more)")
  }

  /// That of the first failed check that has one.
  var excerpt: String? { lazy.compactMap(\.excerpt).first }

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

extension String {
  /// An excerpt as a line of a report.
  var labelledAsBody: String { "Body: \(self)" }
}
