import Base
import IPDirect

/// Judges one response by each check. A check fails if its subject was not received, or cannot be read.
final class CheckJudge {
  /// For all the patterns together, unless `--max-time` is less.
  private static let searchLimit: Seconds = 5

  private let checks: Checks
  private let record: TransferRecord
  private let body: CheckedBody
  private let expectedDigest: Result<String, Failure>?

  private lazy var text = BodyText(body.whole, contentType: contentType)
  private lazy var searchDeadline = Clock.now + min(Self.searchLimit, checks.maxTime ?? .infinity)

  private var hop: HopRecord? { record.hops.last }
  private var response: ResponseHead? { hop?.response }
  private var contentType: Bytes? { response?.headers.values("Content-Type").last }

  init(
    _ checks: Checks, record: TransferRecord, body: CheckedBody,
    expectedDigest: Result<String, Failure>?
  ) {
    self.checks = checks
    self.record = record
    self.body = body
    self.expectedDigest = expectedDigest
  }

  /// `nil` for a check that compares addresses.
  func result(of check: Check) -> CheckResult? {
    guard var result = judge(check) else { return nil }
    if result.passed, check.isNegative, let status = response?.status,
      checks.allows(status: status) != true, status / 100 != 2
    {
      result = check.result(
        "status \(status), which --expect-status has not allowed", passed: false)
    }
    guard !result.passed else { return result }
    result.source = ResponseSource(of: record)
    // A good reply can hold a token, so a check that is not about its text shows none of it.
    let readsText = [.body, .match, .noMatch].contains(check.kind)
    result.excerpt = result.excerpt ?? (readsText ? excerpt : excerptOfErrorPage)
    return result
  }

  /// Why the body cannot be judged as a whole, if it cannot.
  var reasonBodyIsUnknown: String? {
    if body.isTooLarge { return "a body of more than \(CheckedBody.limit >> 20) MiB, the limit" }
    guard let response else { return "no reply" }
    if record.failure != nil { return "a failed transfer" }
    if hop?.method == "HEAD" { return "no body, as the request was HEAD" }
    return response.status == 304 ? "no body, as the status was 304" : nil
  }

  var excerptOfErrorPage: String? { response?.status ?? 0 >= 400 ? excerpt : nil }

  private var excerpt: String? {
    isCompressed ? nil : BodyExcerpt.of(start: body.start, contentType: contentType)
  }

  private var isCompressed: Bool { !checks.seeDecodedBody && hasCoding("Content-Encoding") }

  private func hasCoding(_ header: Bytes) -> Bool {
    response?.headers.values(header).contains { !$0.isEmpty && $0.lowercased != "identity" } == true
  }

  private var reasonTextIsUnknown: String? {
    if let reasonBodyIsUnknown { return reasonBodyIsUnknown }
    if checks.seeRawBody, hasCoding("Transfer-Encoding") {
      return "a body in chunks; leave out --raw"
    }
    return isCompressed ? "a compressed body; add --compressed" : nil
  }

  private func judge(_ check: Check) -> CheckResult? {
    func missing(_ what: String) -> CheckResult { check.result(what, passed: false) }
    switch check.rule {
    case .status:
      guard let status = response?.status else { return missing("no reply") }
      return check.result(String(status), passed: checks.allows(status: status) == true)
    case .header(let name, let text):
      guard let values = response?.headers.values(name) else { return missing("no reply") }
      let match = values.first { $0.includes(text) }
      return check.result((match.map { [$0] } ?? values).shown(as: name), passed: match != nil)
    case .noHeader(let name):
      guard let values = response?.headers.values(name) else { return missing("no reply") }
      // The transfer may have broken before the head's last line.
      guard record.failure == nil else { return missing("a failed transfer") }
      return check.result(values.shownUnlessSecret(as: name), passed: values.isEmpty)
    case .body: return response != nil || body.size > 0 ? judgeBody(by: check) : missing("no reply")
    case .json, .pattern: return reasonTextIsUnknown.map(missing) ?? judgeBody(by: check)
    case .digest: return judgeDigest(by: check, unless: reasonBodyIsUnknown)
    case .same, .sameHeader: return nil
    case .address(let subnets):
      guard let hop, hop.timestamps.ready != nil else { return missing("no connection") }
      guard let address = hop.candidate?.address?.unmapped else {
        return missing("the proxy's choice")
      }
      return check.result(address.description, passed: subnets.contains { $0.contains(address) })
    case .certificateDays(let least):
      let chains = record.hops.filter(\.url.isHTTPS).map {
        ChainValidity($0, insecureSetting: checks.insecureSetting)
      }
      guard hop?.url.isHTTPS == true, let worst = chains.min(by: { $0.days < $1.days }) else {
        return missing("no certificate")
      }
      let place = chains.count > 1 ? " at \(worst.host.excerpt)" : ""
      return check.result(worst.description + place, passed: worst.days >= least)
    case .budget(let phase, let limit):
      // A failed transfer can be quick, so it never meets a budget.
      guard let length = record.phases[phase], record.failure != nil else {
        return check.result(of: record.phases[phase], within: limit)
      }
      return missing("\(length.inMilliseconds) in a failed transfer")
    }
  }

  /// Takes the body as whole. `nil` for a check that does not look at the body.
  func judgeBody(by check: Check) -> CheckResult? {
    switch check.rule {
    case .body(let wanted):
      let isFound = body.searches.contains { $0.text == wanted && $0.isFound }
      return check.result(describe(isFound: isFound), passed: isFound)
    case .json(let expectation):
      // JSON is UTF-8 whatever is declared, and that reading comes first.
      guard text.problem == nil || body.whole.isUTF8 else {
        return check.result(text.problem ?? "", passed: false)
      }
      let (actual, passed) = expectation.judge(text.readings[0])
      return check.result(actual, passed: passed)
    case .pattern(let expression): return search(for: expression, by: check)
    case .digest: return judgeDigest(by: check, unless: nil)
    default: return nil
    }
  }

  private func search(for expression: RegularExpression, by check: Check) -> CheckResult {
    do {
      for reading in text.readings {
        guard let offset = try expression.firstMatch(in: reading, until: searchDeadline) else {
          continue
        }
        var result = check.result(describe(isFound: true), passed: check.kind == .match)
        if !result.passed { result.excerpt = BodyExcerpt.of(reading, around: offset) }
        return result
      }
    } catch {
      return check.result("a search that was given up, since \(error.reason)", passed: false)
    }
    return check.result(
      text.problem ?? describe(isFound: false),
      passed: check.kind == .noMatch && text.problem == nil)
  }

  private func judgeDigest(by check: Check, unless reasonBodyIsUnknown: String?) -> CheckResult {
    switch expectedDigest {
    case .success(let expected):
      let actual = reasonBodyIsUnknown ?? body.digest ?? ""
      return CheckResult(
        kind: .sha256, expected: expected, actual: actual, passed: actual == expected)
    case .failure(let failure): return check.result(failure.message, passed: false)
    case nil: return check.result(reasonBodyIsUnknown ?? "no file name", passed: false)
    }
  }

  private func describe(isFound: Bool) -> String {
    "\(isFound ? "a match" : "no match") in \(body.size.counting("byte"))"
  }
}

extension [Bytes] {
  /// For a check that is not about a header's text, and so need not show that of `X-Api-Key`.
  func shownUnlessSecret(as header: Bytes) -> String {
    header.namesSecret && !isEmpty ? "***" : shown(as: header)
  }

  /// The first few values of that header, for a check's result.
  fileprivate func shown(as header: Bytes) -> String {
    guard !isEmpty else { return "no such header" }
    return prefix(3).map { $0.isEmpty ? "an empty value" : $0.masked(as: header).excerpt }
      .joined(separator: ", ")
  }
}
