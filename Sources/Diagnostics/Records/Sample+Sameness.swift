import Base

/// `--expect-same` and `--expect-same-header`, which judge a sample by that of another address.
extension Sample {
  func compareResponse(with usual: Sample?, by check: Check) -> CheckResult {
    if let reasonBodyIsUnknown { return failure(of: check, reasonBodyIsUnknown) }
    guard signature != usual?.signature else { return check.result(responseSummary, passed: true) }
    return failure(
      of: check, "\(responseSummary), where another gives \(usual?.responseSummary ?? "")")
  }

  func compare(header name: Bytes, with usual: Sample?, by check: Check) -> CheckResult {
    guard let own = values(of: name) else { return failure(of: check, "no reply") }
    let other = usual?.values(of: name) ?? []
    guard own != other else { return check.result(own.shownUnlessSecret(as: name), passed: true) }
    return failure(
      of: check,
      "\(own.shownUnlessSecret(as: name)), where another gives \(other.shownUnlessSecret(as: name))"
    )
  }

  /// `nil` without a response.
  func values(of header: Bytes) -> [Bytes]? { record.hops.last?.response?.headers.values(header) }

  private func failure(of check: Check, _ actual: String) -> CheckResult {
    var result = check.result(actual, passed: false)
    result.source = ResponseSource(of: record)
    result.excerpt = excerptOfErrorPage
    return result
  }
}
