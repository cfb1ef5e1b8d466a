import Base

extension Study {
  /// The page to hand on. It leads with the conclusion.
  var page: Page {
    var page = Page()
    page.add(heading: comparisons.isEmpty ? "Summary of the watch" : "Should we use HTTPDNS?")
    page.add(scope, .faint)
    page.add(conclusion: conclusion)
    addOverview(to: &page)
    page.addKey(toRoutesOf: findings.map(\.site))
    for finding in findings {
      page.skipLine()
      page.add(heading: finding.site.title, level: 2)
      if findings.count > 1 { page.add(finding.conclusion) }
      finding.addDetails(to: &page)
    }
    return page
  }

  /// What ends a run whose comparisons have been shown. It is empty after a single one.
  var ending: Page {
    var page = Page()
    guard case .run(let isWatching) = source, isWatching || findings.count > 1 else { return page }
    page.add(heading: "Summary")
    page.add(scope, .faint)
    if findings.count == 1 {
      page.addKey(toRoutesOf: [findings[0].site])
      findings[0].addDetails(to: &page)
    }
    addOverview(to: &page)
    page.add(conclusion: conclusion)
    return page
  }

  private var scope: String {
    let urls = findings.map(\.site.key.url).uniqued.count
    let requests = findings.flatMap(\.site.routes).reduce(0) { $0 + $1.count }
    let dates = period.map { [$0.lowerBound, $0.upperBound] }?.map {
      Clock.format(Int($0), as: "%Y-%m-%d %H:%M")
    }
    let time = dates.map {
      $0[0] == $0[1] ? ", on \($0[0]) UTC" : ", from \($0[0]) to \($0[1]) UTC"
    }
    return "\(requests.counting("request")) to \(urls.counting("site"))"
      + (places.count > 1 ? " at \(places.count) places" : "") + "\(time ?? "")."
  }

  private func addOverview(to page: inout Page) {
    guard !comparisons.isEmpty else { return }
    page.skipLine()
    page.add(effectsTable)
    page.add(
      "Each row is HTTPDNS against direct, in ms. server is all phases but the lookup. A figure with a sign is too"
        + " small or too uncertain to count.", .faint)
    guard !standings.isEmpty else { return }
    page.skipLine()
    page.add(standingsTable)
  }

  private var effectsTable: Table {
    var table = Table([
      ("site", .left), ("use it?", .left), ("success", .left), ("server", .right),
      ("lookup", .right),
      ("resolver", .left),
    ])
    func cell(_ difference: Difference?) -> Span {
      guard let difference else { return Span("-") }
      guard !difference.isNoise else { return Span("same") }
      let size: Seconds? = difference.median.magnitude
      guard difference.verdict != .inconclusive else {
        return Span((difference.median < 0 ? "-" : "+") + size.cell)
      }
      return Span("\(size.cell) \(difference.verdict.rawValue)", difference.verdict.style)
    }
    let hasLabels = places != [nil]
    var place: String??
    for finding in comparisons {
      if hasLabels, place != .some(finding.site.key.label) {
        table.add(finding.site.key.label.map { "At \($0)" } ?? "At the unlabelled place", .strong)
      }
      place = .some(finding.site.key.label)
      let effects = finding.effects
      let success =
        switch effects?.success {
        case .better: Span("better", .good)
        case .worse: Span("worse", .bad)
        case .inconclusive, nil:
          Span(finding.site.routes.allSatisfy { $0.tally.failures == 0 } ? "all ok" : "unclear")
        }
      table.add([
        Span(finding.site.key.url),
        Span(finding.advice.rawValue, finding.advice == .use ? .good : .plain), success,
        cell(effects?.server), cell(effects?.lookup),
        Span((effects?.resolver ?? "-").fitted(to: 20)),
      ])
    }
    return table
  }

  private var standingsTable: Table {
    var table = Table([
      ("resolver, the best first", .left), ("best in", .right), ("failed", .right),
      ("lookup, ms", .right),
      ("server, ms", .right),
    ])
    for standing in standings {
      table.add([
        Span(standing.resolver),
        Span("\(standing.places.count { $0 == 1 }) of \(standing.places.count)"),
        Span(standing.tally.failedShare.percentage), Span(standing.lookupTime.cell),
        Span(standing.serverTime.cell),
      ])
    }
    return table
  }
}

extension Finding {
  fileprivate func addDetails(to page: inout Page) {
    site.addTimes(to: &page)
    // The other routes have the addresses of these.
    for route in site.routes
    where route.tally.failures > 0 || !(route.name == "cached" || route.name.hasPrefix("kept")) {
      site.addOrigin(of: route, to: &page)
    }
    guard site.differingRuns > 0 else { return }
    page.add(
      note:
        "The routes got different replies in \(site.differingRuns) of \(site.comparedRuns.counting("run"))."
    )
  }
}
