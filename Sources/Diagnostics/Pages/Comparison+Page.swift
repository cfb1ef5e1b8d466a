import Base
import IPDirect

extension Comparison {
  private static let longestLabel = 20

  /// The width of the routes' names at the start of a line.
  private var labelWidth: Int {
    min(max(series.map(\.name.columns).max() ?? 0, 8), Self.longestLabel)
  }
  private var plotWidth: Int { 68 - labelWidth }

  private func label(_ route: Series) -> String {
    var name = route.name.printable
    while name.columns > labelWidth { name = name.shortened(to: name.count - 1) }
    return name + .spaces(labelWidth - name.columns)
  }

  var page: Page {
    var page = Page()
    page.add("Compare \(url)", .strong)
    page.add("\(runs.counting("run")) of each route, in shuffled order, each on a new connection")
    if series.contains(where: { !$0.successes.isEmpty }) {
      page.skipLine()
      phaseTable.write(to: &page)
      page.skipLine()
      addSpread(to: &page)
    }
    page.skipLine()
    for route in series { addAddresses(of: route, to: &page) }
    page.skipLine()
    if agreement == .different { addResponses(to: &page) }
    for alternative in alternatives where !direct.successes.isEmpty {
      let style: Span.Style =
        switch difference(of: alternative)?.verdict {
        case .faster: .good
        case .slower: .notable
        default: .strong
        }
      page.add(sentence(about: alternative), label: Span(label(alternative), style))
    }
    page.add(notes: notes)
    page.addSummary(of: results)
    page.skipLine()
    page.add(conclusion, label: Span("Conclusion:", .strong))
    return page
  }

  /// What a log needs if the report itself goes to a file.
  var failurePage: Page {
    var page = Page()
    page.add("Compare \(url)", .strong)
    page.add(results.filter { !$0.passed })
    return page
  }

  private var phaseTable: Table {
    let usesTLS = series.contains { $0.distribution(of: .tls)?.greatest ?? 0 > 0 }
    let phases = Phase.parts.filter { $0 != .tls || usesTLS }
    var table = Table(
      [("median, ms", .left), ("ok", .right)] + phases.map { ($0.rawValue, .right) }
        + [("total", .right), ("p90", .right)])
    for route in series where route.skipReason == nil {
      let total = route.distribution(of: .total)
      let passed = "\(route.successes.count)/\(route.samples.count)"
      table.add(
        [Span(route.name), Span(passed, route.failures.isEmpty ? .plain : .bad)]
          + phases.map { Span((route.distribution(of: $0)?.median).cell) }
          + [Span((total?.median).cell, .strong), Span((total?.quantile(0.9)).cell, .faint)])
    }
    return table
  }

  /// A box plot of the totals, all on one scale.
  private func addSpread(to page: inout Page) {
    let totals = series.compactMap { route in
      route.distribution(of: .total).map { (label(route), $0) }
    }
    guard let low = totals.map(\.1.least).min(), let slowest = totals.map(\.1.greatest).max(),
      let usual = totals.map({ $0.1.quantile(0.9) }).max(), usual > low
    else { return }
    // The scale is capped, so that one stalled run does not compress all the others into a column.
    let high = min(slowest, low + 2 * (usual - low))
    func column(_ time: Seconds) -> Int {
      Int(((min(time, high) - low) / (high - low) * Double(plotWidth - 1)).rounded())
    }
    page.add(line: [Span("Spread of total: - all runs, = the middle half, O the median", .faint)])
    for (name, times) in totals {
      var plot = [Character](repeating: " ", count: plotWidth)
      for (mark, from, to) in [("-", 0, 1), ("=", 0.25, 0.75), ("O" as Character, 0.5, 0.5)] {
        for index in column(times.quantile(from))...column(times.quantile(to)) {
          plot[index] = mark
        }
      }
      page.add(line: [
        Span(name + " "), Span("|", .faint), Span(String(plot), .figure),
        Span(times.greatest > high ? "> \(Optional(times.greatest).cell)" : "|", .faint),
      ])
    }
    let axis = low.inMilliseconds.padded(right: plotWidth + 2 - high.inMilliseconds.count)
    page.add(line: [Span(.spaces(labelWidth + 1) + axis + high.inMilliseconds, .faint)])
  }

  private func addAddresses(of route: Series, to page: inout Page) {
    var label = Span(self.label(route))
    if !route.addresses.isEmpty {
      let origin = route.route == .pinned ? "--ip" : route.resolvers.joined(separator: ", ")
      page.add("\(route.addresses.listed) (from \(origin))", label: label)
      label = Span(.spaces(labelWidth))
      for header in route.headers { page.add(header.description, label: label) }
    }
    guard let first = route.failures.first else { return }
    page.add(
      "\(route.failures.count) of \(route.samples.count.counting("run")) failed, and"
        + " \(route.failures.count == 1 ? "was" : "were") not timed: \(first.message)", .bad,
      label: label)
  }

  private func addResponses(to page: inout Page) {
    page.add("The routes got different replies, so their times are not for the same work:", .bad)
    for route in series {
      let replies = route.successes.map(\.responseSummary).uniqued
      guard let first = replies.first else { continue }
      let more = replies.count > 1 ? ", and \((replies.count - 1).counting("other"))" : ""
      page.add(first + more, label: Span(self.label(route)))
    }
    page.skipLine()
  }
}
