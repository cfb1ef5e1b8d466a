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
