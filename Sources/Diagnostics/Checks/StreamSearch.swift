import Base

/// Looks for a text in a stream without holding any of it (Knuth, Morris and Pratt).
struct StreamSearch {
  private let needle: [UInt8]
  /// For each length matched, the length that still matches after a wrong byte.
  private var fallback = [0, 0]
  private var matched = 0

  init(for text: Bytes) {
    needle = text.array
    for byte in needle.dropFirst() {
      fallback.append(advance(fallback[fallback.count - 1], by: byte))
    }
  }

  var isFound: Bool { matched == needle.count }

  mutating func scan(_ buffer: UnsafeRawBufferPointer) {
    var length = matched
    for byte in buffer {
      if length == needle.count { break }
      length = advance(length, by: byte)
    }
    matched = length
  }

  private func advance(_ length: Int, by byte: UInt8) -> Int {
    var length = length
    while length > 0, needle[length] != byte { length = fallback[length] }
    return needle[length] == byte ? length + 1 : 0
  }
}
