extension Page {
  mutating func add(_ results: [CheckResult]) {
    var shown: Set<[String?]> = []
    for result in results {
      let label = result.passed ? Span("PASS", .good) : Span("FAIL", .bad)
      add("\(result.title): \(result.outcomeAndSource)", label: label)
      guard let excerpt = result.excerpt, shown.insert([result.subject, excerpt]).inserted else {
        continue
      }
      add(excerpt.labelledAsBody, .faint, indent: 5)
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
