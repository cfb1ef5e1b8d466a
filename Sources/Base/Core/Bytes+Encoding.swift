extension Bytes {
  /// Lower-case hexadecimal digits.
  package var hex: String {
    let digits = Array("0123456789abcdef".utf8)
    var text: [UInt8] = []
    text.reserveCapacity(2 * count)
    for byte in array {
      text.append(digits[Int(byte >> 4)])
      text.append(digits[Int(byte & 15)])
    }
    return String(decoding: text, as: UTF8.self)
  }

  package init?(hex: Bytes) {
    guard hex.count.isMultiple(of: 2) else { return nil }
    self.init()
    for index in stride(from: 0, to: hex.count, by: 2) {
      let pair = hex.slice(index..<index + 2)
      guard pair[0].isDigit || pair[0].isLetter, let byte = UInt8(pair.string, radix: 16) else {
        return nil
      }
      append(byte)
    }
  }

  /// Numbers of two bytes each, the higher first, as DNS has them.
  package init(words: Int...) {
    self.init(words.flatMap { [UInt8($0 >> 8 & 0xFF), UInt8($0 & 0xFF)] })
  }

  package func word(at offset: Int) -> Int { Int(self[offset]) << 8 | Int(self[offset + 1]) }

  /// Everything but RFC 3986's unreserved characters as `%XX`.
  package var percentEncoded: String {
    var text: [UInt8] = []
    for byte in array {
      if byte.isLetter || byte.isDigit || "-._~".utf8.contains(byte) {
        text.append(byte)
      } else {
        text += ("%" + Bytes([byte]).hex.uppercased()).utf8
      }
    }
    return String(decoding: text, as: UTF8.self)
  }
}
