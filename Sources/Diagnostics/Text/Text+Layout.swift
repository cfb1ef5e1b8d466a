import Base

extension String {
  static func spaces(_ count: Int) -> String { String(repeating: " ", count: Swift.max(0, count)) }

  var columns: Int { reduce(0) { $0 + $1.columns } }

  /// Breaks at spaces, and inside a word that is longer than a line.
  func folded(to width: Int) -> [String] {
    var lines = [""]
    var used = 0
    for word in split(separator: " " as Character).map(String.init) {
      let startsLine = used + 1 + (word.columns > width ? 1 : word.columns) > width
      if used > 0, startsLine { used = width }
      for character in used == 0 || startsLine ? word : " " + word {
        if used + character.columns > width {
          lines.append("")
          used = 0
        }
        lines[lines.count - 1].append(character)
        used += character.columns
      }
    }
    return lines
  }

  /// Shell words of at most that width, which are this text when they are written together.
  func quotedPieces(ofWidth width: Int) -> [String] {
    var pieces = [""]
    for character in self {
      if (pieces[pieces.count - 1] + String(character)).shellQuoted.columns > width {
        pieces.append("")
      }
      pieces[pieces.count - 1].append(character)
    }
    return pieces.map(\.shellQuoted)
  }

  /// Safe to print, and shortened to at most that many columns.
  func fitted(to width: Int) -> String {
    var text = printable.shortened(to: width)
    while text.columns > width { text = text.shortened(to: text.count - 1) }
    return text
  }

  /// At most `limit` characters, with dots where some were cut.
  func shortened(to limit: Int) -> String { count > limit ? prefix(limit - 3) + "..." : self }
}

extension Character {
  /// East Asian scripts and emoji take two columns. To count a few others as two does no harm.
  fileprivate var columns: Int { unicodeScalars.contains { $0.value >= 0x1100 } ? 2 : 1 }
}

extension Bytes {
  /// Enough of a value to recognise it, safe to print.
  var excerpt: String { maskingSecrets.taking(1024).string.shortened(to: 120).printable }
}

extension Int {
  /// `1 run`, `2 runs`.
  func counting(_ noun: String) -> String {
    "\(self) \(noun)\(self == 1 ? "" : noun.hasSuffix("s") ? "es" : "s")"
  }
}

extension Double {
  /// For a share from 0 to 1. One that is not zero never reads as zero.
  var percentage: String { self > 0 && self < 0.0005 ? "<0.1%" : (self * 100).fixed(1) + "%" }
}

extension Seconds? {
  /// Milliseconds for a table's cell, without decimals once there are four digits.
  var cell: String { map { ($0 * 1000).fixed($0 < 0.99995 ? 1 : 0) } ?? "-" }
}
