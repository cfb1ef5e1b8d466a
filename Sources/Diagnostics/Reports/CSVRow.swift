import Base
import IPDirect

/// One line of a CSV report (RFC 4180), with the names of its columns.
struct CSVRow {
  private var fields: [(key: String, value: JSON)]

  init(_ fields: KeyValuePairs<String, JSON>) {
    self.fields = [("version", .reportVersion)] + fields.map { $0 }
  }

  /// With a column for each phase.
  func adding(_ phases: Phases) -> CSVRow {
    var row = self
    row.fields += Phase.allCases.map { ($0.rawValue + "_ms", JSON(milliseconds: phases[$0])) }
    return row
  }

  var header: String { fields.map(\.key).joined(separator: ",") + "\n" }
  var line: String { fields.map { Self.field($0.value) }.joined(separator: ",") + "\n" }

  private static func field(_ value: JSON) -> String {
    switch value {
    case .null: ""
    case .string(let text): quoted(text)
    case .array(let values): quoted(values.compactMap(\.string).joined(separator: " "))
    default: value.text
    }
  }

  private static func quoted(_ text: String) -> String {
    var bytes = Bytes(text.printable)
    // A spreadsheet would run such a field as a formula, even a quoted one.
    if let first = bytes.trimmed.first, "=+-@".utf8.contains(first) { bytes = "'" + bytes }
    // In many locales it splits at semicolons.
    guard bytes.contains(where: ",;\"".utf8.contains) else { return bytes.string }
    return "\"\(bytes.replacing("\"", with: "\"\""))\""
  }
}
