import Base

/// Figures that are drawn, with a row for each route. Only the spread is drawn in text too.
enum Chart {
  struct Spread {
    let name: String
    /// The time at a quantile from 0 to 1.
    let quantile: (Double) -> Seconds
  }

  /// Equal spans of time, and what the requests in each came to.
  struct Timeline {
    struct Bucket {
      var median: Seconds?
      /// From 0 to 1.
      var failedShare = 0.0
    }

    /// In seconds since 1970.
    let period: ClosedRange<Seconds>
    let rows: [(name: String, buckets: [Bucket])]
  }

  case spread([Spread])
  /// The lengths are in the order of the legend.
  case phases(legend: [String], rows: [(name: String, lengths: [Seconds])])
  case timeline(Timeline)

  /// A box plot of the totals, all on one scale.
  var lines: [[Span]] {
    guard case .spread(let rows) = self, let low = rows.map({ $0.quantile(0) }).min(),
      let slowest = rows.map({ $0.quantile(1) }).max(),
      let usual = rows.map({ $0.quantile(0.9) }).max(), usual > low
    else { return [] }
    let labels = LabelColumn(for: rows.map(\.name))
    let width = 68 - labels.width
    // The scale is capped, so that one stalled run does not compress all the others into a column.
    let high = min(slowest, low + 2 * (usual - low))
    func column(_ time: Seconds) -> Int {
      Int(((min(time, high) - low) / (high - low) * Double(width - 1)).rounded())
    }
    let plots = rows.map { row in
      var plot = [Character](repeating: " ", count: width)
      for (mark, from, to) in [("-", 0, 1), ("=", 0.25, 0.75), ("O" as Character, 0.5, 0.5)] {
        for index in column(row.quantile(from))...column(row.quantile(to)) { plot[index] = mark }
      }
      let greatest: Seconds? = row.quantile(1)
      return [
        Span(labels.label(row.name) + " "), Span("|", .faint), Span(String(plot), .figure),
        Span(row.quantile(1) > high ? "> \(greatest.cell)" : "|", .faint),
      ]
    }
    let axis = low.inMilliseconds.padded(right: width + 2 - high.inMilliseconds.count)
    return [[Span("Spread of total: - all runs, = the middle half, O the median", .faint)]] + plots
      + [[Span(.spaces(labels.width + 1) + axis + high.inMilliseconds, .faint)]]
  }
}

/// The routes' names at the start of lines of text, all of one width.
struct LabelColumn {
  let width: Int

  init(for names: [String]) { width = min(max(names.map(\.columns).max() ?? 0, 8), 20) }

  func label(_ name: String) -> String {
    let fitted = name.fitted(to: width)
    return fitted + .spaces(width - fitted.columns)
  }
}
