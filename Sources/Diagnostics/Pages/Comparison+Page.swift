import Base
import IPDirect

extension Comparison {
  private var labels: LabelColumn { LabelColumn(for: series.map(\.name)) }

  var page: Page {
    var page = Page()
    page.add(heading: "Compare \(site.title)")
    page.add(
      "\(site.runs.counting("run")) of each route, in shuffled order, each on a new connection")
    page.addKey(toRoutesOf: [site])
    site.addTimes(to: &page)
    for (route, series) in zip(site.routes, series) {
      site.addOrigin(of: route, headers: series.headers, to: &page)
    }
    page.skipLine()
    if agreement == .different { addResponses(to: &page) }
    for alternative in site.routes.dropFirst() where !site.routes[0].successes.isEmpty {
      let style = site.difference(of: alternative)?.verdict.style ?? .plain
      let label = Span(labels.label(alternative.name), style == .plain ? .strong : style)
      page.add(sentence(about: alternative), label: label)
    }
    page.add(notes: notes)
    page.addSummary(of: results)
    page.add(conclusion: finding.conclusion)
    return page
  }

  /// What a log needs if the report itself goes to a file.
  var failurePage: Page {
    var page = Page()
    page.add(heading: "Compare \(url)")
    page.add(results.filter { !$0.passed })
    return page
  }

  private func addResponses(to page: inout Page) {
    page.add("The routes got different replies, so their times are not for the same work:", .bad)
    for route in series {
      let replies = route.successes.map(\.responseSummary).uniqued
      guard let first = replies.first else { continue }
      let more = replies.count > 1 ? ", and \((replies.count - 1).counting("other"))" : ""
      page.add(first + more, label: Span(labels.label(route.name)))
    }
    page.skipLine()
  }
}

extension Difference.Verdict {
  var style: Span.Style { self == .faster ? .good : self == .slower ? .notable : .plain }
}
