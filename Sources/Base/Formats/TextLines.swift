/// The lines of a text that hold more than white space. They are cut out one at a time, so that a
/// file of blank lines costs no memory.
package struct TextLines: Sequence, IteratorProtocol {
  package struct Line {
    /// From 1.
    package let number: Int
    /// Without the line end.
    package let text: Bytes
  }

  private let text: [UInt8]
  private var position = 0
  private var number = 0

  /// Takes text that `TextFile` has decoded.
  package init(_ text: Bytes) { self.text = text.array }

  package mutating func next() -> Line? {
    while position < text.count {
      let start = position
      var isBlank = true
      while position < text.count, text[position] != "\n" {
        isBlank = isBlank && text[position].isSpace
        position += 1
      }
      position += 1
      number += 1
      if !isBlank { return Line(number: number, text: Bytes(text[start..<position - 1])) }
    }
    return nil
  }
}

/// The warnings about the lines of one file that could not be read. They never quote a line,
/// because it may hold a secret.
package struct SkippedLines: Sendable {
  /// Further lines are only counted.
  private static let limit = 10

  private let path: Bytes
  private var named: [String] = []
  private var count = 0

  package init(of path: Bytes) { self.path = path }

  /// `part` is what has been skipped, if that is not the whole line.
  package mutating func add(
    _ line: TextLines.Line, part: String = "the line", because reason: @autoclosure () -> String
  ) {
    add(line, saying: "\(part) is skipped: \(reason())")
  }

  package mutating func add(_ line: TextLines.Line, saying warning: @autoclosure () -> String) {
    count += 1
    if count <= Self.limit { named.append("\(path):\(line.number): \(warning())") }
  }

  package var warnings: [String] {
    named + (count > Self.limit ? ["\(path): \(count - Self.limit) more lines are skipped"] : [])
  }
}

extension Bytes {
  /// The no-break spaces, the wide space and the zero-width space, which come along when text is
  /// copied from a page.
  fileprivate static let otherSpaces: [Bytes] = [
    "\u{A0}", "\u{2007}", "\u{202F}", "\u{3000}", "\u{200B}",
  ]

  /// The text with an ASCII space in place of each of those.
  package var withPlainSpaces: Bytes {
    guard array.contains(where: { $0 >= 0x80 }) else { return self }
    return Self.otherSpaces.reduce(self) { $0.replacing($1, with: " ") }
  }

  /// The text without white space of any of those kinds at its ends.
  package var trimmedOfAnySpaces: Bytes {
    guard array.contains(where: { $0 >= 0x80 }) else { return trimmed }
    var rest = array[...]
    while let length = rest.lengthOfSpace { rest = rest.dropFirst(length) }
    while let length = rest.last?.isSpace == true
      ? 1 : Self.otherSpaces.first(where: { rest.suffix($0.count) == $0.array[...] })?.count
    {
      rest = rest.dropLast(length)
    }
    return Bytes(rest)
  }

  package var wordsBetweenAnySpaces: [Bytes] { withPlainSpaces.words }
}

extension ArraySlice<UInt8> {
  /// The bytes of the white space, of any of those kinds, that it begins with.
  package var lengthOfSpace: Int? {
    guard let first, first >= 0x80 else { return first?.isSpace == true ? 1 : nil }
    return Bytes.otherSpaces.first { starts(with: $0.array) }?.count
  }

  /// Takes the text in double quotes that it begins with, or all the rest if no quote closes it. After a
  /// backslash, each of `escapes` stands for its control character, and any other byte for itself.
  package mutating func takeQuoted(escapes: Bytes) -> (text: Bytes, isClosed: Bool) {
    let controls: [Bytes: Bytes] = ["t": "\t", "n": "\n", "r": "\r", "v": "\u{B}"]
    var text = Bytes()
    removeFirst()
    while let byte = popFirst() {
      guard byte != "\"" else { return (text, true) }
      let next = Bytes([byte == "\\" ? popFirst() ?? byte : byte])
      text += byte == "\\" && escapes.includes(next) ? controls[next] ?? next : next
    }
    return (text, false)
  }
}
