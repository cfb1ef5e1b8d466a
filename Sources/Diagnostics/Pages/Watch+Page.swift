import Base

extension WatchRound {
  /// One line for the round's transfer.
  func line(for transfer: TransferResult, at time: Seconds) -> [Span] {
    let record = transfer.record
    let failedCheck = transfer.transferFailure == nil ? transfer.checks.first { !$0.passed } : nil
    let cause = failedCheck?.name ?? record.errorKind?.rawValue
    let outcome = cause.map { Span("FAIL \($0)".padded(right: 8), .bad) } ?? Span("ok      ", .good)
    let figures =
      (record.status.map(String.init) ?? "---") + " " + record.phases[.total].cell.padded(left: 6)
      + " ms"
    let details =
      [transfer.address?.description ?? "no address"] + transfer.headers.map { $0.value ?? "-" }
    return line(at: time, outcome: outcome, figures: figures, details: details)
  }

  /// One line for the round's probe. The time and the address are those of the fastest good one.
  func line(for judged: ProbeVerdict, at time: Seconds) -> [Span] {
    let good = judged.fastestGood
    let outcome =
      judged.kind == .ok && judged.failure != nil
      ? Span("FAIL dns", .bad)
      : Span(judged.kind.rawValue.padded(right: 8), judged.kind.style)
    let figures =
      "\(good.count)/\(judged.probe.results.count) good "
      + (good.first?.phases[.total]).cell.padded(left: 6) + " ms"
    let details =
      good.first.map { [$0.address.description] + $0.sample.headers.map { $0.value ?? "-" } } ?? []
    return line(at: time, outcome: outcome, figures: figures, details: details)
  }

  /// One line for the round's comparison, with each route's total in milliseconds.
  func line(for comparison: Comparison, at time: Seconds) -> [Span] {
    let outcome = comparison.roundFailure == nil ? Span("ok  ", .good) : Span("FAIL", .bad)
    let totals = comparison.site.routes.filter { $0.count > 0 }.map { route in
      "\(route.name) \(route.successes.isEmpty ? "x" : route.median(of: .total).cell)"
    }
    return line(at: time, outcome: outcome, figures: "ms:", details: totals)
  }

  /// The details are cut where the line would be too long.
  private func line(at time: Seconds, outcome: Span, figures: String, details: [String]) -> [Span] {
    let clock = Clock.format(Int(time), as: "%H:%M:%S") + (position.map { " [\($0)]" } ?? "")
    let start = [Span(clock + " ", .faint), outcome, Span(" " + figures)]
    let used = start.reduce(0) { $0 + $1.text.columns }
    var marks = changes.isEmpty ? "" : "  new " + changes.map(\.rawValue).joined(separator: ", ")
    if used + marks.columns > Page.width { marks = marks.shortened(to: max(4, Page.width - used)) }
    let room = Page.width - used - marks.columns
    var detail = details.isEmpty || room < 8 ? "" : "  " + details.joined(separator: " ").printable
    detail = detail.shortened(to: max(room, 3))
    while detail.columns > room { detail = detail.shortened(to: detail.count - 1) }
    return start + [Span(detail), Span(marks, .notable)]
  }
}

extension WatchSummary {
  /// From the least time in the table to the greatest.
  private static let levels: [Character] = ["_", ".", "-", "=", "#"]

  var page: Page {
    var page = Page()
    page.add(heading: "\(title): \(rounds.counting("round")), \(failedRounds) failed")
    var table = Table([
      ("times in ms", .left), ("rounds", .right), ("loss", .right), ("median", .right),
      ("p95", .right), ("first to last", .left),
    ])
    let means = rows.flatMap(\.spans).compactMap(\.meanTime)
    let scale = (means.min() ?? 0)...(means.max() ?? 0)
    for row in rows {
      let loss = Double(row.failures) / Double(row.rounds)
      table.add([
        Span(row.address?.description ?? (hasMergedAddresses ? "others" : "no address")),
        Span(String(row.rounds)),
        Span(loss.percentage, row.failures > 0 ? .bad : .plain),
        Span(row.times.quantile(0.5).cell), Span(row.times.quantile(0.95).cell),
        Span(String(row.spans.map { Self.mark(for: $0, on: scale) }), .figure),
      ])
      if let error = row.lastError { table.add("last failure: \(error)", .bad, indent: 4) }
    }
    page.add(table)
    let times =
      means.isEmpty
      ? "" : "_ is \(scale.lowerBound.inMilliseconds), # is \(scale.upperBound.inMilliseconds), "
    page.add("A mark is \(roundsPerSpan.counting("round")): \(times)x has a failure.", .faint)
    let remark =
      "\(errorStatuses.counting("request")) passed with a 4xx status. Add -f or --expect-status to"
      + " count those as failed."
    page.add(notes: notes + (errorStatuses > 0 ? [remark] : []))
    return page
  }

  private static func mark(for span: TimeSpan, on scale: ClosedRange<Seconds>) -> Character {
    guard span.failures == 0 else { return "x" }
    guard let time = span.meanTime else { return " " }
    let range = scale.upperBound - scale.lowerBound
    let share = range > 0 ? (time - scale.lowerBound) / range : 0
    return levels[Int((share * Double(levels.count - 1)).rounded())]
  }
}
