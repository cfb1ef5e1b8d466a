extension Unicode.Scalar {
  /// Control characters, line separators and the marks that reorder text.
  var isTerminalControl: Bool {
    value < 0x20 || (0x7F...0x9F).contains(value) || (0x2028...0x202E).contains(value)
      || (0x2066...0x2069).contains(value)
  }
}

extension String {
  /// The text on one line, with control characters written as escapes.
  package var printable: String {
    guard unicodeScalars.contains(where: \.isTerminalControl) else { return self }
    var result = ""
    for scalar in unicodeScalars {
      if scalar.isTerminalControl {
        let digits = String(scalar.value, radix: 16)
        result += scalar.value < 0x100 ? "\\x" + digits.padded(left: 2, with: "0") : "\\u" + digits
      } else {
        result.unicodeScalars.append(scalar)
      }
    }
    return result
  }

  package func padded(left width: Int, with filler: Character = " ") -> String {
    String(repeating: filler, count: Swift.max(0, width - count)) + self
  }

  package func padded(right width: Int) -> String {
    self + String(repeating: " ", count: Swift.max(0, width - count))
  }

  /// Breaks at spaces into lines of at most `width`; a longer word gets a line to itself.
  package func wrapped(to width: Int) -> [String] {
    var lines: [String] = []
    for word in split(separator: " " as Character) {
      if let last = lines.last, last.count + 1 + word.count <= width {
        lines[lines.count - 1] += " " + word
      } else {
        lines.append(String(word))
      }
    }
    return lines
  }
}

extension Double {
  /// The number with exactly `places` decimals, whatever the locale.
  package func fixed(_ places: Int) -> String {
    let scale = (0..<places).reduce(1.0) { scale, _ in scale * 10 }
    guard let scaled = Int(exactly: (magnitude * scale).rounded()) else { return description }
    let digits = String(scaled).padded(left: places + 1, with: "0")
    let sign = self < 0 && scaled != 0 ? "-" : ""
    return sign + digits.dropLast(places) + (places > 0 ? "." : "") + digits.suffix(places)
  }

  /// A count of bytes in the first of the units, each 1024 times the one before, in which it is below `limit`.
  package func scaled(to units: [String], below limit: Double) -> (value: Double, unit: String) {
    guard self >= limit, units.count > 1 else { return (self, units[0]) }
    return (self / 1024).scaled(to: Array(units.dropFirst()), below: limit)
  }
}

extension String {
  /// The text as one word of a shell command.
  package var shellQuoted: String {
    let isPlain =
      !isEmpty && utf8.allSatisfy { $0.isLetter || $0.isDigit || "-_./:=@%+,".utf8.contains($0) }
    return isPlain ? self : "'\(Bytes(self).replacing("'", with: "'\\''"))'"
  }
}

extension [String] {
  package var shellCommand: String { map(\.shellQuoted).joined(separator: " ") }
}
