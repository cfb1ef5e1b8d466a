import Base
import IPDirect

extension Comparison {
  private static let plotWidth = 60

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
    for alternative in alternatives {
      let style: Span.Style =
        switch difference(of: alternative)?.verdict {
        case .faster: .good
        case .slower: .notable
        default: .strong
        }
      page.add(sentence(about: alternative), label: Span(alternative.name.padded(right: 8), style))
    }
    page.add(notes: notes)
    page.addSummary(of: results)
    return page
  }

  private var phaseTable: Table {
    var table = Table(
      [("median, ms", .left)]
        + series.flatMap { [($0.name.padded(left: 10), .right), ("  p90", .right)] })
    let usesTLS = series.contains { $0.distribution(of: .tls)?.greatest ?? 0 > 0 }
    for phase in Phase.parts + [.total] where phase != .tls || usesTLS {
      let style: Span.Style = phase == .total ? .strong : .plain
      let cells = series.map { $0.distribution(of: phase) }.flatMap { times in
        [Span((times?.median).cell, style), Span((times?.quantile(0.9)).cell, .faint)]
      }
      table.add([Span(phase.rawValue, style)] + cells)
    }
    return table
  }

  /// A box plot of the totals, all on one scale.
  private func addSpread(to page: inout Page) {
    let totals = series.compactMap { route in
      route.distribution(of: .total).map { (route.name, $0) }
    }
    guard let low = totals.map(\.1.least).min(), let slowest = totals.map(\.1.greatest).max(),
      let usual = totals.map({ $0.1.quantile(0.9) }).max(), usual > low
    else { return }
    // The scale is capped, so that one stalled run does not compress all the others into a column.
    let high = min(slowest, low + 2 * (usual - low))
    func column(_ time: Seconds) -> Int {
      Int(((min(time, high) - low) / (high - low) * Double(Self.plotWidth - 1)).rounded())
    }
    page.add(line: [Span("Spread of total: - all runs, = the middle half, O the median", .faint)])
    for (name, times) in totals {
      var plot = [Character](repeating: " ", count: Self.plotWidth)
      for (mark, from, to) in [("-", 0, 1), ("=", 0.25, 0.75), ("O" as Character, 0.5, 0.5)] {
        for index in column(times.quantile(from))...column(times.quantile(to)) {
          plot[index] = mark
        }
      }
      page.add(line: [
        Span(name.padded(right: 9)), Span("|", .faint), Span(String(plot), .figure),
        Span(times.greatest > high ? "> \(Optional(times.greatest).cell)" : "|", .faint),
      ])
    }
    let axis = low.inMilliseconds.padded(right: Self.plotWidth + 2 - high.inMilliseconds.count)
    page.add(line: [Span(.spaces(9) + axis + high.inMilliseconds, .faint)])
  }

  private func addAddresses(of route: Series, to page: inout Page) {
    var label = Span(route.name.padded(right: 8))
    if !route.addresses.isEmpty {
      let origin = route.resolvers.joined(separator: ", ")
      page.add("\(route.addresses.listed) (from \(origin))", label: label)
      label = Span(.spaces(8))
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
      page.add(first + more, label: Span(route.name.padded(right: 8)))
    }
    page.skipLine()
  }
}
