import Base

@testable import Diagnostics

extension FuzzTarget {
  private static let route: Bytes =
    #"{"addresses":["192.0.2.1"],"failures":1,"samples":[{"dns":1.5,"total":9,"time":"2026-01-01T00:00:09.000Z"}]}"#
  private static let records: [Bytes] = [
    #"{"version":1,"url":"a","time":"2026-01-01T00:00:00.000Z","routes":{"direct":\#(route),"httpdns":\#(route)}}"#,
    #"{"version":1,"url":"a","exit_code":0,"phases":{"total":2},"hops":[{"address":"192.0.2.1"}]}"#,
    #"{"version":1,"url":"a","verdict":"ok","addresses":[{"address":"192.0.2.1","phases":{"total":2}}]}"#,
  ]

  /// The records that `--summarize` reads, and the page that it makes of them.
  static let reports = FuzzTarget(
    "reports", [(seeds: records, read: { @Sendable in try summarize($0) })])

  private static func summarize(_ text: Bytes) throws {
    var pool = SitePool()
    for line in TextLines(text) { pool.add(try Site(line: line.text, label: nil)) }
    let record = ReportRecord(content: .study(Study(pool.sites, from: .reports)), time: 0)
    for kind in [ReportFormat.text, .json, .markdown, .html] {
      var format = kind.make(FormatSetting())
      let report = Bytes(format.add(record) + format.finish())
      require(kind != .html || !report.includes("<script"), "text stays text")
    }
  }
}
