import Base
import Curl
import IPDirect

/// One thing that must hold of a transfer.
enum Check {
  /// The raw value is its name in reports.
  enum Kind: String {
    case status, header, body, address, budget, json, match, sha256, same
    case noMatch = "no-match"
    case certificateDays = "cert-days"
  }

  /// Each is `200` or `2xx`.
  case status([String])
  case header(name: Bytes, text: Bytes)
  case body(Bytes)
  case json(JSONExpectation)
  /// `isWanted` is false for `--expect-no-match`.
  case pattern(RegularExpression, text: Bytes, isWanted: Bool)
  /// In lower-case hexadecimal.
  case digest(String)
  /// A probe judges this one itself, from the responses of all the addresses.
  case same
  case address([Subnet])
  case certificateDays(Int)
  case budget(Budget)

  var kind: Kind {
    switch self {
    case .status: .status
    case .header: .header
    case .body: .body
    case .json: .json
    case .pattern(_, _, let isWanted): isWanted ? .match : .noMatch
    case .digest: .sha256
    case .same: .same
    case .address: .address
    case .certificateDays: .certificateDays
    case .budget: .budget
    }
  }

  var flag: String { if case .budget = self { "--budget" } else { "--expect-\(kind.rawValue)" } }

  /// Whether the whole body has to be in memory.
  var holdsBody: Bool { kind == .json || kind == .match || kind == .noMatch }

  var readsBody: Bool { holdsBody || kind == .body || kind == .sha256 }

  /// Whether it can be judged as soon as the response's head has come.
  var isJudgedByHead: Bool {
    guard case .budget(let budget) = self else { return !readsBody }
    return budget.phase != .transfer && budget.phase != .total
  }

  private var expected: String {
    switch self {
    case .status(let patterns): patterns.joined(separator: ",")
    case .header(let name, let text):
      "\(name.excerpt): \(text.isEmpty ? "(any value)" : text.masked(as: name).excerpt)"
    case .body(let text): "'\(text.excerpt)'"
    case .json(let expectation): expectation.description
    case .pattern(_, let text, let isWanted): "\(isWanted ? "" : "nothing like ")'\(text.excerpt)'"
    case .digest(let digest): digest
    case .same: "the same status and body at every address"
    case .address(let subnets): subnets.map(\.description).joined(separator: ",")
    case .certificateDays(let days): "at least \(days.counting("day"))"
    case .budget(let budget): "\(budget.phase.rawValue) at most \(budget.limit.inMilliseconds)"
    }
  }

  func result(_ actual: String, passed: Bool) -> CheckResult {
    CheckResult(kind: kind, expected: expected, actual: actual, passed: passed)
  }
}

extension Bytes {
  /// This value of a header. Cookies and credentials are masked, because reports are shared.
  func masked(as header: Bytes) -> Bytes {
    let secret: [Bytes] = [
      "set-cookie", "cookie", "authorization", "proxy-authorization", "authentication-info",
      "proxy-authentication-info",
    ]
    guard secret.contains(header.lowercased) else {
      let url = includes("//") ? try? URL(hasPrefix("//") ? "https:" + self : self) : nil
      return url?.hasCredentials == true ? Bytes(url?.description ?? "") : maskingSecrets
    }
    // Base64 ends in `=` too, so only a cookie's name is shown.
    let name = header.lowercased.hasSuffix("cookie") ? cut(at: "=")?.before : nil
    return (name.map { $0 + "=" } ?? "") + "***"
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
