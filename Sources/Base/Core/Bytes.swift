import Glibc

/// A byte string, for arguments, paths, headers and bodies. Their encoding is unknown, so they
/// become a `String` only to be shown.
package struct Bytes: Hashable, Sendable {
  package var array: [UInt8]

  package init() { array = [] }
  package init(_ array: [UInt8]) { self.array = array }
  package init(_ text: String) { array = Array(text.utf8) }
  package init(_ buffer: UnsafeRawBufferPointer) { array = Array(buffer) }
  package init(_ slice: ArraySlice<UInt8>) { array = Array(slice) }

  package init(cString: UnsafePointer<CChar>) {
    self.init(UnsafeRawBufferPointer(start: cString, count: strlen(cString)))
  }

  /// `fill` returns how many bytes it has written, or `nil` for no result.
  package init?<Thrown: Error>(
    upTo limit: Int, filledBy fill: (UnsafeMutableRawBufferPointer) throws(Thrown) -> Int?
  ) throws(Thrown) {
    let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: limit, alignment: 1)
    defer { buffer.deallocate() }
    guard let count = try fill(buffer) else { return nil }
    self.init(UnsafeRawBufferPointer(rebasing: buffer[..<count]))
  }

  /// The bytes as UTF-8, with U+FFFD for whatever is not.
  package var string: String { String(decoding: array, as: UTF8.self) }

  /// Calls `body` with a NUL-terminated copy.
  package func withCString<Result>(_ body: (UnsafePointer<CChar>) -> Result) -> Result {
    let copy = UnsafeMutableBufferPointer<CChar>.allocate(capacity: array.count + 1)
    defer { copy.deallocate() }
    array.withUnsafeBytes(UnsafeMutableRawBufferPointer(copy).copyMemory(from:))
    copy[array.count] = 0
    return body(copy.baseAddress.unsafelyUnwrapped)
  }

  package static func + (left: Bytes, right: Bytes) -> Bytes { Bytes(left.array + right.array) }
  package static func += (left: inout Bytes, right: Bytes) { left.array += right.array }
  package mutating func append(_ byte: UInt8) { array.append(byte) }
}

extension Bytes: RandomAccessCollection {
  package var startIndex: Int { 0 }
  package var endIndex: Int { array.count }
  package var count: Int { array.count }
  package var isEmpty: Bool { array.isEmpty }
  package subscript(index: Int) -> UInt8 { array[index] }
}

extension Bytes: CustomStringConvertible {
  package var description: String { string }
}

extension Bytes: ExpressibleByStringInterpolation {
  /// Keeps interpolated bytes as they are. `String` would replace invalid UTF-8.
  package struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var array: [UInt8] = []

    package init(literalCapacity: Int, interpolationCount: Int) {
      array.reserveCapacity(literalCapacity + 16 * interpolationCount)
    }
    package mutating func appendLiteral(_ literal: String) { array += literal.utf8 }
    package mutating func appendInterpolation(_ bytes: Bytes) { array += bytes.array }
    package mutating func appendInterpolation(_ text: String) { array += text.utf8 }
    package mutating func appendInterpolation(_ number: Int) { array += String(number).utf8 }
    package mutating func appendInterpolation(_ value: some CustomStringConvertible) {
      array += value.description.utf8
    }
  }

  package init(stringLiteral text: String) { self.init(text) }
  package init(stringInterpolation: StringInterpolation) { array = stringInterpolation.array }
}

extension UInt8 {
  package static func == (byte: UInt8, scalar: Unicode.Scalar) -> Bool {
    UInt32(byte) == scalar.value
  }
  package static func != (byte: UInt8, scalar: Unicode.Scalar) -> Bool { !(byte == scalar) }
  package static func ~= (scalar: Unicode.Scalar, byte: UInt8) -> Bool { byte == scalar }

  package var isDigit: Bool { self >= 0x30 && self <= 0x39 }
  package var isLetter: Bool { self | 0x20 >= 0x61 && self | 0x20 <= 0x7A }
  package var isSpace: Bool { self == 0x20 || (self >= 0x09 && self <= 0x0D) }
  package var lowercased: UInt8 { isLetter ? self | 0x20 : self }
}
