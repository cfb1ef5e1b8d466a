import Base
import IPDirect

extension Probe: RepeatableReport {
  /// None if Ctrl-C came before any address had answered.
  private var reachedVerdict: Verdict? { wasInterrupted && results.isEmpty ? nil : verdict }

  var page: Page {
    var page = Page()
    page.add("Probe \(url)", .strong)
    if !results.isEmpty {
      page.skipLine()
      table.write(to: &page)
    }
    page.skipLine()
    if let verdict = reachedVerdict {
      let style: Span.Style = verdict == .ok ? .good : verdict == .degraded ? .notable : .bad
      page.add(line: [
        Span(wasInterrupted ? "Verdict so far: " : "Verdict: ", .strong),
        Span(verdict.rawValue, style),
      ])
      for line in evidence { page.add(line, indent: 2) }
    }
    page.add(notes: notes)
    page.addSummary(of: checks)
    return page
  }

  /// The addresses, grouped by who gave them.
  private var table: Table {
    let phases: [Phase] = [.connect] + (url.isHTTPS ? [.tls] : []) + [.wait, .total]
    let failing = (bad + suspects).map(\.address)
    var table = Table(
      [("times in ms", .left)] + phases.map { ($0 == .connect ? "conn" : $0.rawValue, .right) }
        + [("status", .right), ("body", .left), ("cert", .right), ("finding", .left)])
    for group in results.map(\.resolvers).uniqued {
      table.add(heading(for: group), .strong)
      for result in results where result.resolvers == group {
        let style: Span.Style =
          failing.contains(result.address) ? .bad : result.finding == .ok ? .good : .notable
        table.add(
          [Span("  \(result.address)")] + phases.map { Span(result.phases[$0].cell) } + [
            Span(result.sample.status.map(String.init) ?? "-"),
            Span(String(result.sample.bodyDigest?.prefix(6) ?? "-")),
            Span(result.certificate.map { "\($0.daysLeft)d" } ?? "-"),
            Span(result.finding.rawValue, style),
          ])
        if let error = result.error, result.sample.record.failure != nil {
          table.add(error, .bad, indent: 4)
        }
      }
    }
    return table
  }

  private func heading(for resolvers: [String]) -> String {
    if let only = answers.first, only.resolver == nil {
      return only.source == .pinned ? "From the command line" : "From the URL"
    }
    let baseline = answers.first(where: \.isBaseline)?.resolver
    return "From "
      + resolvers.map { $0 == baseline ? "\($0) (baseline)" : $0 }.joined(separator: ", ")
  }

  var json: JSON {
    let addresses: [JSON] = results.map {
      [
        "address": .string($0.address.description), "resolvers": JSON($0.resolvers),
        "status": JSON($0.sample.status), "body_sha256": JSON($0.sample.bodyDigest),
        "phases": JSON($0.phases), "certificate": JSON($0.certificate),
        "result": .string($0.finding.rawValue), "error": JSON($0.error),
      ]
    }
    return [
      "version": .reportVersion, "url": .string(url.description),
      "verdict": JSON(reachedVerdict?.rawValue), "addresses": .array(addresses),
      "evidence": JSON(reachedVerdict == nil ? [] : evidence), "skipped": JSON(skipped),
      "invented_addresses": JSON(invented),
      "checks": .array(checks.map(\.json)), "notes": JSON(notes),
      "interrupted": .bool(wasInterrupted),
    ]
  }

  /// One for each address, or one without an address if there is none.
  var rows: [CSVRow] {
    let verdict = reachedVerdict
    let results: [AddressResult?] = self.results.isEmpty ? [nil] : self.results
    return results.map { result in
      CSVRow([
        "url": .string(url.description), "verdict": JSON(verdict?.rawValue),
        "address": JSON(result?.address.description), "resolvers": JSON(result?.resolvers ?? []),
        "result": JSON(result?.finding.rawValue), "status": JSON(result?.sample.status),
        "body_sha256": JSON(result?.sample.bodyDigest),
        "cert_days": JSON(result?.certificate?.daysLeft),
        "error": JSON(result == nil ? lookupErrors : result?.error),
        "failed_checks": JSON(result?.checks.failedSummary),
      ]).adding(result?.phases ?? Phases([]))
    }
  }

  var suite: TestSuite {
    let summary = "\(verdict.rawValue): \(evidence.joined(separator: " "))"
    let overall = TestCase(
      name: "verdict", failure: wasInterrupted ? "Interrupted" : verdict == .ok ? nil : summary,
      output: (reachedVerdict == nil ? notes : [summary] + notes).joined(separator: " "))
    let addresses = results.map { result in
      TestCase(
        name: "address \(result.address)", time: result.phases[.total],
        failure: result.error.map { "\(result.finding.rawValue): \($0)" })
    }
    return TestSuite(name: url.description, cases: [overall] + addresses + checks.map(\.testCase))
  }
}
