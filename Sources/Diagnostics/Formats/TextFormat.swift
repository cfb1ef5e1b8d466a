import Base

/// For people: a page for each record, or under `--watch` a line for each round.
struct TextFormat: Format {
  private let usesColour: Bool
  private var hasWritten = false
  /// That of the last round. The rounds' lines show the time of day only.
  private var date: String?

  init(_ setting: FormatSetting) { usesColour = setting.usesColour }

  mutating func add(_ record: ReportRecord) -> String {
    defer { hasWritten = true }
    if let round = record.round { return lines(of: round, in: record).text(inColour: usesColour) }
    let page =
      switch record.content {
      case .transfer(let transfer): transfer.page(showsFailure: true)
      case .lookups(let results): results.page
      case .probe(let judged): judged.page
      case .comparison(let comparison): comparison.page
      case .summary(let summary): summary.page
      }
    return (hasWritten ? "\n" : "") + page.text(inColour: usesColour)
  }

  private mutating func lines(of round: WatchRound, in record: ReportRecord) -> Page {
    let title: String
    let line: [Span]
    switch record.content {
    case .transfer(let transfer):
      title = transfer.record.title
      line = round.line(for: transfer, at: record.time)
    case .probe(let judged):
      title = judged.probe.url.description
      line = round.line(for: judged, at: record.time)
    default: return Page()
    }
    var page = Page()
    let today = Clock.format(Int(record.time), as: "%Y-%m-%d UTC")
    if round.number == 1 {
      page.add("Watch \(round.position.map { "[\($0)] " } ?? "")\(title), \(today)", .strong)
    } else if today != date {
      page.add(today, .strong)
    }
    date = today
    page.add(line: line)
    return page
  }
}
