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
  package var percentEncoded: String { percentEncoded(spacesAsPlus: false).string }

  /// The same, or with `+` for a space as in a form. It is one pass, because the bytes may be a large file.
  package func percentEncoded(spacesAsPlus: Bool) -> Bytes {
    let digits = Array("0123456789ABCDEF".utf8)
    let encoded = Bytes(upTo: 3 * count) { output in
      var length = 0
      for byte in array {
        switch byte {
        case _ where byte.isLetter || byte.isDigit, "-", ".", "_", "~": output[length] = byte
        case " " where spacesAsPlus: output[length] = UInt8(ascii: "+")
        default:
          output[length] = UInt8(ascii: "%")
          output[length + 1] = digits[Int(byte >> 4)]
          output[length + 2] = digits[Int(byte & 15)]
          length += 2
        }
        length += 1
      }
      return length
    }
    return encoded ?? Bytes()
  }
}
