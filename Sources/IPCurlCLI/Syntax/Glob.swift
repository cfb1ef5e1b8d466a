import Base

/// A URL with `{a,b}` lists and `[1-9]` ranges. Its matches are worked out one at a time.
struct Glob {
  /// One text, and what each list or range stood for in it.
  struct Match {
    var text = Bytes()
    var captures: [Bytes] = []

    /// Fills in `#1`, `#2` and so on.
    func naming(_ template: Bytes) -> Bytes {
      guard !captures.isEmpty else { return template }
      let pieces = template.fields("#")
      return pieces.dropFirst().reduce(pieces[0]) { name, piece in
        let digits = Bytes(piece.array.prefix(while: \.isDigit))
        guard let number = digits.wholeNumber, (1...captures.count).contains(number) else {
          return name + "#" + piece
        }
        return name + captures[number - 1] + piece.dropping(digits.count)
      }
    }
  }

  private enum Part {
    case fixed(Bytes)
    case list([Bytes])
    case numbers(first: Int, step: Int, count: Int, width: Int)

    var count: Int {
      switch self {
      case .fixed: 1
      case .list(let items): items.count
      case .numbers(_, _, let count, _): count
      }
    }
  }

  private var parts: [Part] = []
  private(set) var count = 1

  init(literal text: Bytes) { parts = [.fixed(text)] }

  init(_ text: Bytes) throws(Failure) {
    var fixed = Bytes()
    var index = 0
    func syntaxError(_ cause: String) -> Failure {
      Failure(.malformedURL, "\(cause) in URL position \(index + 1); -g turns globbing off")
    }
    while let byte = text.at(index) {
      var part: Part?
      var end = index
      switch byte {
      case "\\" where text.at(index + 1).map("{}[]".utf8.contains) == true:
        end += 1
        fixed.append(text[end])
      case "{":
        guard let (items, close) = Self.list(in: text, from: index + 1) else {
          throw syntaxError("Unmatched, nested or empty braces")
        }
        part = .list(items)
        end = close
      case "[":
        guard let close = text.offset(of: "]", from: index) else {
          throw syntaxError("Unmatched bracket")
        }
        let inside = text.slice(index + 1..<close)
        end = close
        if inside.isEmpty || IPAddress(inside.upTo("%"))?.family == .v6 {
          fixed += text.slice(index..<close + 1)
        } else {
          part = Self.range(inside)
          guard part != nil else { throw syntaxError("Bad range") }
        }
      case "}", "]": throw syntaxError("Unmatched closing brace or bracket")
      default: fixed.append(byte)
      }
      if let part {
        let (product, overflows) = count.multipliedReportingOverflow(by: part.count)
        guard !overflows else { throw syntaxError("Range overflow") }
        parts += [.fixed(fixed), part]
        fixed = Bytes()
        count = product
      }
      index = end + 1
    }
    parts.append(.fixed(fixed))
  }

  /// The rightmost list or range changes fastest.
  subscript(position: Int) -> Match {
    var match = Match()
    var span = count
    for part in parts {
      span /= part.count
      let choice = position / span % part.count
      switch part {
      case .fixed(let text):
        match.text += text
        continue
      case .list(let items): match.captures.append(items[choice])
      case .numbers(let first, let step, _, let width):
        match.captures.append(Bytes(String(first + choice * step).padded(left: width, with: "0")))
      }
      match.text += match.captures[match.captures.count - 1]
    }
    return match
  }

  private static func list(in text: Bytes, from start: Int) -> (items: [Bytes], close: Int)? {
    var items = [Bytes()]
    var index = start
    while let byte = text.at(index) {
      switch byte {
      case "}": return index == start ? nil : (items, index)
      case "{", "[", "]": return nil
      case ",": items.append(Bytes())
      case "\\" where index + 1 < text.count:
        index += 1
        fallthrough
      default: items[items.count - 1].append(text[index])
      }
      index += 1
    }
    return nil
  }

  /// `1-100`, `001-100:5` or `a-z:2`.
  private static func range(_ text: Bytes) -> Part? {
    guard let (low, high) = text.upTo(":").cut(at: "-"),
      let step = text.cut(at: ":").map({ $0.after.wholeNumber }) ?? 1, step > 0
    else { return nil }
    let areLetters = low.count == 1 && high.count == 1 && low[0].isLetter && high[0].isLetter
    guard let first = areLetters ? Int(low[0]) : low.wholeNumber,
      let last = areLetters ? Int(high[0]) : high.trimmed.wholeNumber,
      first <= last, last - first < Int.max, step <= max(1, last - first),
      !areLetters || last - first < 26
    else { return nil }
    if areLetters {
      return .list(stride(from: first, through: last, by: step).map { Bytes([UInt8($0)]) })
    }
    return .numbers(
      first: first, step: step, count: (last - first) / step + 1,
      width: low.hasPrefix("0") ? low.count : 0)
  }
}
