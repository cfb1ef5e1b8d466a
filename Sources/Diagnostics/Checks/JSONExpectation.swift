import Base

/// The value of `--expect-json`: `PATH=VALUE` or `PATH!=VALUE`.
///
/// A path is a row of `.name`, `[0]` and `["any name"]`, or a lone dot for the whole document.
struct JSONExpectation: CustomStringConvertible {
  private var path: [JSONDocument.Step] = []
  private let pathText: Bytes
  private let wantsEqual: Bool
  private let value: Bytes

  init(_ text: Bytes) throws(Failure) {
    var rest = text.array[...]
    while let step = try Self.takeStep(from: &rest, isFirst: rest.count == text.count) {
      path.append(step)
    }
    pathText = text.taking(text.count - rest.count)
    let comparison = Bytes(rest)
    wantsEqual = !comparison.hasPrefix("!=")
    guard !pathText.isEmpty, let value = comparison.removingPrefix(wantsEqual ? "=" : "!=") else {
      throw Self.syntaxError
    }
    self.value = value
  }

  var description: String { "\(pathText.excerpt) \(wantsEqual ? "=" : "!=") \(value.excerpt)" }

  func judge(_ document: JSONDocument) -> (actual: String, passed: Bool) {
    guard let found = document.value(at: path) else { return ("no such value", false) }
    guard let isEqual = isEqual(to: found) else {
      return ("a number that is too large to compare exactly", false)
    }
    return (found.text.excerpt, isEqual == wantsEqual)
  }

  /// The value stands for a string as it is, and for whatever it means as JSON.
  private func isEqual(to found: JSONDocument.Value) -> Bool? {
    if found.string == value { return true }
    guard let parsed = JSONDocument(parsing: value)?.value(at: []) else { return false }
    return found.isEqual(to: parsed)
  }

  private static var syntaxError: Failure {
    Failure(.usage, "expected PATH=VALUE or PATH!=VALUE without spaces, such as .items[0].state=UP")
  }

  /// `nil` at the end of the path. The first name needs no dot.
  private static func takeStep(from rest: inout ArraySlice<UInt8>, isFirst: Bool) throws(Failure)
    -> JSONDocument.Step?
  {
    let hasDot = rest.first == UInt8(ascii: ".")
    if hasDot { rest.removeFirst() }
    if rest.first == UInt8(ascii: "[") {
      rest.removeFirst()
      let step = try takeSubscript(from: &rest)
      guard rest.popFirst() == UInt8(ascii: "]") else { throw syntaxError }
      return step
    }
    guard hasDot || isFirst else { return nil }
    if rest.first == UInt8(ascii: "\"") { return try takeSubscript(from: &rest) }
    let name = rest.prefix { !$0.isSpace && !".[]=!".utf8.contains($0) }
    rest = rest.dropFirst(name.count)
    guard !name.isEmpty || isFirst else { throw syntaxError }
    return name.isEmpty ? nil : .member(Bytes(name))
  }

  /// A number, or a name as a JSON string.
  private static func takeSubscript(from rest: inout ArraySlice<UInt8>) throws(Failure)
    -> JSONDocument.Step
  {
    guard rest.first == UInt8(ascii: "\"") else {
      let digits = rest.prefix(while: \.isDigit)
      rest = rest.dropFirst(digits.count)
      guard let index = Bytes(digits).wholeNumber else { throw syntaxError }
      return .element(index)
    }
    var end = rest.startIndex + 1
    while end < rest.endIndex, rest[end] != "\"" { end += rest[end] == "\\" ? 2 : 1 }
    let quoted = rest.prefix(end + 1 - rest.startIndex)
    rest = rest.dropFirst(quoted.count)
    guard let name = JSONDocument(parsing: Bytes(quoted))?.value(at: [])?.string else {
      throw syntaxError
    }
    return .member(name)
  }
}
