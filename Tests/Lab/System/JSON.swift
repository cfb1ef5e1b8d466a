import Foundation

/// A parsed document: `report["hops"][0]["address"] == "127.0.0.1"`.
package enum JSON: Sendable, Equatable, Decodable {
  /// What a subscript gives for an absent field, so that it cannot pass for `null`.
  case missing
  case null
  case bool(Bool)
  case number(Double)
  case string(String)
  case array([JSON])
  case object([String: JSON])

  package init(parsing data: Data) throws {
    guard let value = try? JSONDecoder().decode(JSON.self, from: data) else {
      throw LabError("not JSON: \(data.text)")
    }
    self = value
  }

  package init(from decoder: any Decoder) throws {
    let value = try decoder.singleValueContainer()
    if value.decodeNil() {
      self = .null
    } else if let bool = try? value.decode(Bool.self) {
      self = .bool(bool)
    } else if let number = try? value.decode(Double.self) {
      self = .number(number)
    } else if let string = try? value.decode(String.self) {
      self = .string(string)
    } else if let array = try? value.decode([JSON].self) {
      self = .array(array)
    } else {
      self = .object(try value.decode([String: JSON].self))
    }
  }

  package subscript(key: String) -> JSON {
    if case .object(let fields) = self { fields[key] ?? .missing } else { .missing }
  }

  package subscript(index: Int) -> JSON { array.indices.contains(index) ? array[index] : .missing }

  package var array: [JSON] { if case .array(let items) = self { items } else { [] } }
  package var string: String? { if case .string(let text) = self { text } else { nil } }
  package var number: Double? { if case .number(let number) = self { number } else { nil } }
  package var strings: [String] { array.compactMap(\.string) }
}

extension JSON: ExpressibleByStringInterpolation, ExpressibleByIntegerLiteral,
  ExpressibleByBooleanLiteral, ExpressibleByArrayLiteral
{
  package init(stringLiteral value: String) { self = .string(value) }
  package init(integerLiteral value: Int) { self = .number(Double(value)) }
  package init(booleanLiteral value: Bool) { self = .bool(value) }
  package init(arrayLiteral items: JSON...) { self = .array(items) }
}
