import Base
import IPDirect

/// The parts of a page that show one site's routes, for a comparison and for a study alike.
extension Site {
  /// Along a timeline.
  private static let bucketLimit = 72

  private var shownPhases: [Phase] {
    let usesTLS = routes.contains { $0.successes.contains { $0[.tls] ?? 0 > 0 } }
    return Phase.parts.filter { $0 != .tls || usesTLS }
  }

  func addTimes(to page: inout Page) {
    let phases = shownPhases
    var table = Table(
      [("median, ms", .left), ("ok", .right)] + phases.map { ($0.rawValue, .right) }
        + [("total", .right), ("p90", .right)])
    var spreads: [Chart.Spread] = []
    var bars: [(name: String, lengths: [Seconds])] = []
    for route in routes where route.count > 0 {
      let total = route.distribution(of: .total)
      let medians = phases.map(route.median(of:))
      let passed = Span(
        "\(route.successes.count)/\(route.count)", route.failureTimes.isEmpty ? .plain : .bad)
      table.add(
        [Span(route.name), passed] + medians.map { Span($0.cell) }
          + [Span((total?.median).cell, .strong), Span((total?.quantile(0.9)).cell, .faint)])
      guard let total else { continue }
      spreads.append(Chart.Spread(name: route.name, quantile: total.quantile))
      bars.append((route.name, medians.map { $0 ?? 0 }))
    }
    if !spreads.isEmpty {
      page.skipLine()
      page.add(table)
      page.skipLine()
      page.add(.spread(spreads))
      page.add(.phases(legend: phases.map(\.rawValue), rows: bars))
    }
    if let timeline { page.add(.timeline(timeline)) }
    page.skipLine()
  }

  /// Where the route's addresses came from, and its failures.
  func addOrigin(of route: RouteTimes, headers: [ReportedHeader] = [], to page: inout Page) {
    let labels = LabelColumn(for: routes.map(\.name))
    var label = Span(labels.label(route.name))
    if !route.addresses.isEmpty {
      let origin = route.name == "pinned" ? "--ip" : route.resolvers.joined(separator: ", ")
      page.add("\(route.addresses.listed) (from \(origin))", label: label)
      label = Span(.spaces(labels.width))
      for header in headers { page.add(header.description, label: label) }
    }
    if route.serverErrors > 0 {
      page.add(
        "\(route.serverErrors) of \(route.count.counting("run")) got a 5xx status.", .bad,
        label: label)
      label = Span(.spaces(labels.width))
    }
    guard case let count = route.failureTimes.count, count > 0 else { return }
    page.add(
      "\(count) of \(route.count.counting("run")) failed, and \(count == 1 ? "was" : "were") not timed"
        + (route.error.map { ": \($0.shortened(to: 400))" } ?? "."), .bad, label: label)
  }

  private var timeline: Chart.Timeline? {
    guard let period, period.upperBound > period.lowerBound, runs > 1 else { return nil }
    // With as many buckets as runs, some would be empty by chance, and look like a pause.
    let count = min(max(2, runs / 2), Self.bucketLimit)
    func bucket(of time: Seconds?) -> Int? {
      guard let time, period.contains(time) else { return nil }
      let share = (time - period.lowerBound) / (period.upperBound - period.lowerBound)
      return Int((share * Double(count - 1)).rounded())
    }
    let rows = routes.filter { $0.count > 0 }.map { route in
      var totals = [[Seconds]](repeating: [], count: count)
      var failures = [Int](repeating: 0, count: count)
      for timing in route.successes {
        if let index = bucket(of: timing.time), let total = timing[.total] {
          totals[index].append(total)
        }
      }
      for index in route.failureTimes.compactMap(bucket(of:)) { failures[index] += 1 }
      let buckets = zip(totals, failures).map { totals, failures in
        Chart.Timeline.Bucket(
          median: Distribution(totals)?.median,
          failedShare: Tally(failures: failures, count: failures + totals.count).failedShare)
      }
      return (route.name, buckets)
    }
    return Chart.Timeline(period: period, rows: rows)
  }
}

extension Page {
  /// Says what the routes are, if they include those whose names do not say it.
  mutating func addKey(toRoutesOf sites: [Site]) {
    guard sites.contains(where: { $0["httpdns"] != nil }) else { return }
    skipLine()
    add(
      "direct asks the present DNS. httpdns makes a fresh lookup on a new connection to the resolver, and kept on"
        + " an open one, as a running app does. cached makes no lookup, as after a hit in any DNS cache.",
      .faint)
  }
}
