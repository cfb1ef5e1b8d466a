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
