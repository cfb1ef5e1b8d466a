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

  /// A shell command, broken with backslashes so that it can be pasted whole.
  mutating func add(command words: [String], indent: Int) {
    let room = Self.width - indent - 4
    var rows = [String.spaces(indent)]
    for (index, word) in words.enumerated() {
      let pieces = word.printable.quotedPieces(ofWidth: room)
      let fits = rows[rows.count - 1].columns + 1 + pieces[0].columns <= Self.width - 2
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

  mutating func add(notes: [String]) {
    if !notes.isEmpty { skipLine() }
    for note in notes { add(note: note) }
  }

  mutating func add(note: String) { add(note, label: Span("Note:", .notable)) }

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
