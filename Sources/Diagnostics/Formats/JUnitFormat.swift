import Base
import IPDirect

/// JUnit XML: a suite for each URL or name, with a case for each thing that was judged.
///
/// The document begins with its totals, so it is written at the end. Under `--watch` each round's
/// suite is written at once, and the document has no totals.
struct JUnitFormat: Format {
  private static let declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

  private let isWatching: Bool
  private var hasBegun = false
  private var suites: [TestSuite] = []
  private var classNames = DistinctNames()

  init(_ setting: FormatSetting) { isWatching = setting.isWatching }

  mutating func add(_ record: ReportRecord) -> String {
    var added = Self.suites(of: record)
    for index in added.indices {
      added[index].timestamp = record.timestamp
      added[index].suffix =
        record.round.map { round in
          (round.position.map { " [\($0)]" } ?? "") + " round \(round.number)"
        }
        ?? classNames.suffix(for: added[index].className)
    }
    guard isWatching else {
      suites += added
      return ""
    }
    return begin() + added.map(\.xml).joined()
  }

  mutating func finish() -> String { begin() + suites.map(\.xml).joined() + "</testsuites>\n" }

  private mutating func begin() -> String {
    guard !hasBegun else { return "" }
    hasBegun = true
    let totals = isWatching ? "" : " " + suites.flatMap(\.cases).totals
    return Self.declaration + "<testsuites name=\"ipcurl\"\(totals)>\n"
  }

  private static func suites(of record: ReportRecord) -> [TestSuite] {
    switch record.content {
    case .transfer(let transfer): [suite(of: transfer)]
    case .lookups(let results): results.map(suite(of:))
    case .probe(let judged): [suite(of: judged)]
    case .comparison(let comparison): [suite(of: comparison)]
    case .summary, .study: []
    }
  }

  private static func suite(of transfer: TransferResult) -> TestSuite {
    let request = TestCase(
      name: "transfer", time: transfer.record.phases[.total],
      failure: transfer.transferFailure?.summary,
      output: transfer.headers.map(\.description) + transfer.notes)
    return TestSuite(
      name: transfer.record.title, cases: [request] + transfer.checks.map(TestCase.init))
  }

  private static func suite(of lookup: LookupResult) -> TestSuite {
    let found = lookup.answers.map { answer in
      let region = answer.region.map { " for \($0)" } ?? ""
      return
        "\(answer.resolver ?? lookup.name)\(region): \(answer.error ?? answer.addresses.listed)"
    }
    let test = TestCase(
      name: "lookup", time: lookup.answers.map(\.time).max(), failure: lookup.cause, output: found)
    return TestSuite(name: lookup.name, cases: [test])
  }

  private static func suite(of judged: ProbeVerdict) -> TestSuite {
    let probe = judged.probe
    let summary = "\(judged.kind.rawValue): \(judged.evidence.joined(separator: " "))"
    let command = judged.avoidingCommand.map { ["Try: " + $0.shellCommand] }
    let overall = TestCase(
      name: "verdict",
      failure: probe.wasInterrupted
        ? "Interrupted" : judged.kind == .ok ? judged.failure?.message : summary,
      output: [
        ((judged.reachedKind == nil ? [] : [summary]) + judged.notes + (command ?? [])).joined(
          separator: " ")
      ])
    let addresses = probe.results.map { result in
      TestCase(
        name: "address \(result.address)", time: result.phases[.total],
        failure: result.error.map { "\(result.finding.rawValue): \($0)" },
        output: result.sample.headers.map(\.description)
          + (result.sample.excerptOfErrorPage.map { [$0.labelledAsBody] } ?? []))
    }
    return TestSuite(
      name: probe.url.description,
      cases: [overall] + addresses + probe.checkResults.map(TestCase.init))
  }

  private static func suite(of comparison: Comparison) -> TestSuite {
    let routes = zip(comparison.series, comparison.site.routes).map { route, times in
      let summary =
        "\(route.failures.count) of \(route.samples.count.counting("run")) failed. "
        + (route.route == .direct
          ? comparison.finding.conclusion : "\(route.name) \(comparison.sentence(about: times))")
      return TestCase(
        name: "route \(route.name)", time: times.median(of: .total),
        failure: route.successes.isEmpty ? route.failures.first?.message : nil,
        output: [summary] + route.headers.map(\.description))
    }
    let cutShort =
      comparison.wasInterrupted ? [TestCase(name: "comparison", failure: "Interrupted")] : []
    return TestSuite(
      name: comparison.url.description,
      cases: routes + comparison.results.map(TestCase.init) + cutShort)
  }
}

/// Numbers the repeats of a name. GitLab shows only one of the cases that have the same class name
/// and name.
private struct DistinctNames {
  private var counts: [String: Int] = [:]

  mutating func suffix(for name: String) -> String {
    let count = counts[name, default: 0] + 1
    counts[name] = count
    return count == 1 ? "" : " (\(count))"
  }
}

private struct TestCase {
  let name: String
  var time: Seconds?
  var failure: String?
  var output: [String] = []
}

extension TestCase {
  init(_ check: CheckResult) {
    let failure = check.outcomeAndSource + (check.excerpt.map { ". " + $0.labelledAsBody } ?? "")
    self.init(name: "\(check.title): \(check.expected)", failure: check.passed ? nil : failure)
  }
}

extension [TestCase] {
  fileprivate var totals: String {
    let failures = filter { $0.failure != nil }.count
    let time = compactMap(\.time).reduce(0, +)
    return "tests=\"\(count)\" failures=\"\(failures)\" errors=\"0\" time=\"\(time.fixed(3))\""
  }
}

private struct TestSuite {
  let name: String
  let cases: [TestCase]
  var timestamp = ""
  /// What tells it from other suites of that name.
  var suffix = ""

  /// Jenkins takes what comes before the last dot for a package.
  var className: String { Bytes(name).replacing(".", with: "_").string }

  var xml: String {
    var names = DistinctNames()
    let tests = cases.map { xml(of: $0, named: $0.name + names.suffix(for: $0.name)) }
    return "  <testsuite name=\"\((name + suffix).xmlEscaped)\" \(cases.totals)"
      + " timestamp=\"\(timestamp)\">\n" + tests.joined() + "  </testsuite>\n"
  }

  private func xml(of test: TestCase, named name: String) -> String {
    let tag =
      "    <testcase classname=\"\((className + suffix).xmlEscaped)\" name=\"\(name.xmlEscaped)\""
      + " time=\"\((test.time ?? 0).fixed(3))\""
    let output = test.output.joined(separator: "; ")
    let children = [
      test.failure.map { "<failure message=\"\($0.xmlEscaped)\">\($0.xmlEscaped)</failure>" },
      output.isEmpty ? nil : "<system-out>\(output.xmlEscaped)</system-out>",
    ].compactMap { $0.map { "      \($0)\n" } }
    return children.isEmpty ? tag + "/>\n" : tag + ">\n" + children.joined() + "    </testcase>\n"
  }
}
