import Base

/// Runs `--compare` on one URL after another, and then reports what they come to together.
package final class CompareSeries {
  private let context: DiagnosticContext
  private let urlCount: Int
  private var pool = SitePool()

  package init(_ context: DiagnosticContext, urlCount: Int) {
    self.context = context
    self.urlCount = urlCount
  }

  /// Throws if a route never worked, or a check failed.
  package func run(on subject: Subject) throws(Failure) {
    var latest: Site?
    defer { if let latest { pool.add(latest) } }
    try context.runWithRetries { status throws(Failure) in
      let comparison = try CompareCommand(context, on: subject, siteCount: urlCount)
        .compare(runs: context.options.runs ?? DiagnosticOptions.defaultRuns, status: status)
      latest = comparison.site
      return DiagnosticContext.Try(
        content: .comparison(comparison), failure: comparison.failure,
        failedRecord: comparison.failedRecord
          ?? comparison.series.flatMap(\.samples).map(\.record).askingForLongestWait)
    }
  }

  package func finish() {
    guard !pool.sites.isEmpty else { return }
    let study = Study(pool.sites, from: .run(isWatching: false), plannedCount: urlCount)
    context.reporter.report(ReportRecord(content: .study(study), time: Clock.wall))
  }
}
