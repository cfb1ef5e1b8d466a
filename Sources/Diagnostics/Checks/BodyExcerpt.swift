import Base

/// A few words of a body on one line, for a report. Each function gives `nil` if there are none.
enum BodyExcerpt {
  /// How far from the excerpt the name of a secret in it is looked for.
  static let reach = 16 << 10
  private static let length = 200
  private static let lead = 60

  /// The start of a body, and of a page only its text.
  static func of(start: Bytes, contentType: Bytes?) -> String? {
    let charset =
      start.isUTF8 ? nil : BodyText.otherCharsets(of: start, contentType: contentType).first
    guard let text = TextFile.decode(charset.flatMap { start.decoded(from: $0)?.text } ?? start)
    else {
      return nil
    }
    let isPage = contentType?.lowercased.includes("html") == true
    return of(isPage ? withoutMarkup(text) : text, around: 0)
  }

  /// From shortly before that offset. It is masked before it is cut, so that no secret loses its name.
  static func of(_ text: Bytes, around offset: Int) -> String? {
    let nearby = text.array[max(0, offset - reach)...]
    let before = masked(Bytes(nearby.prefix(upTo: offset)))
    let start = max(0, before.count - lead)
    // A continuation byte would be the middle of a character.
    let piece = masked(Bytes(nearby.prefix(2 * reach))).array.dropFirst(start).drop {
      $0 & 0xC0 == 0x80
    }
    guard !piece.isEmpty else { return nil }
    return ((start > 0 ? "..." : "") + Bytes(piece.prefix(4 * length)).string).shortened(to: length)
      .printable
  }

  private static func masked(_ text: Bytes) -> Bytes {
    text.maskingNamedValues.words.joined(by: " ").maskingSecrets
  }

  /// Leaves out the tags, the scripts and the styles.
  private static func withoutMarkup(_ page: Bytes) -> Bytes {
    let parts = page.fields("<")
    var texts = [parts[0]]
    var closingTag: Bytes?
    for part in parts.dropFirst() {
      let tag = part.taking(7).lowercased
      if let awaited = closingTag {
        if tag.hasPrefix(awaited) { closingTag = nil }
      } else {
        closingTag = ["script", "style"].first(where: tag.hasPrefix).map { "/" + $0 }
      }
      if closingTag == nil, let text = part.cut(at: ">")?.after { texts.append(text) }
    }
    return texts.joined(by: " ")
  }
}
