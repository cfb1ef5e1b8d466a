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

  var json: JSON {
    let members: [(String, JSON)] = [
      ("check", .string(name)), ("expected", .string(expected)), ("actual", .string(actual)),
      ("passed", .bool(passed)),
    ]
    return .object(members + (subject.map { [("subject", .string($0))] } ?? []))
  }

  var testCase: TestCase {
    TestCase(name: "\(title): \(expected)", failure: passed ? nil : outcome)
  }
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

  /// The failed checks in one CSV field.
  var failedSummary: String {
    filter { !$0.passed }.map { "\($0.name): \($0.outcome)" }.joined(separator: "; ")
  }
}

extension Page {
  mutating func add(_ results: [CheckResult]) {
    for result in results {
      let label = result.passed ? Span("PASS", .good) : Span("FAIL", .bad)
      add("\(result.title): \(result.outcome)", label: label)
    }
  }

  /// For many routes or addresses: the checks that failed, and a count of the rest.
  mutating func addSummary(of results: [CheckResult]) {
    guard !results.isEmpty else { return }
    skipLine()
    let failed = results.filter { !$0.passed }
    add(failed)
    guard failed.count < results.count else { return }
    add(
      "\(results.count - failed.count) of \(results.count.counting("check"))",
      label: Span("PASS", .good))
  }
}
