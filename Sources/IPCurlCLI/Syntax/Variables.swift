import Base
import TLS

/// What `--variable` sets and `--expand-FLAG` fills in.
struct Variables {
  /// Variables can be built from one another, and so double in size with each flag.
  static let sizeLimit = 10 << 20
  private static let nameLengths = 1..<128

  var environment = Environment([:])
  private var values: [Bytes: Bytes] = [:]

  /// `NAME=TEXT` or `NAME@FILE`. `%NAME` takes the environment's value, with either as its default.
  mutating func define(_ text: Bytes, _ mayRead: (Bytes) -> Bool = { _ in true }) throws(Failure) {
    let imported = text.removingPrefix("%")
    let spec = imported ?? text
    let name = Bytes(spec.array.prefix(while: Self.isNameByte))
    guard Self.nameLengths.contains(name.count) else {
      throw Failure(.usage, "a name takes 1 to 127 letters, digits or '_'")
    }
    var rest = spec.dropping(name.count)
    var range: Bytes?
    if rest.hasPrefix("["), let (inside, after) = rest.dropping(1).cut(at: "]") {
      range = inside
      rest = after
    }
    let value: Bytes
    if imported != nil, let found = environment.value(name.string) {
      value = found
    } else if let literal = rest.removingPrefix("=") {
      value = literal
    } else if let path = rest.removingPrefix("@") {
      value = mayRead(path) ? try TextFile.bytes(path, purpose: "file", limit: Self.sizeLimit) : ""
    } else {
      throw Failure(
        .usage,
        imported == nil ? "expected NAME=TEXT or NAME@FILE" : "the environment has no \(name)")
    }
    guard let range else {
      values[name] = value
      return
    }
    guard let (from, to) = range.cut(at: "-"), let first = from.wholeNumber,
      let last = to.isEmpty ? value.count : to.wholeNumber, first <= last || to.isEmpty
    else { throw range.usageError("a byte range such as 0-99") }
    values[name] = value.taking(min(last, value.count) + 1).dropping(first)
  }

  /// Replaces each `{{NAME}}` and `{{NAME:FUNCTION:...}}`. An unset name is empty, as in curl.
  func expand(_ text: Bytes) throws(Failure) -> Bytes {
    var result = Bytes()
    var index = 0
    while let open = text.offset(of: "{{", from: index) {
      if open > index, text[open - 1] == "\\" {
        result += text.slice(index..<open - 1) + "{{"
        index = open + 2
        continue
      }
      guard let close = text.offset(of: "}}", from: open + 2) else { break }
      let parts = text.slice(open + 2..<close).fields(":")
      if Self.nameLengths.contains(parts[0].count), parts[0].allSatisfy(Self.isNameByte) {
        var value = values[parts[0]] ?? ""
        for function in parts.dropFirst() where value.count <= Self.sizeLimit {
          value = try Self.apply(function, to: value)
        }
        guard !value.array.contains(0) else {
          throw Failure(.usage, "the variable \(parts[0]) holds a NUL byte; encode it")
        }
        result += text.slice(index..<open) + value
      } else {
        result += text.slice(index..<close + 2)
      }
      guard result.count <= Self.sizeLimit else {
        throw Failure(.usage, "the expanded value is larger than 10 MiB")
      }
      index = close + 2
    }
    return result + text.dropping(index)
  }

  private static func isNameByte(_ byte: UInt8) -> Bool {
    byte.isLetter || byte.isDigit || byte == "_"
  }

  private static func apply(_ function: Bytes, to value: Bytes) throws(Failure) -> Bytes {
    switch function {
    case "trim": return value.trimmed
    case "url": return Bytes(value.percentEncoded)
    case "b64": return Bytes(value.base64)
    case "64dec": return Bytes(base64: value) ?? "[64dec-fail]"
    case "json":
      let quoted = Bytes(JSON.string(value.string).text)
      return quoted.slice(1..<quoted.count - 1)
    default: throw function.usageError("a function: trim, json, url, b64 or 64dec")
    }
  }
}
