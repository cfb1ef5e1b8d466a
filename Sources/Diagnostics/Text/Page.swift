import Base

/// What a report for people says, as headings, paragraphs, tables and charts. Text, Markdown and HTML
/// each lay it out.
struct Page {
  enum Block {
    case heading(String, level: Int)
    /// In text it hangs from its label.
    case paragraph(Span, indent: Int, label: Span?)
    case conclusion(String)
    /// Its columns matter, and it has been fitted to the width.
    case line([Span])
    /// A shell command.
    case command([String], indent: Int)
    case table(Table)
    case chart(Chart)
    /// An empty line in text.
    case gap
  }

  /// Of text.
  static let width = 80

  private(set) var blocks: [Block] = []

  mutating func add(heading: String, level: Int = 1) {
    blocks.append(.heading(heading, level: level))
  }

  mutating func add(
    _ text: String, _ style: Span.Style = .plain, indent: Int = 0, label: Span? = nil
  ) {
    blocks.append(.paragraph(Span(text, style), indent: indent, label: label))
  }

  mutating func add(conclusion: String) { blocks += [.gap, .conclusion(conclusion)] }

  mutating func add(line: [Span]) { blocks.append(.line(line)) }

  mutating func add(command words: [String], indent: Int) {
    blocks.append(.command(words, indent: indent))
  }

  mutating func add(_ table: Table) { blocks.append(.table(table)) }

  mutating func add(_ chart: Chart) { blocks.append(.chart(chart)) }

  mutating func add(notes: [String]) {
    if !notes.isEmpty { skipLine() }
    for note in notes { add(note: note) }
  }

  mutating func add(note: String) { add(note, label: Span("Note:", .notable)) }

  mutating func skipLine() { blocks.append(.gap) }

  func text(inColour: Bool) -> String { TextLayout(blocks).text(inColour: inColour) }
}
