/// A JSON value. Objects keep their order, so that reports read the same each time.
package enum JSON: Sendable {
  case null
  case bool(Bool)
  case integer(Int)
  /// Any other number, as it is written.
  case number(String)
  case string(String)
  case array([JSON])
  case object([(key: String, value: JSON)])

  /// Written with a fixed number of decimals.
  package static func decimal(_ value: Double, places: Int) -> JSON {
    value.isFinite ? .number(value.fixed(places)) : .null
  }

  /// The last member of that name; `null` if there is none.
  package subscript(key: String) -> JSON { members?.last { $0.key == key }?.value ?? .null }

  package var isNull: Bool { if case .null = self { true } else { false } }
  package var bool: Bool? { if case .bool(let value) = self { value } else { nil } }
  package var integer: Int? { if case .integer(let value) = self { value } else { nil } }
  /// For either kind of number.
  package var double: Double? {
    if case .number(let text) = self { Double(text) } else { integer.map(Double.init) }
  }
  package var string: String? { if case .string(let value) = self { value } else { nil } }
  package var array: [JSON]? { if case .array(let value) = self { value } else { nil } }
  package var members: [(key: String, value: JSON)]? {
    if case .object(let value) = self { value } else { nil }
  }

  package init(_ text: String?) { self = text.map(JSON.string) ?? .null }
  package init(_ number: Int?) { self = number.map(JSON.integer) ?? .null }
  package init(_ addresses: [IPAddress]) {
    self = .array(addresses.map { .string($0.description) })
  }

  /// The value on one line.
  package var text: String {
    switch self {
    case .null: "null"
    case .bool(let value): value ? "true" : "false"
    case .integer(let value): String(value)
    case .number(let text): text
    case .string(let value): Self.quoted(value)
    case .array(let values): "[" + values.map(\.text).joined(separator: ",") + "]"
    case .object(let members):
      "{" + members.map { Self.quoted($0.key) + ":" + $0.value.text }.joined(separator: ",") + "}"
    }
  }

  /// Escapes more than JSON asks for, since these lines end up in terminals.
  private static func quoted(_ text: String) -> String {
    var result = "\""
    for scalar in text.unicodeScalars {
      switch scalar {
      case "\"": result += "\\\""
      case "\\": result += "\\\\"
      case "\n": result += "\\n"
      case "\r": result += "\\r"
      case "\t": result += "\\t"
      case "\u{8}": result += "\\b"
      case "\u{C}": result += "\\f"
      case _ where scalar.isTerminalControl:
        result += "\\u" + String(scalar.value, radix: 16).padded(left: 4, with: "0")
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result + "\""
  }
}

extension JSON: ExpressibleByDictionaryLiteral {
  package init(dictionaryLiteral members: (String, JSON)...) { self = .object(members) }
}
