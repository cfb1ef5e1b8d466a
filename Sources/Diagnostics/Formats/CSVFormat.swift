import Base
import HTTPDNS
import IPDirect

/// A row for each transfer, answer, address or sample, below a line that names the columns.
///
/// Scripts count columns, so a new one goes last.
struct CSVFormat: Format {
  private var lastHeader: String?

  mutating func add(_ record: ReportRecord) -> String {
    let time = JSON.string(record.timestamp)
    var rows =
      switch record.content {
      case .transfer(let transfer): [Self.row(of: transfer, at: time)]
      case .lookups(let results): results.flatMap { Self.rows(of: $0, at: time) }
      case .probe(let judged): Self.rows(of: judged, at: time)
      case .comparison(let comparison): Self.rows(of: comparison, at: time)
      case .summary, .study: [CSVRow]()
      }
    if let round = record.round {
      rows = rows.map {
        $0.adding(["round": .integer(round.number), "changes": JSON(round.changes.map(\.rawValue))])
      }
    }
    rows = rows.map { $0.adding(["label": JSON(record.label)]) }
    guard let header = rows.first?.header else { return "" }
    defer { lastHeader = header }
    return (header == lastHeader ? "" : header) + rows.map(\.line).joined()
  }

  private static func row(of transfer: TransferResult, at time: JSON) -> CSVRow {
    let record = transfer.record
    let candidate = record.hops.last?.candidate
    return CSVRow([
      "url": .string(record.title), "exit_code": .integer(transfer.exitCode),
      "error": JSON(record.failure?.message), "status": JSON(record.status),
      "hops": .integer(record.hops.count), "address": JSON(candidate?.address?.description),
      "dns_source": JSON(candidate?.source.rawValue), "resolver": JSON(candidate?.resolver),
      "failed_checks": field(transfer.checks),
    ]).adding(record.phases).adding(["time": time, "headers": field(transfer.headers)])
  }

  private static func rows(of lookup: LookupResult, at time: JSON) -> [CSVRow] {
    lookup.answers.map {
      CSVRow([
        "name": .string(lookup.name), "resolver": JSON($0.resolver),
        "source": JSON($0.source?.rawValue), "addresses": JSON($0.addresses),
        "ttl": JSON($0.timeToLive), "time_ms": JSON(milliseconds: $0.time), "error": JSON($0.error),
        "baseline": .bool($0.isBaseline), "cnames": JSON($0.aliases), "time": time,
        "region": JSON($0.region),
      ])
    }
  }

  /// One for each address, or one without an address if there is none.
  private static func rows(of judged: ProbeVerdict, at time: JSON) -> [CSVRow] {
    let probe = judged.probe
    let verdict = JSON(judged.reachedKind?.rawValue)
    let results: [AddressResult?] = probe.results.isEmpty ? [nil] : probe.results
    return results.map { result in
      CSVRow([
        "url": .string(probe.url.description), "verdict": verdict,
        "address": JSON(result?.address.description),
        "resolvers": JSON(result?.origin.resolvers ?? []), "result": JSON(result?.finding.rawValue),
        "status": JSON(result?.sample.status), "body_sha256": JSON(result?.sample.bodyDigest),
        "cert_days": JSON(result?.certificate?.daysLeft),
        "error": JSON(result == nil ? probe.lookupErrors : result?.error),
        "failed_checks": field(result?.checks ?? []),
      ]).adding(result?.phases ?? Phases([])).adding([
        "time": time, "failed_phase": JSON(result?.failedPhase?.rawValue),
        "runs": JSON(result?.runs),
        "failures": JSON(result?.failures), "regions": JSON(result?.origin.regions ?? []),
        "speed_download": JSON(result?.bytesPerSecond, places: 0),
        "suspects": JSON(judged.suspectLabels), "headers": field(result?.sample.headers ?? []),
      ])
    }
  }

  /// One for each sample. A failed one has no times.
  private static func rows(of comparison: Comparison, at time: JSON) -> [CSVRow] {
    comparison.series.flatMap { route in
      route.samples.enumerated().map { index, sample in
        CSVRow([
          "url": .string(comparison.url.description), "route": .string(route.name),
          "run": .integer(index + 1),
          "address": JSON(sample.record.hops.first?.candidate?.address?.description),
          "status": JSON(sample.status), "body_sha256": JSON(sample.bodyDigest),
          "error": JSON(sample.record.failure?.message),
        ]).adding(sample.record.failure == nil ? sample.record.phases : Phases([]))
          .adding(["time": time, "headers": field(sample.headers)])
      }
    }
  }

  /// The checks that failed.
  private static func field(_ checks: [CheckResult]) -> JSON {
    .string(
      checks.filter { !$0.passed }.map { "\($0.name): \($0.outcome)" }.joined(separator: "; "))
  }

  private static func field(_ headers: [ReportedHeader]) -> JSON {
    .string(headers.filter { $0.value != nil }.map(\.description).joined(separator: "; "))
  }
}

/// One line of a CSV report (RFC 4180), with the names of its columns.
struct CSVRow {
  private var fields: [(key: String, value: JSON)]

  init(_ fields: KeyValuePairs<String, JSON>) {
    self.fields = [("version", .reportVersion)] + fields.map { $0 }
  }

  func adding(_ more: KeyValuePairs<String, JSON>) -> CSVRow {
    var row = self
    row.fields += more.map { $0 }
    return row
  }

  /// With a column for each phase.
  func adding(_ phases: Phases) -> CSVRow {
    var row = self
    row.fields += Phase.allCases.map { ($0.rawValue + "_ms", JSON(milliseconds: phases[$0])) }
    return row
  }

  var header: String { fields.map(\.key).joined(separator: ",") + "\n" }
  var line: String { fields.map { Self.field($0.value) }.joined(separator: ",") + "\n" }

  private static func field(_ value: JSON) -> String {
    switch value {
    case .null: ""
    case .string(let text): quoted(text)
    case .array(let values): quoted(values.compactMap(\.string).joined(separator: " "))
    default: value.text
    }
  }

  private static func quoted(_ text: String) -> String {
    // In many locales a spreadsheet divides cells at semicolons, and then also within our quotes.
    let bytes = Bytes(text.printable).fields(";").map(disarmed).joined(by: ";")
    guard bytes.contains(where: ",;\"".utf8.contains) else { return bytes.string }
    return "\"\(bytes.replacing("\"", with: "\"\""))\""
  }

  /// A spreadsheet would run a cell that starts with one of these signs as a formula, even a quoted one.
  private static func disarmed(_ cell: Bytes) -> Bytes {
    let first = cell.withPlainSpaces.first { !$0.isSpace && $0 != "\"" }
    return first.map("=+-@".utf8.contains) == true ? "'" + cell : cell
  }
}
