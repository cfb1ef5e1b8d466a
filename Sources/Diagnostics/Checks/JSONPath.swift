import Base

/// A row of `.name`, `[0]` and `["any name"]`, which may start with `$`. A lone `.` or `$` is the whole
/// document.
struct JSONPath {
  private(set) var steps: [JSON.Step] = []
  let text: Bytes

  /// Takes the path that `rest` begins with. `nil` if that is malformed.
  init?(takingFrom rest: inout ArraySlice<UInt8>) {
    let start = rest
    // In `$schema` it is part of a name.
    let hasRoot = Self.name(startingAt: rest) == "$"
    if hasRoot { rest.removeFirst() }
    var needsDot = hasRoot
    while true {
      let hasDot = rest.first == UInt8(ascii: ".")
      if hasDot { rest.removeFirst() }
      let name = Self.name(startingAt: rest)
      if rest.first == UInt8(ascii: "[") {
        rest.removeFirst()
        guard let step = Self.takeSubscript(from: &rest), rest.popFirst() == UInt8(ascii: "]")
        else {
          return nil
        }
        steps.append(step)
      } else if needsDot, !hasDot {
        break
      } else if rest.first == UInt8(ascii: "\"") {
        guard let step = Self.takeSubscript(from: &rest) else { return nil }
        steps.append(step)
      } else if name.isEmpty {
        guard hasDot, steps.isEmpty else { return nil }
        break
      } else {
        rest = rest.dropFirst(name.count)
        steps.append(.member(name))
      }
      needsDot = true
    }
    text = Bytes(start.dropLast(rest.count))
  }

  private static func name(startingAt rest: ArraySlice<UInt8>) -> Bytes {
    Bytes(rest.prefix { !$0.isSpace && !".[]=!<>".utf8.contains($0) })
  }

  /// A number, or a name as a JSON string.
  private static func takeSubscript(from rest: inout ArraySlice<UInt8>) -> JSON.Step? {
    guard rest.first == UInt8(ascii: "\"") else {
      let digits = rest.prefix(while: \.isDigit)
      rest = rest.dropFirst(digits.count)
      return Bytes(digits).wholeNumber.map(JSON.Step.element)
    }
    let start = rest
    _ = rest.takeQuoted(escapes: "")
    let name = try? JSON(at: [], in: Bytes(start.dropLast(rest.count))).string
    return name.map { .member(Bytes($0)) }
  }
}
