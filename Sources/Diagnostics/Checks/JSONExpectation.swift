import Base

/// The value of `--expect-json`: a path, a relation and a value.
struct JSONExpectation: CustomStringConvertible {
  /// One that begins another comes after it.
  private enum Relation: String, CaseIterable {
    case doubleEqual = "=="
    case unequal = "!="
    case atMost = "<="
    case atLeast = ">="
    case equal = "="
    case less = "<"
    case greater = ">"
  }

  private let path: JSONPath
  private let relation: Relation
  /// It stands for a string as it is, and for whatever it means as JSON.
  private let text: Bytes
  private let value: JSON?

  init(_ argument: Bytes) throws(Failure) {
    var rest = argument.trimmed.array[...]
    let path = JSONPath(takingFrom: &rest)
    let comparison = Bytes(rest).trimmed
    guard let path,
      let relation = Relation.allCases.first(where: { comparison.hasPrefix(Bytes($0.rawValue)) })
    else {
      throw Failure(
        .usage, "expected a path, one of = != < <= > >=, and a value, such as .items[0].state=UP")
    }
    self.path = path
    self.relation = relation
    text = comparison.dropping(relation.rawValue.count).trimmed
    value = try? JSON(at: [], in: text)
    try checkValue()
  }

  var isNegative: Bool { relation == .unequal }

  var description: String { "\(path.text.excerpt) \(relation.rawValue) \(text.excerpt)" }

  func judge(_ body: Bytes) -> (actual: String, passed: Bool) {
    let found: JSON
    do {
      found = try JSON(at: path.steps, in: body)
    } catch {
      return switch error {
      case .notJSON: ("a body that is not JSON", false)
      case .noSuchValue: ("no such value", false)
      case .tooDeep: ("a value that nests more than \(JSON.nestingLimit) deep", false)
      }
    }
    let shown = Bytes(found.text).excerpt
    if let kind = kindNeeded(inPlaceOf: found) { return ("\(shown), which is not \(kind)", false) }
    guard let passed = holds(for: found) else {
      return ("\(shown), which is too large to compare exactly", false)
    }
    return (shown, passed)
  }

  /// Under `!=`, a value that is not what the user meant would pass for ever.
  private func checkValue() throws(Failure) {
    if comparesSize, value?.double == nil {
      throw Failure(.usage, "\(relation.rawValue) needs a number, not '\(text.excerpt)'")
    }
    guard isNegative, value == nil else { return }
    let marks: [Bytes] = [
      "\"", "'", "`", "“", "”", "‘", "’", "|", ",", "&&", "!=", " and ", " or ",
    ]
    let isDoubtful =
      text.first.map("=<>!~[{".utf8.contains) ?? true || marks.contains(where: text.includes)
    guard isDoubtful else { return }
    let quoted = JSON.string(text.taking(60).string).text
    throw Failure(
      .usage,
      "what follows != is not JSON, and may be a mistake; for that very text, write \(quoted)")
  }

  private var comparesSize: Bool { ![.equal, .doubleEqual, .unequal].contains(relation) }

  /// Set if the two cannot be compared. `.ok!=False` must not pass on `false`.
  private func kindNeeded(inPlaceOf found: JSON) -> String? {
    if comparesSize { return found.double == nil ? "a number" : nil }
    let isText = value == nil || value?.string != nil
    return isNegative && isText && found.string == nil && !found.isNull ? "a string" : nil
  }

  private func holds(for found: JSON) -> Bool? {
    guard comparesSize else {
      if found.string.map({ Bytes($0) }) == text { return !isNegative }
      guard let value else { return isNegative }
      return found.isEqual(to: value).map { $0 != isNegative }
    }
    guard let order = value.flatMap(found.order) else { return nil }
    return switch relation {
    case .less: order < 0
    case .atMost: order <= 0
    case .greater: order > 0
    default: order >= 0
    }
  }
}

extension JSON {
  /// Strings are compared byte for byte, numbers by value, and members in any order. `nil` if it turns on
  /// numbers that are too large to tell apart.
  fileprivate func isEqual(to other: JSON) -> Bool? {
    switch (self, other) {
    case (.array(let own), .array(let others)):
      return own.count == others.count ? Self.areAllEqual(Array(zip(own, others))) : false
    case (.object(let own), .object(let others)):
      let (left, right) = (Self.byName(own), Self.byName(others))
      guard left.count == right.count else { return false }
      let pairs = left.compactMap { name, value in right[name].map { (value, $0) } }
      return pairs.count == left.count ? Self.areAllEqual(pairs) : false
    case (.string(let own), .string(let others)): return Bytes(own) == Bytes(others)
    case (.bool(let own), .bool(let others)): return own == others
    case (.null, .null): return true
    default: return double != nil && other.double != nil ? order(to: other).map { $0 == 0 } : false
    }
  }

  /// -1, 0 or 1, for two numbers. A `Double` holds every whole number below 2 to the 53rd exactly.
  fileprivate func order(to other: JSON) -> Int? {
    if let own = integer, let others = other.integer {
      return own == others ? 0 : own < others ? -1 : 1
    }
    guard let own = double, let others = other.double else { return nil }
    guard own == others else { return own < others ? -1 : 1 }
    return own.magnitude < 0x1p53 || text == other.text ? 0 : nil
  }

  private static func areAllEqual(_ pairs: [(JSON, JSON)]) -> Bool? {
    let results = pairs.map { $0.isEqual(to: $1) }
    return results.contains(false) ? false : results.contains(nil) ? nil : true
  }

  private static func byName(_ members: [(key: String, value: JSON)]) -> [Bytes: JSON] {
    Dictionary(members.lazy.map { (Bytes($0.key), $0.value) }) { _, last in last }
  }
}
