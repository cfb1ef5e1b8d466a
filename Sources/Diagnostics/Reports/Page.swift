import Base

/// A piece of a line. Control characters in its text are escaped.
struct Span {
  /// The raw values are SGR parameters.
  enum Style: Int {
    case plain = 0
    case strong = 1
    case faint = 2
    case bad = 31
    case good = 32
    case notable = 33
    case figure = 36
  }

  let text: String
  let style: Style

  init(_ text: String, _ style: Style = .plain) {
    self.text = text.printable
    self.style = style
  }
}

/// A text report as it is laid out: lines of at most `width` columns.
struct Page {
  static let width = 80

  private var lines: [[Span]] = []

  /// Adds a line that the caller has already fitted to the width.
  mutating func add(line: [Span]) { lines.append(line) }

  /// A paragraph, hanging from its label if it has one.
  mutating func add(
    _ text: String, _ style: Span.Style = .plain, indent: Int = 0, label: Span? = nil
  ) {
    let lead = [Span(.spaces(indent))] + (label.map { [$0, Span(" ")] } ?? [])
    let margin = lead.reduce(0) { $0 + $1.text.columns }
    for (index, line) in text.printable.folded(to: Self.width - margin).enumerated() {
      lines.append((index == 0 ? lead : [Span(.spaces(margin))]) + [Span(line, style)])
    }
  }

  mutating func add(notes: [String]) {
    if !notes.isEmpty { skipLine() }
    for note in notes { add(note, label: Span("Note:", .notable)) }
  }

  mutating func skipLine() {
    if lines.last?.isEmpty == false { lines.append([]) }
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
