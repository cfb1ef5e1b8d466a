import Foundation

extension Data {
  package init(_ text: String) { self.init(text.utf8) }

  package init?(hex: String) {
    let digits = Array(hex.utf8)
    guard digits.count.isMultiple(of: 2) else { return nil }
    self.init()
    for start in stride(from: 0, to: digits.count, by: 2) {
      let pair = String(decoding: digits[start..<start + 2], as: UTF8.self)
      guard let byte = UInt8(pair, radix: 16) else { return nil }
      append(byte)
    }
  }

  /// A fixed pattern with every byte value, whose period is no multiple of a buffer size.
  package static func binary(count: Int) -> Data {
    let period = Data(0...255) + Data("\r\n\r\n\0")
    var data = Data(capacity: count + period.count)
    while data.count < count { data.append(period) }
    return data.prefix(count)
  }

  package var text: String { String(decoding: self, as: UTF8.self) }

  package var hex: String { map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined() }

  /// The bytes as one big-endian number.
  var number: Int { reduce(0) { $0 << 8 | Int($1) } }

  init(number: Int, width: Int) {
    self.init((0..<width).reversed().map { UInt8(truncatingIfNeeded: number >> (8 * $0)) })
  }
}
