import Base
import Curl
import IPDirect
import TLS

/// The value of `--report`.
package enum ReportFormat: String, CaseIterable, Sendable {
  case text, json, csv, junit

  /// The format that a file's name suggests.
  init(fileName: Bytes?) {
    switch fileName?.cut(atLast: ".")?.after.lowercased.string {
    case "json", "jsonl": self = .json
    case "csv": self = .csv
    case "xml": self = .junit
    default: self = .text
    }
  }
}

/// The findings about one URL or name, in each format.
protocol Report {
  var page: Page { get }
  var json: JSON { get }
  var rows: [CSVRow] { get }
  var suite: TestSuite { get }
}

/// The outcome of `--compare` or `--probe`.
protocol RepeatableReport: Report {
  var url: URL { get }
  /// What sets the exit code.
  var failure: Failure? { get }
}

extension JSON {
  /// The version of the JSON and CSV reports. It changes when a field goes or changes its meaning.
  static let reportVersion = JSON.integer(1)

  init(milliseconds time: Seconds?) { self = time.map { .decimal($0 * 1000, places: 3) } ?? .null }

  init(_ texts: [String]) { self = .array(texts.map(JSON.string)) }

  init(_ phases: Phases) {
    self = .object(Phase.allCases.map { ($0.rawValue, JSON(milliseconds: phases[$0])) })
  }

  init(_ certificate: Certificate?) {
    guard let certificate else {
      self = .null
      return
    }
    self = [
      "subject": .string(certificate.subject), "issuer": .string(certificate.issuer),
      "names": JSON(certificate.names),
      "not_after": .string(Clock.format(certificate.notAfter, as: "%Y-%m-%dT%H:%M:%SZ")),
      "days_left": .integer(certificate.daysLeft), "sha256": .string(certificate.sha256),
    ]
  }
}

extension Certificate {
  /// Whole days; negative once it has expired.
  var daysLeft: Int { Int(((Seconds(notAfter) - Clock.wall) / 86400).rounded(.down)) }
}
