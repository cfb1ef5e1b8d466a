import Base

/// Lays out pages, one after another, in GitHub's Markdown.
///
/// What needs its columns is an indented block of code. No text can end that early, and the lines of
/// successive pages join into one block.
struct MarkdownLayout {
  private var isInCode = false

  mutating func text(of page: Page) -> String { page.blocks.map { text(of: $0) }.joined() }

  private mutating func text(of block: Page.Block) -> String {
    switch block {
    case .heading(let text, let level):
      prose(String(repeating: "#", count: level + 1) + " " + text.markdownEscaped)
    case .paragraph(let span, _, let label):
      prose(
        [label.map(Self.text(of:)) ?? "", Self.text(of: span)].filter { !$0.isEmpty }.joined(
          separator: " "))
    case .conclusion(let text): prose("> **Conclusion:** " + text.markdownEscaped)
    case .table(let table): prose(Self.text(of: table))
    case .line, .command, .chart: code(TextLayout([block]).text(inColour: false))
    case .gap: ""
    }
  }

  private mutating func prose(_ text: String) -> String {
    defer { isInCode = false }
    return (isInCode ? "\n" : "") + text + "\n\n"
  }

  private mutating func code(_ text: String) -> String {
    isInCode = isInCode || !text.isEmpty
    return text.split(separator: "\n" as Character).map { "    \($0)\n" }.joined()
  }

  private static func text(of span: Span) -> String {
    let text = Bytes(span.text).trimmed.string.markdownEscaped
    return !text.isEmpty && (span.style == .strong || span.style == .bad) ? "**\(text)**" : text
  }

  private static func text(of table: Table) -> String {
    var rows = table.rows.map { row in
      switch row {
      case .cells(let cells): cells.map(text(of:))
      case .text(let paragraph, let style, _): [text(of: Span(paragraph, style))]
      }
    }
    rows.insert(table.alignments.map { $0 == .left ? "---" : "---:" }, at: 1)
    return rows.map { "| " + $0.joined(separator: " | ") + " |" }.joined(separator: "\n")
  }
}
