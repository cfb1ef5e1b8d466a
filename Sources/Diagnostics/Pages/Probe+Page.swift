import Base
import Curl
import IPDirect

extension ProbeVerdict {
  var page: Page {
    var page = Page()
    page.add(heading: "Probe \(probe.url)")
    if probe.runs > 1 { page.add("\(probe.runs) runs; a good address shows its median run") }
    if !probe.results.isEmpty {
      page.skipLine()
      page.add(table)
    }
    page.skipLine()
    addVerdict(to: &page)
    page.add(notes: notes)
    page.addSummary(of: probe.checkResults)
    return page
  }

  /// What a log needs if the report itself goes to a file.
  var failurePage: Page {
    var page = Page()
    page.add(heading: "Probe \(probe.url)")
    if kind != .ok { addVerdict(to: &page) }
    // A failed check speaks for its own address.
    for result in probe.bad where result.checks.failure == nil {
      page.add("\(result.address): \(result.error ?? "")", label: Span("FAIL", .bad))
      guard let excerpt = result.sample.excerptOfErrorPage else { continue }
      page.add(excerpt.labelledAsBody, .faint, indent: 5)
    }
    page.add(probe.checkResults.filter { !$0.passed })
    page.add(notes: notes)
    return page
  }

  private func addVerdict(to page: inout Page) {
    guard let kind = reachedKind else { return }
    page.add(
      kind.rawValue, kind.style,
      label: Span(probe.wasInterrupted ? "Verdict so far:" : "Verdict:", .strong))
    for line in evidence { page.add(line, indent: 2) }
    guard let command = avoidingCommand else { return }
    let labels = (suspects + failing).map(\.answer.label).uniqued
    page.add("This command avoids \(labels.joined(separator: " and ")):", indent: 2)
    page.add(command: command, indent: 4)
  }

  /// The addresses, grouped by who gave them.
  private var table: Table {
    let phases: [Phase] = [.connect] + (probe.url.isHTTPS ? [.tls] : []) + [.wait, .total]
    let failed = Set(probe.bad.map(\.address) + suspectAddresses)
    var table = Table(
      [("times in ms", .left)] + phases.map { ($0 == .connect ? "conn" : $0.rawValue, .right) } + [
        ("speed", .right), ("code", .right), ("body", .left), ("cert", .right), ("finding", .left),
      ])
    let headings = probe.results.map { heading(for: $0.origin) }
    let groups = Dictionary(grouping: probe.results.indices) { headings[$0] }
    for heading in headings.uniqued {
      table.add(heading, .strong)
      for result in (groups[heading] ?? []).map({ probe.results[$0] }) {
        let style: Span.Style =
          failed.contains(result.address) ? .bad : result.finding == .ok ? .good : .notable
        table.add(
          [Span("  \(result.address)")] + phases.map { Span(result.phases[$0].cell) } + [
            Span(result.bytesPerSecond.map(Self.speedCell) ?? "-"),
            Span(result.sample.status.map(String.init) ?? "-"),
            Span(String(result.sample.bodyDigest?.prefix(6) ?? "-")),
            Span((result.firstToExpire ?? result.certificate).map { "\($0.daysLeft)d" } ?? "-"),
            Span(result.finding.rawValue, style),
          ])
        addDetails(of: result, to: &table)
      }
    }
    return table
  }

  private func addDetails(of result: AddressResult, to table: inout Table) {
    if result.runs > 1, result.failures > 0 {
      table.add("\(result.failures) of \(result.runs) runs failed", .bad, indent: 4)
    }
    if let error = result.error, result.sample.record.failure != nil {
      table.add(error, .bad, indent: 4)
    }
    if result.finding == .badStatus, result.checks.excerpt == nil,
      let excerpt = result.sample.excerptOfErrorPage
    {
      table.add(excerpt.labelledAsBody, .faint, indent: 4)
    }
    for header in result.sample.headers where result.sample.status != nil {
      table.add(header.description, indent: 4)
    }
  }

  /// Bytes a second, in at most five columns. The units are those of `--limit-rate`.
  private static func speedCell(_ bytesPerSecond: Double) -> String {
    let (value, unit) = bytesPerSecond.scaled(to: ["", "K", "M", "G", "T"], below: 999.5)
    return value.fixed(value < 9.95 && !unit.isEmpty ? 1 : 0) + unit
  }

  private func heading(for origin: AddressOrigin) -> String {
    let regions = origin.regions.isEmpty ? "" : ", for " + origin.regions.joined(separator: ", ")
    guard origin.names.isEmpty else {
      return "From --ip \(origin.names.joined(separator: ", "))\(regions)"
    }
    if let only = probe.answers.first, only.resolver == nil, only.error == nil {
      return only.source == .pinned ? "From the command line" : "From the URL"
    }
    let baseline = probe.answers.first(where: \.isBaseline)?.resolver
    return "From "
      + origin.resolvers.map { $0 == baseline ? "\($0) (baseline)" : $0 }.joined(separator: ", ")
      + regions
  }
}

extension ProbeVerdict.Kind {
  var style: Span.Style { self == .ok ? .good : self == .degraded ? .notable : .bad }
}
