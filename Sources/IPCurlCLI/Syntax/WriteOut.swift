import Base

/// A `-w` template.
struct WriteOut {
  enum Piece: Equatable {
    case text(Bytes)
    case variable(String)
    case header(Bytes)
    /// `%header{NAME:all:SEPARATOR}`.
    case allHeaders(Bytes, separator: Bytes)
    /// `%time{FORMAT}`.
    case time(Bytes)
    /// `%output{FILE}`, or `%output{>>FILE}` to append.
    case output(Bytes)
  }

  private(set) var pieces: [Piece] = []

  init(_ template: Bytes) {
    var text = Bytes()
    var index = 0
    while let byte = template.at(index) {
      if byte == "%", let (piece, end) = Self.reference(in: template, at: index + 1) {
        pieces += [.text(text), piece]
        text = Bytes()
        index = end + 1
        continue
      }
      let pair = template.slice(index..<min(index + 2, template.count))
      switch pair {
      case "%%": text += "%"
      case "\\n": text += "\n"
      case "\\r": text += "\r"
      case "\\t": text += "\t"
      case _ where byte == "%" || byte == "\\": text += pair
      default:
        text.append(byte)
        index -= 1
      }
      index += 2
    }
    pieces.append(.text(text))
  }

  private static func reference(in template: Bytes, at start: Int) -> (Piece, end: Int)? {
    for opening: Bytes in ["{", "header{", "output{", "time{"]
    where template.array.dropFirst(start).starts(with: opening.array) {
      let first = start + opening.count
      // Names are short, and a file's is no longer than a path.
      let close = template.array.indices[first...].prefix(4096).first {
        template[$0] == "}" && (opening != "header{" || template[$0 - 1] != "\\")
      }
      return close.map { (piece(template.slice(first..<$0), after: opening), $0) }
    }
    return nil
  }

  private static func piece(_ text: Bytes, after opening: Bytes) -> Piece {
    switch opening {
    case "{": return .variable(text.lowercased.string)
    case "output{": return .output(text)
    case "time{": return .time(text)
    default:
      guard let (name, separator) = text.cut(at: ":all:") else { return .header(text) }
      let escapes: KeyValuePairs<Bytes, Bytes> = [
        "\\}": "}", "\\n": "\n", "\\r": "\r", "\\t": "\t",
      ]
      return .allHeaders(
        name, separator: escapes.reduce(separator) { $0.replacing($1.key, with: $1.value) })
    }
  }

  /// The names in its `%header{NAME:all:SEPARATOR}`.
  var headersOfEveryHop: [Bytes] {
    pieces.compactMap { if case .allHeaders(let name, _) = $0 { name } else { nil } }
  }

  /// libcurl collects certificates only when asked beforehand.
  var showsCertificates: Bool {
    pieces.contains {
      $0 == .variable("certs") || $0 == .variable("num_certs") || $0 == .variable("json")
    }
  }
}
