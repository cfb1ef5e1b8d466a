import Base

/// A body as characters, for the checks that read them.
struct BodyText {
  /// In UTF-8, with LF line ends. Servers often declare the wrong charset, so there is one for UTF-8 and
  /// for each declared charset in which the body is valid. If there is none, the one reading has U+FFFD for
  /// what is not UTF-8.
  let readings: [Bytes]
  /// Set if the body cannot be read as it is declared, so that text in it may have been missed.
  let problem: String?

  init(_ body: Bytes, contentType: Bytes?) {
    let asSent = TextFile.decode(body).flatMap { $0.isUTF8 ? $0 : nil }
    let charsets = Self.otherCharsets(of: body, contentType: contentType).prefix(3)
    let decoded = charsets.map(body.decoded)
    let asDeclared = decoded.map { $0.flatMap { $0.isWhole ? TextFile.decode($0.text) : nil } }
    if let charset = charsets.first?.excerpt {
      let cause =
        decoded[0] == nil
        ? "in \(charset), for which there is no converter" : "that is not valid \(charset)"
      problem = asDeclared[0] == nil ? "a body \(cause)" : nil
    } else {
      problem = asSent == nil ? "a body that is not UTF-8 text, and declares no other charset" : nil
    }
    let valid = ([asSent] + asDeclared).compactMap { $0 }
    // Without a byte order mark, it is only a guess that NUL bytes mean UTF-16.
    let isDoubtful = valid.isEmpty || (body.array.contains(0) && !body.hasUTF16Mark)
    readings =
      (valid + (isDoubtful ? [Bytes(body.string).replacing("\r\n", with: "\n")] : [])).uniqued
  }

  /// The charsets other than UTF-8 that the header and a page's `<meta>` declare, the one that counts first.
  /// As in a browser, a byte order mark comes before both.
  static func otherCharsets(of body: Bytes, contentType: Bytes?) -> [Bytes] {
    guard !body.hasUTF16Mark, !body.hasPrefix("\u{FEFF}") else { return [] }
    let header = contentType?.lowercased ?? ""
    let tags = header.includes("html") ? body.taking(1024).lowercased.fields("<") : []
    let declarations = [header] + tags.filter { $0.hasPrefix("meta") }.map { $0.upTo(">") }
    let names = declarations.compactMap { $0.cut(at: "charset=")?.after }.map { rest in
      Bytes(rest.array.drop(while: "\"' ".utf8.contains).prefix { !"\"';,/ ".utf8.contains($0) })
    }
    return names.prefix { !["", "utf-8", "utf8"].contains($0) }.flatMap { name -> [Bytes] in
      // Pages that declare these hold characters of a larger set too, and browsers read them.
      switch name {
      case "gb2312", "gbk": ["gb18030"]
      case "iso-8859-1", "latin1": [name, "windows-1252"]
      default: [name]
      }
    }.uniqued
  }
}

extension Bytes {
  fileprivate var hasUTF16Mark: Bool {
    hasPrefix(Bytes([0xFF, 0xFE])) || hasPrefix(Bytes([0xFE, 0xFF]))
  }
}
