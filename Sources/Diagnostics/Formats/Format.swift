import Base

/// Turns records into text. It runs nothing and opens no file.
///
/// To add a format, write one type like these and list it in `ReportFormat.all`.
protocol Format {
  /// The text to write for the record now. A format may also keep the record for `finish`.
  mutating func add(_ record: ReportRecord) -> String
  /// The text that ends the report.
  mutating func finish() -> String
  /// What the user must be told, because the format leaves out part of the record.
  func omissions(in record: ReportRecord) -> [String]
}

extension Format {
  func finish() -> String { "" }
  func omissions(in record: ReportRecord) -> [String] { [] }
}

/// What a format may depend on besides its records.
struct FormatSetting {
  var usesColour = false
  /// Under `--watch` there is no limit to the records, so a format must not keep them.
  var isWatching = false
  /// Gives the text of the file that the report is about to replace.
  var readEarlierReport: () -> Bytes = { "" }
}

/// The value of `--report`.
package struct ReportFormat: Sendable, Equatable {
  package static let all = [
    text, json,
    ReportFormat(name: "csv", endings: ["csv"], hasLines: true) { _ in CSVFormat() },
    ReportFormat(name: "junit", endings: ["xml"]) { JUnitFormat($0) },
    hosts,
    ReportFormat(name: "prometheus", endings: ["prom"], isSnapshot: true) { _ in PrometheusFormat()
    },
    markdown, html,
  ]
  package static let markdown = ReportFormat(name: "markdown", endings: ["md"]) {
    TextFormat($0, isMarkdown: true)
  }
  package static let html = ReportFormat(name: "html", endings: ["html"]) { _ in HTMLFormat() }
  package static let json = ReportFormat(name: "json", endings: ["json", "jsonl"], hasLines: true) {
    _ in JSONFormat()
  }
  package static let text = ReportFormat(name: "text") { TextFormat($0) }
  static let hosts = ReportFormat(name: "hosts", isSnapshot: true) { HostsFormat($0) }

  package let name: String
  var endings: [String] = []
  /// Each record is whole lines that need nothing around them, so that a file can be added to.
  package var hasLines = false
  /// It describes the present state, so each round of `--watch` replaces the one before. It does
  /// not name failed checks.
  var isSnapshot = false
  let make: @Sendable (FormatSetting) -> any Format

  /// The format that a file's ending names, if it names one.
  static func named(byEndingOf path: Bytes) -> ReportFormat? {
    let ending = path.cut(atLast: ".")?.after.lowercased.string ?? ""
    return all.first { $0.endings.contains(ending) }
  }

  package static func == (left: ReportFormat, right: ReportFormat) -> Bool {
    left.name == right.name
  }
}

extension JSON {
  init(milliseconds time: Seconds?) { self = time.map { .decimal($0 * 1000, places: 3) } ?? .null }

  init(_ number: Double?, places: Int) {
    self = number.map { .decimal($0, places: places) } ?? .null
  }

  init(_ texts: [String]) { self = .array(texts.map(JSON.string)) }
}
