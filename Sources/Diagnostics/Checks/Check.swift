import Base
import IPDirect

/// One thing that must hold of a transfer.
enum Check {
  /// The raw value is its name in reports.
  enum Kind: String {
    case status, header, body, address, budget
    case certificateDays = "cert-days"
  }

  /// Each is `200` or `2xx`.
  case status([String])
  case header(name: Bytes, text: Bytes)
  case body(Bytes)
  case address([Subnet])
  case certificateDays(Int)
  case budget(Budget)

  var kind: Kind {
    switch self {
    case .status: .status
    case .header: .header
    case .body: .body
    case .address: .address
    case .certificateDays: .certificateDays
    case .budget: .budget
    }
  }

  var flag: String { if case .budget = self { "--budget" } else { "--expect-\(kind.rawValue)" } }

  private var expected: String {
    switch self {
    case .status(let patterns): patterns.joined(separator: ",")
    case .header(let name, let text):
      "\(name.excerpt): \(text.isEmpty ? "(any value)" : Self.show(text, of: name))"
    case .body(let text): "'\(text.excerpt)'"
    case .address(let subnets): subnets.map(\.description).joined(separator: ",")
    case .certificateDays(let days): "at least \(days.counting("day"))"
    case .budget(let budget): "\(budget.phase.rawValue) at most \(budget.limit.inMilliseconds)"
    }
  }

  func result(_ actual: String, passed: Bool) -> CheckResult {
    CheckResult(kind: kind, expected: expected, actual: actual, passed: passed)
  }

  /// Masks the values of cookies and credentials, because reports are shared.
  static func show(_ value: Bytes, of header: Bytes) -> String {
    let secret: [Bytes] = ["set-cookie", "authorization", "authentication-info"]
    guard secret.contains(header.lowercased) else { return value.excerpt }
    return (value.cut(at: "=").map { $0.before.excerpt + "=" } ?? "") + "***"
  }
}

/// The most that a phase may take.
struct Budget {
  let phase: Phase
  let limit: Seconds

  /// `remark` follows the length, to say what kind of figure it is.
  func judge(_ length: Seconds?, remark: String = "") -> CheckResult {
    guard let length else { return Check.budget(self).result("not reached", passed: false) }
    return Check.budget(self).result(length.inMilliseconds + remark, passed: length <= limit)
  }
}
