import Base

/// A URL with `{a,b}` lists and `[1-9]` ranges. Its matches are worked out one at a time.
struct Glob {
  /// One text, and what each list or range stood for in it.
  struct Match {
    var text = Bytes()
    var captures: [Bytes] = []
    /// The same for the lists and ranges that start with `<NAME>`.
    var named: [(name: Bytes, value: Bytes)] = []

    /// Fills in `#1`, `#2` and so on, and `#<NAME>`.
    func naming(_ template: Bytes) throws(Failure) -> Bytes {
      let pieces = template.fields("#")
      var result = pieces[0]
      for piece in pieces.dropFirst() {
        let digits = Bytes(piece.array.prefix(while: \.isDigit))
        if let number = digits.wholeNumber, number >= 1, number <= captures.count {
          result += captures[number - 1] + piece.dropping(digits.count)
        } else if let name = Glob.name(in: piece, at: 0) {
          guard let value = named.first(where: { $0.name == name })?.value else {
            throw Failure(
              .badArgument, "No list or range is named '\(name)', as '\(template)' asks")
          }
          result += value + piece.dropping(name.count + 2)
        } else {
          result += "#" + piece
        }
      }
      return result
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
  /// For each list and range, in order.
  private var names: [Bytes?] = []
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
      let name = byte == "{" || byte == "[" ? Self.name(in: text, at: index + 1) : nil
      let start = index + 1 + (name.map { $0.count + 2 } ?? 0)
      switch byte {
      case "\\" where text.at(index + 1).map("{}[]".utf8.contains) == true:
        end += 1
        fixed.append(text[end])
      case "{":
        guard let (items, close) = Self.list(in: text, from: start) else {
          throw syntaxError("Unmatched, nested or empty braces")
        }
        part = .list(items)
        end = close
      case "[":
        guard let close = text.offset(of: "]", from: start) else {
          throw syntaxError("Unmatched bracket")
        }
        let inside = text.slice(start..<close)
        end = close
        if name == nil, inside.isEmpty || IPAddress(inside.upTo("%"))?.family == .v6 {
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
        guard name == nil || !names.contains(name) else {
          throw syntaxError("A name is used twice")
        }
        names.append(name)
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
        let digits = String(first + choice * step)
        match.captures.append(Bytes(width > 1 ? digits.padded(left: width, with: "0") : digits))
      }
      match.text += match.captures[match.captures.count - 1]
    }
    match.named = zip(names, match.captures).compactMap { name, value in name.map { ($0, value) } }
    return match
  }

  /// The name in `<NAME>`, if that stands at the position.
  private static func name(in text: Bytes, at start: Int) -> Bytes? {
    let longest = 64
    guard text.has("<", at: start),
      let close = text.array[start...].prefix(longest + 2).firstIndex(where: { $0 == ">" }),
      close > start + 1
    else { return nil }
    return text.slice(start + 1..<close)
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
