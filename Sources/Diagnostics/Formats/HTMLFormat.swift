import Base

/// A study as one HTML file, with inline SVG, no script and nothing to fetch.
struct HTMLFormat: Format {
  private var title: String?
  private var body = ""

  mutating func add(_ record: ReportRecord) -> String {
    guard case .study(let study) = record.content else { return "" }
    var isAmongCharts = false
    for block in study.page.blocks {
      if case .gap = block { continue }
      if case .heading(let text, _) = block, title == nil { title = text }
      let isChart = if case .chart = block { true } else { false }
      if isChart != isAmongCharts { body += isChart ? "<div class=\"charts\">\n" : "</div>\n" }
      isAmongCharts = isChart
      body += Self.html(of: block) + "\n"
    }
    if isAmongCharts { body += "</div>\n" }
    return ""
  }

  func finish() -> String {
    guard title != nil || !Signals.wasInterrupted else { return "" }
    return """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <title>\((title ?? "ipcurl").xmlEscaped)</title>
      <style>
      \(Self.styleSheet)
      </style>
      </head>
      <body>
      \(SVGChart.patterns)
      \(title == nil ? "<p>Nothing was measured.</p>\n" : body)</body>
      </html>

      """
  }

  private static func html(of block: Page.Block) -> String {
    switch block {
    case .heading(let text, let level): "<h\(level)>\(text.xmlEscaped)</h\(level)>"
    case .paragraph(let span, _, nil): element("p", span)
    case .paragraph(let span, _, let label?):
      "<p class=\"entry\">\(element("b", label)) \(element("span", span))</p>"
    case .conclusion(let text): "<p class=\"conclusion\">\(text.xmlEscaped)</p>"
    case .line(let spans): "<pre>\(spans.map { element("span", $0) }.joined())</pre>"
    case .command(let words, _): "<pre>\(words.shellCommand.xmlEscaped)</pre>"
    case .table(let table): html(of: table)
    case .chart(let chart): SVGChart.figure(of: chart)
    case .gap: ""
    }
  }

  private static func html(of table: Table) -> String {
    let rows = table.rows.enumerated().map { index, row in
      switch row {
      case .cells(let cells):
        zip(cells, table.alignments).map { cell, alignment in
          element(index == 0 ? "th" : "td", cell, classes: alignment == .right ? ["right"] : [])
        }.joined()
      case .text(let text, let style, _):
        "<td colspan=\"\(table.alignments.count)\">\(element("span", Span(text, style)))</td>"
      }
    }.map { "<tr>\($0)</tr>\n" }
    return
      "<div class=\"table\"><table>\n<thead>\(rows[0])</thead>\n\(rows.dropFirst().joined())</table></div>"
  }

  private static func element(_ name: String, _ span: Span, classes: [String] = []) -> String {
    let style: [String] =
      switch span.style {
      case .plain, .figure: []
      case .strong: ["strong"]
      case .faint: ["faint"]
      case .bad: ["bad"]
      case .good: ["good"]
      case .notable: ["notable"]
      }
    let all = (classes + style).joined(separator: " ")
    return "<\(name)\(all.isEmpty ? "" : " class=\"\(all)\"")>\(span.text.xmlEscaped)</\(name)>"
  }

  private static let styleSheet = """
    :root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #57606a; --rule: #d5dae0;
      --tint: #eef4fb; --main: #1a63b8; --soft: #b7d2f1; --good: #116329; --bad: #b3261e; --notable: #8a5300 }
    @media screen and (prefers-color-scheme: dark) {
      :root { --page: #12161c; --ink: #e4e8ee; --faint: #9ba6b4; --rule: #353d48; --tint: #1a2636;
        --main: #72b1fa; --soft: #2c4a70; --good: #6bd68a; --bad: #ff8a80; --notable: #e9b35c }
    }
    body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 70rem; background: var(--page); color: var(--ink);
      font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
    h1 { margin: 0; font-size: 1.8rem; line-height: 1.25 }
    h2 { margin: 2.5rem 0 0; padding-top: 1rem; border-top: 2px solid var(--rule); font-size: 1.2rem;
      break-after: avoid }
    p { margin: .5rem 0 }
    p.faint, .entry, figcaption { font-size: .85rem }
    .entry { margin: .1rem 0 }
    .conclusion { margin: 1.2rem 0; padding: .9rem 1.1rem; border-left: .3rem solid var(--main);
      background: var(--tint); font-size: 1.1rem }
    .table { margin: 1rem 0 .5rem; overflow-x: auto }
    table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
    th, td { padding: .25rem .5rem; border-bottom: 1px solid var(--rule); text-align: left; overflow-wrap: normal }
    td:first-child { min-width: 7em; overflow-wrap: anywhere }
    tr, figure { break-inside: avoid }
    .right { text-align: right }
    .right + :not(.right) { padding-left: 1.5rem }
    .strong, .good { font-weight: 600 }
    .faint, figcaption { color: var(--faint) }
    .good { color: var(--good) }
    .bad { color: var(--bad) }
    .notable { color: var(--notable) }
    .charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr));
      gap: 1rem 1.5rem; margin: 1rem 0 }
    figure { margin: 0 }
    figcaption { min-height: 3em }
    figure svg { display: block; width: 100%; max-width: 28rem; margin-top: .3rem }
    svg text { font-size: 12px; fill: var(--ink) }
    svg .tick { font-size: 11px; fill: var(--faint) }
    .patterns { position: absolute }
    .grid { stroke: var(--rule) }
    .ink { stroke: var(--ink) }
    .main { fill: var(--main) }
    .soft { fill: var(--soft) }
    .blank { fill: var(--page) }
    .stroke { fill: none; stroke: var(--main); stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round }
    .failed { stroke: var(--bad); stroke-width: 2.5 }
    @media screen and (max-width: 36rem) {
      h1 { font-size: 1.5rem }
      .conclusion { font-size: 1rem }
      tr { display: flex; flex-wrap: wrap; padding: .2rem 0; border-bottom: 1px solid var(--rule) }
      th, td, .right + :not(.right) { flex: 1 1 0; min-width: 1px; padding: 0; border: 0; font-size: .72rem;
        font-weight: 400; text-align: right; overflow-wrap: anywhere }
      th.right { font-size: .62rem; overflow-wrap: normal }
      tr > :first-child { flex-basis: 100%; font-size: .85rem; text-align: left }
    }
    @media print { body { padding: 0; font-size: 10pt } .table { overflow: visible }
      .charts { grid-template-columns: repeat(3, 1fr) } }
    """
}
