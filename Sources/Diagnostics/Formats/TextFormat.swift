import Base

/// For people, as plain text or as Markdown: a page for each record, or under `--watch` a line for each round.
struct TextFormat: Format {
  private let usesColour: Bool
  private var markdown: MarkdownLayout?
  private var hasWritten = false
  /// That of the last round. The rounds' lines show the time of day only.
  private var date: String?

  init(_ setting: FormatSetting, isMarkdown: Bool = false) {
    usesColour = setting.usesColour
    markdown = isMarkdown ? MarkdownLayout() : nil
  }

  mutating func add(_ record: ReportRecord) -> String {
    let page =
      if let round = record.round { lines(of: round, in: record) } else { Self.page(of: record) }
    if let text = markdown?.text(of: page) { return text }
    let gap = hasWritten && record.round == nil && !page.blocks.isEmpty ? "\n" : ""
    hasWritten = true
    return gap + page.text(inColour: usesColour)
  }

  private static func page(of record: ReportRecord) -> Page {
    switch record.content {
    case .transfer(let transfer): transfer.page(showsFailure: true)
    case .lookups(let results): results.page
    case .probe(let judged): judged.page
    case .comparison(let comparison): comparison.page
    case .summary(let summary): summary.page
    case .study(let study): if case .reports = study.source { study.page } else { study.ending }
    }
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
    case .comparison(let comparison):
      title = comparison.site.title
      line = round.line(for: comparison, at: record.time)
    default: return Page()
    }
    var page = Page()
    let today = Clock.format(Int(record.time), as: "%Y-%m-%d UTC")
    if round.number == 1 {
      page.add(heading: "Watch \(round.position.map { "[\($0)] " } ?? "")\(title), \(today)")
    } else if today != date {
      page.add(heading: today, level: 2)
    }
    date = today
    page.add(line: line)
    return page
  }
}
