import CSystem

extension Bytes {
  /// The bytes from `offset` on; empty past the end.
  package func dropping(_ offset: Int) -> Bytes { Bytes(array.dropFirst(offset)) }
  /// The first `count` bytes, or all if there are fewer.
  package func taking(_ count: Int) -> Bytes { Bytes(array.prefix(count)) }
  package func slice(_ range: Range<Int>) -> Bytes { Bytes(array[range]) }

  package func hasPrefix(_ prefix: Bytes) -> Bool { array.starts(with: prefix.array) }
  package func hasSuffix(_ suffix: Bytes) -> Bool {
    array.suffix(suffix.count).elementsEqual(suffix.array)
  }
  package func removingPrefix(_ prefix: Bytes) -> Bytes? {
    hasPrefix(prefix) ? dropping(prefix.count) : nil
  }
  package func removingSuffix(_ suffix: Bytes) -> Bytes? {
    hasSuffix(suffix) ? taking(count - suffix.count) : nil
  }

  /// The byte at `index`, or `nil` outside the bounds.
  package func at(_ index: Int) -> UInt8? { array.indices.contains(index) ? array[index] : nil }
  package func has(_ scalar: Unicode.Scalar, at index: Int) -> Bool {
    at(index).map { $0 == scalar } ?? false
  }

  package func offset(of needle: Bytes, from start: Int = 0) -> Int? {
    guard start <= count - needle.count else { return nil }
    guard !needle.isEmpty else { return start }
    return array.withUnsafeBytes { buffer in
      guard let base = buffer.baseAddress else { return nil }
      return memmem(base + start, count - start, needle.array, needle.count).map {
        base.distance(to: $0)
      }
    }
  }

  package func includes(_ needle: Bytes) -> Bool { offset(of: needle) != nil }

  /// The bytes before and after the first `separator`.
  package func cut(at separator: Bytes) -> (before: Bytes, after: Bytes)? {
    offset(of: separator).map { (taking($0), dropping($0 + separator.count)) }
  }

  /// The bytes before and after the last `separator`.
  package func cut(atLast separator: Unicode.Scalar) -> (before: Bytes, after: Bytes)? {
    array.lastIndex { $0 == separator }.map { (taking($0), dropping($0 + 1)) }
  }

  /// Everything before the first `separator`, or all if there is none.
  package func upTo(_ separator: Bytes) -> Bytes { cut(at: separator)?.before ?? self }

  /// Splits at each `separator`, keeping empty fields.
  package func fields(_ separator: Unicode.Scalar) -> [Bytes] {
    array.split(omittingEmptySubsequences: false) { $0 == separator }.map(Bytes.init)
  }

  package var words: [Bytes] { array.split(whereSeparator: \.isSpace).map(Bytes.init) }

  package var trimmed: Bytes {
    guard let first = array.firstIndex(where: { !$0.isSpace }),
      let last = array.lastIndex(where: { !$0.isSpace })
    else { return Bytes() }
    return last - first + 1 == count ? self : Bytes(array[first...last])
  }

  /// Lower case for ASCII letters only.
  package var lowercased: Bytes {
    array.contains { $0 != $0.lowercased } ? Bytes(array.map(\.lowercased)) : self
  }

  package func equalsIgnoringCase(_ other: Bytes) -> Bool {
    count == other.count && array.elementsEqual(other.array) { $0.lowercased == $1.lowercased }
  }

  package func replacing(_ old: Bytes, with new: Bytes) -> Bytes {
    guard !old.isEmpty, includes(old) else { return self }
    var result: [UInt8] = []
    result.reserveCapacity(count)
    var start = 0
    while let found = offset(of: old, from: start) {
      result += array[start..<found]
      result += new.array
      start = found + old.count
    }
    result += array[start...]
    return Bytes(result)
  }

  /// `removeAll` swaps bytes, which takes several times as long on a large file.
  package mutating func removeLineEndsAndNULs() {
    let kept = array.withUnsafeMutableBufferPointer { bytes in
      var length = 0
      for byte in bytes {
        bytes[length] = byte
        length += byte == "\r" || byte == "\n" || byte == 0 ? 0 : 1
      }
      return length
    }
    array.removeLast(count - kept)
  }

  /// A decimal number of digits only: no sign, no space, no overflow.
  package var wholeNumber: Int? { array.allSatisfy(\.isDigit) ? Int(string) : nil }

  /// Digits with at most one decimal point: never NaN, infinite, negative or an exponent.
  package var decimalNumber: Double? {
    let parts = fields(".")
    guard parts.count <= 2, count <= 40, array.contains(where: \.isDigit),
      parts.allSatisfy({ $0.allSatisfy(\.isDigit) })
    else { return nil }
    return Double(string)
  }

  /// Such as `300ms`, `2s` or `1.5h`.
  package var timeWithUnit: Seconds? {
    let units: KeyValuePairs<Bytes, Seconds> = [
      "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400,
    ]
    return units.lazy.compactMap { unit, length in
      trimmed.lowercased.removingSuffix(unit)?.trimmed.decimalNumber.map { $0 * length }
    }.first
  }
}

extension [Bytes] {
  package func joined(by separator: Bytes) -> Bytes {
    Bytes([UInt8](map(\.array).joined(separator: separator.array)))
  }
}
