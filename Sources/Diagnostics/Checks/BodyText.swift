import Base

/// A body as characters, for the checks that read them.
struct BodyText {
  /// In UTF-8, with LF line ends. There are two if the body is valid UTF-8 and is declared to be something
  /// else, because servers often declare the wrong charset. If it is neither, the one reading has U+FFFD
  /// for what is not UTF-8.
  let readings: [Bytes]
  /// Set if the body cannot be read as it is declared, so that text in it may have been missed.
  let problem: String?

  init(_ body: Bytes, contentType: Bytes?) {
    let asSent = TextFile.decode(body).flatMap { $0.isUTF8 ? $0 : nil }
    var asDeclared = asSent
    var cause = "a body that is not UTF-8 text, and declares no other charset"
    if let charset = Self.otherCharset(of: body, contentType: contentType) {
      let decoded = body.decoded(from: charset)
      asDeclared = decoded.flatMap { $0.isWhole ? TextFile.decode($0.text) : nil }
      cause =
        decoded == nil
        ? "a body in \(charset.excerpt), for which there is no converter"
        : "a body that is not valid \(charset.excerpt)"
    }
    problem = asDeclared == nil ? cause : nil
    // Without a byte order mark, it is only a guess that NUL bytes mean UTF-16.
    let isDoubtful =
      (asSent == nil && asDeclared == nil) || (body.array.contains(0) && !body.hasUTF16Mark)
    let asBytes = isDoubtful ? Bytes(body.string).replacing("\r\n", with: "\n") : nil
    readings = [asSent, asDeclared, asBytes].compactMap { $0 }.uniqued
  }

  /// The start of a body, for a report. `nil` if it is empty or is not text.
  static func excerpt(ofStart start: Bytes, contentType: Bytes?) -> String? {
    let charset = start.isUTF8 ? nil : otherCharset(of: start, contentType: contentType)
    let text = charset.flatMap { start.decoded(from: $0)?.text } ?? start
    return TextFile.decode(text).flatMap { excerpt(of: $0, around: 0) }
  }

  /// A few words on one line, from shortly before that offset.
  static func excerpt(of text: Bytes, around offset: Int) -> String? {
    let start = max(0, offset - 60)
    // A continuation byte would be the middle of a character.
    let piece = Bytes(text.array[start...].prefix(1024).drop { $0 & 0xC0 == 0x80 })
    let words = piece.maskingNamedValues.words.joined(by: " ").maskingSecrets
    guard !words.isEmpty else { return nil }
    return ((start > 0 ? "..." : "") + words.string).shortened(to: 200).printable
  }

  /// What the header, or else a page's `<meta>`, declares, unless that is UTF-8. As in a browser, a byte
  /// order mark comes before both.
  private static func otherCharset(of body: Bytes, contentType: Bytes?) -> Bytes? {
    guard !body.hasUTF16Mark, !body.hasPrefix("\u{FEFF}") else { return nil }
    let header = contentType?.lowercased ?? ""
    let tags = header.includes("html") ? body.taking(1024).lowercased.fields("<") : []
    let declarations = [header] + tags.filter { $0.hasPrefix("meta") }.map { $0.upTo(">") }
    guard let rest = declarations.lazy.compactMap({ $0.cut(at: "charset=")?.after }).first else {
      return nil
    }
    let ends = "\"';,/ ".utf8
    let name = Bytes(rest.array.drop(while: "\"' ".utf8.contains).prefix { !ends.contains($0) })
    guard !["", "utf-8", "utf8"].contains(name) else { return nil }
    // Pages that declare these hold characters of the larger set too, and browsers read them.
    return name == "gb2312" || name == "gbk" ? "gb18030" : name
  }
}

extension Bytes {
  fileprivate var hasUTF16Mark: Bool {
    hasPrefix(Bytes([0xFF, 0xFE])) || hasPrefix(Bytes([0xFE, 0xFF]))
  }
}
