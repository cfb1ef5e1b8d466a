import Base

/// A piece of the manual, before it is set as plain text or as a man page.
enum Block {
  case section(String, [Block])
  case subsection(String, [Block])
  case paragraph(String)
  /// Lines that are shown as they are.
  case example([String])
  /// A flag, a variable or the like, and what it means.
  case term(String, [Block])

  static func term(_ name: String, _ meaning: String) -> Block { .term(name, prose(meaning)) }

  static func terms(_ meanings: KeyValuePairs<String, String>) -> [Block] {
    meanings.map { .term($0.key, $0.value) }
  }

  /// Blank lines separate paragraphs, and an indented one is an example.
  static func prose(_ text: String) -> [Block] {
    Bytes(text).fields("\n").split(separator: "").map { lines in
      lines.allSatisfy { $0.hasPrefix("  ") }
        ? .example(lines.map { $0.dropping(2).string })
        : .paragraph(lines.map(\.string).joined(separator: " "))
    }
  }
}
