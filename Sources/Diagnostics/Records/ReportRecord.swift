import Base

/// One thing that a mode has found. The modes make records, and the formats only print them.
struct ReportRecord {
  enum Content {
    case transfer(TransferResult)
    /// All the names of one `--lookup`.
    case lookups([LookupResult])
    case probe(ProbeVerdict)
    case comparison(Comparison)
    /// The end of `--watch` for one URL.
    case summary(WatchSummary)
    /// The end of `--compare`, or all of `--summarize`.
    case study(Study)
  }

  let content: Content
  /// When the work began, in seconds since 1970.
  let time: Seconds
  /// Set under `--watch`.
  var round: WatchRound?
  /// From `--label`.
  var label: String?

  var timestamp: String { Clock.timestamp(time) }
}

extension JSON {
  /// The version of the JSON and CSV reports. It changes when a field goes or changes its meaning.
  static let reportVersion = JSON.integer(1)
}
