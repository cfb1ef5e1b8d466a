import Base

/// A `Page` as text: lines of at most `Page.width` columns.
struct TextLayout {
  private var lines: [[Span]] = []

  init(_ blocks: [Page.Block]) {
    for block in blocks {
      switch block {
      case .heading(let text, _): add(text, .strong)
      case .paragraph(let span, let indent, let label):
        add(span.text, span.style, indent: indent, label: label)
      case .conclusion(let text): add(text, label: Span("Conclusion:", .strong))
      case .line(let spans): add(line: spans)
      case .command(let words, let indent): add(command: words, indent: indent)
      case .table(let table): table.write(to: &self)
      case .chart(let chart): lines += chart.lines
      case .gap: if lines.last?.isEmpty == false { lines.append([]) }
      }
    }
  }

  /// Adds a line that the caller has already fitted to the width.
  mutating func add(line: [Span]) { lines.append(line) }

  /// A paragraph, hanging from its label if it has one.
  mutating func add(
    _ text: String, _ style: Span.Style = .plain, indent: Int = 0, label: Span? = nil
  ) {
    let lead = [Span(.spaces(indent))] + (label.map { [$0, Span(" ")] } ?? [])
    let margin = lead.reduce(0) { $0 + $1.text.columns }
    for (index, line) in text.printable.folded(to: Page.width - margin).enumerated() {
      lines.append((index == 0 ? lead : [Span(.spaces(margin))]) + [Span(line, style)])
    }
  }

  /// A shell command, broken with backslashes so that it can be pasted whole.
  private mutating func add(command words: [String], indent: Int) {
    let room = Page.width - indent - 4
    var rows = [String.spaces(indent)]
    for (index, word) in words.enumerated() {
      let pieces = word.printable.quotedPieces(ofWidth: room)
      let fits = rows[rows.count - 1].columns + 1 + pieces[0].columns <= Page.width - 2
      if index > 0 { rows[rows.count - 1] += " " }
      if index > 0, !fits { rows.append(.spaces(indent + 2)) }
      rows[rows.count - 1] += pieces[0]
      // An indent would split the word.
      rows += pieces.dropFirst()
    }
    for (index, row) in rows.enumerated() {
      lines.append([Span(row + (index < rows.count - 1 ? "\\" : ""), .strong)])
    }
  }

  func text(inColour: Bool) -> String {
    lines.map { line in
      var text = line.map { span in
        inColour && span.style != .plain && !span.text.isEmpty
          ? "\u{1B}[\(span.style.rawValue)m\(span.text)\u{1B}[0m" : span.text
      }.joined()
      while text.last == " " { text.removeLast() }
      return text + "\n"
    }.joined()
  }
}
