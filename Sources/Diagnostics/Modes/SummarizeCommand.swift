import Base

/// Runs `--summarize`: it pools the records of JSON reports, and sends nothing.
package enum SummarizeCommand {
  /// Of URLs and labels together.
  private static let siteLimit = 10_000

  package static func run(_ context: DiagnosticContext, on paths: [Bytes]) throws(Failure) {
    var pool = SitePool()
    var seen: Set<Int> = []
    for path in paths {
      var skipped = SkippedLines(of: path)
      defer { skipped.warnings.forEach(context.log.warn) }
      var hasRecord = false
      var hasLine = false
      try TextFile.readLines(path, purpose: "report") { line throws(Failure) in
        hasLine = true
        do throws(Site.Unreadable) {
          let site = try Site(line: line.text, label: context.reporter.label)
          hasRecord = true
          if seen.insert(site.fingerprint).inserted { pool.add(site) }
        } catch {
          skipped.add(line, because: error.rawValue)
        }
        guard pool.sites.count <= siteLimit else {
          throw Failure(.readError, "there are more than 10,000 pairs of URL and label")
        }
      }
      try context.conclude(nil)
      if !hasLine { context.log.warn("'\(path)' is empty") }
      guard hasRecord || !hasLine else {
        throw Failure(.readError, "'\(path)' has no JSON record of --compare or --watch")
      }
    }
    guard !pool.sites.isEmpty else { throw Failure(.readError, "There is no record to summarize") }
    context.reporter.report(
      ReportRecord(content: .study(Study(pool.sites, from: .reports)), time: Clock.wall))
  }
}
