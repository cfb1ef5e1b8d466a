import Base

extension String {
  /// For XML, HTML and SVG. XML 1.0 has no way to write control characters, U+FFFE or U+FFFF.
  var xmlEscaped: String {
    printable.unicodeScalars.map { scalar in
      switch scalar {
      case "&": "&amp;"
      case "<": "&lt;"
      case ">": "&gt;"
      case "\"": "&quot;"
      case "\u{FFFE}", "\u{FFFF}": "\u{FFFD}"
      default: String(scalar)
      }
    }.joined()
  }

  /// For GitHub's Markdown, in a paragraph, a heading or a table's cell.
  var markdownEscaped: String {
    let plain = xmlEscaped
    var text = plain.unicodeScalars.map {
      "\\`*_[]|~#$@".unicodeScalars.contains($0) ? "\\\($0)" : String($0)
    }.joined()
    // In a URL that becomes a link, the escapes would be shown.
    if text != printable {
      text = Bytes(text).replacing("://", with: "\\://").replacing("www.", with: "www\\.").string
    }
    // At the start of a paragraph these would begin a list.
    let number = text.utf8.prefix(while: \.isDigit).count
    let rest = Bytes(text).dropping(number)
    let markers: [Bytes] = number == 0 ? ["- ", "+ "] : [". ", ") "]
    return markers.contains(where: rest.hasPrefix) ? "\(Bytes(text).taking(number))\\\(rest)" : text
  }
}
