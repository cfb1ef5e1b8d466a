import Base
import Curl
import IPDirect

/// One thing that must hold of a transfer.
struct Check {
  /// The raw value is its name in reports.
  enum Kind: String {
    case status, header, body, address, budget, json, match, sha256, same
    case noMatch = "no-match"
    case noHeader = "no-header"
    case sameHeader = "same-header"
    case certificateDays = "cert-days"
  }

  enum Rule {
    /// Each is `200` or `2xx`.
    case status([String])
    case header(name: Bytes, text: Bytes)
    case noHeader(Bytes)
    case body(Bytes)
    case json(JSONExpectation)
    case pattern(RegularExpression)
    case digest(DigestList)
    /// A probe judges these two itself, from the responses of all the addresses.
    case same
    case sameHeader(Bytes)
    case address([Subnet])
    case certificateDays(Int)
    case budget(Phase, limit: Seconds)
  }

  let kind: Kind
  let rule: Rule
  let expected: String

  var flag: String { kind == .budget ? "--budget" : "--expect-\(kind.rawValue)" }

  /// Whether the whole body has to be in memory.
  var holdsBody: Bool { kind == .json || kind == .match || kind == .noMatch }

  var readsBody: Bool { holdsBody || kind == .body || kind == .sha256 }

  /// Whether it asks that something is not so. An error page would pass it.
  var isNegative: Bool {
    if case .json(let expectation) = rule { return expectation.isNegative }
    return kind == .noMatch || kind == .noHeader
  }

  /// Whether it can be judged as soon as the response's head has come.
  var isJudgedByHead: Bool {
    guard case .budget(let phase, _) = rule else { return !readsBody }
    return phase != .transfer && phase != .total
  }

  func result(_ actual: String, passed: Bool) -> CheckResult {
    CheckResult(kind: kind, expected: expected, actual: actual, passed: passed)
  }

  /// For a budget. `remark` follows the length, to say what kind of figure it is.
  func result(of length: Seconds?, within limit: Seconds, remark: String = "") -> CheckResult {
    result(
      length.map { $0.inMilliseconds + remark } ?? "not reached",
      passed: length ?? .infinity <= limit)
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
