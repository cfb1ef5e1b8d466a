import HTTPDNS

extension [LookupResult] {
  /// One table for all the names, with an address a line.
  var page: Page {
    var table = Table([
      ("name", .left), ("resolver", .left), ("source", .left), ("ttl", .right), ("ms", .right),
      ("addresses", .left),
    ])
    // An IPv6 address can take half the line.
    let isTight = contains { $0.answers.contains { $0.addresses.contains { "\($0)".count > 24 } } }
    for report in self {
      for (index, answer) in report.answers.enumerated() {
        let addresses = answer.addresses.map { Span($0.description) }
        let startsRegion = answer.region != (index == 0 ? nil : report.answers[index - 1].region)
        let region = startsRegion ? answer.region.map { "  for \($0)" } : nil
        if index == 0, region != nil { table.add(report.name, .strong) }
        table.add([
          region.map { Span($0) } ?? Span(index == 0 ? report.name : "", .strong),
          Span((answer.resolver ?? "-").shortened(to: isTight ? 12 : 24)),
          Span(answer.isBaseline ? "baseline" : answer.source?.rawValue ?? "-"),
          Span(answer.timeToLive.map(String.init) ?? "-"), Span(Optional(answer.time).cell),
          addresses.first ?? Span("none", .bad),
        ])
        for address in addresses.dropFirst() {
          table.add([Span](repeating: Span(""), count: 5) + [address])
        }
        if !answer.aliases.isEmpty {
          table.add("CNAME " + answer.aliases.joined(separator: " > "), .faint, indent: 4)
        }
        if let error = answer.error { table.add(error, .bad, indent: 4) }
      }
    }
    var page = Page()
    page.add(table)
    page.add(notes: flatMap(\.notes))
    return page
  }
}
