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
  }

  let content: Content
  /// When the work began, in seconds since 1970.
  let time: Seconds
  /// Set under `--watch`.
  var round: WatchRound?

  var timestamp: String { Clock.timestamp(time) }
}
