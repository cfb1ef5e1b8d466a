import Base
import IPDirect

/// The `--expect-*` and `--budget` flags of a request. A flag that cannot repeat replaces its
/// earlier value.
package struct Checks {
  private(set) var all: [Check] = []

  /// Whether a compressed body is decoded before the checks get it.
  package var seeDecodedBody = false
  /// Under `--raw` they also get the sizes of its chunks.
  package var seeRawBody = false
  /// `--max-time`, which also limits the search for patterns.
  package var maxTime: Seconds?
  /// The flag, or the line of a config file, that has turned verification off.
  package var insecureSetting: String?

  package init() {}

  package var isEmpty: Bool { all.isEmpty }

  package var expectsStatus: Bool { all.contains { $0.kind == .status } }

  package var expectsDigest: Bool { all.contains { $0.kind == .sha256 } }

  /// Whether any of them looks at the body.
  package var readsBody: Bool { all.contains(where: \.readsBody) }

  package var hasBudget: Bool { all.contains { $0.kind == .budget } }

  package var expectsCertificateDays: Bool { all.contains { $0.kind == .certificateDays } }

  /// `nil` without `--expect-status`.
  func allows(status: Int) -> Bool? {
    for case .status(let patterns) in all.map(\.rule) {
      return patterns.contains(String(status)) || patterns.contains("\(status / 100)xx")
    }
    return nil
  }

  /// `200,3xx`.
  package mutating func expectStatus(_ text: Bytes) throws(Failure) {
    let patterns = text.fields(",").map(\.trimmed.lowercased)
    for pattern in patterns {
      guard pattern.count == 3, pattern[0].isDigit, pattern[0] != "0",
        pattern.wholeNumber != nil || pattern.hasSuffix("xx")
      else { throw usageError(pattern, "a status such as 200 or 3xx") }
    }
    replace(.status, .status(patterns.map(\.string)), patterns.joined(by: ",").string)
  }

  /// `Name: text`. Without text, the header only has to be there.
  package mutating func expectHeader(_ text: Bytes) throws(Failure) {
    guard let (name, value) = text.cut(at: ":"), name.words.count == 1 else {
      throw usageError(text, "'Name: text'")
    }
    let shown =
      value.trimmed.isEmpty ? "(any value)" : value.trimmed.masked(as: name.trimmed).excerpt
    add(
      .header, .header(name: name.trimmed, text: value.trimmed), "\(name.trimmed.excerpt): \(shown)"
    )
  }

  package mutating func expectNoHeader(_ name: Bytes) {
    add(.noHeader, .noHeader(name), "no \(name.excerpt) header")
  }

  package mutating func expectBody(_ text: Bytes) throws(Failure) {
    guard !text.isEmpty else { throw Failure(.usage, "the text is empty, so any body would pass") }
    add(.body, .body(text), "'\(text.excerpt)'")
  }

  package mutating func expectJSON(_ text: Bytes) throws(Failure) {
    let expectation = try JSONExpectation(text)
    add(.json, .json(expectation), expectation.description)
  }

  package mutating func expect(pattern text: Bytes, isWanted: Bool) throws(Failure) {
    guard !text.isEmpty else {
      throw Failure(.usage, "the pattern is empty, so it matches any body")
    }
    let expression = try Failure.prefixing("'\(text.excerpt)' cannot be used") {
      try RegularExpression(text)
    }
    add(
      isWanted ? .match : .noMatch, .pattern(expression),
      "\(isWanted ? "" : "nothing like ")'\(text.excerpt)'")
  }

  package mutating func expect(_ digests: DigestList) {
    replace(.sha256, .digest(digests), digests.description)
  }

  package mutating func expectSameResponses(_ isOn: Bool) {
    all.removeAll { $0.kind == .same }
    if isOn { add(.same, .same, "the same status and body at every address") }
  }

  package mutating func expectSameHeader(_ name: Bytes) {
    add(.sameHeader, .sameHeader(name), "the same \(name.excerpt) at every address")
  }

  /// `CIDR[,CIDR...]`.
  package mutating func expectAddress(_ text: Bytes) throws(Failure) {
    var subnets: [Subnet] = []
    for field in text.fields(",") {
      guard let subnet = Subnet(field.trimmed) else {
        throw usageError(field, "an address or a network such as 192.0.2.0/24")
      }
      subnets.append(subnet)
    }
    replace(.address, .address(subnets), subnets.map(\.description).joined(separator: ","))
  }

  package mutating func expectCertificateDays(_ text: Bytes) throws(Failure) {
    guard let days = text.wholeNumber else { throw usageError(text, "a whole number of days") }
    replace(.certificateDays, .certificateDays(days), "at least \(days.counting("day"))")
  }

  /// `PHASE=TIME`. The unit is required, since curl counts in seconds and reports in milliseconds.
  package mutating func addBudget(_ text: Bytes) throws(Failure) {
    guard let (name, time) = text.lowercased.cut(at: "=") else {
      throw usageError(text, "PHASE=TIME, such as ttfb=300ms")
    }
    guard let phase = Phase(rawValue: name.trimmed.string) else {
      throw usageError(name, "a phase (\(Phase.allCases.map(\.rawValue).joined(separator: ", ")))")
    }
    guard let limit = time.timeWithUnit else {
      throw usageError(time, "a time with its unit, such as 300ms or 2s")
    }
    add(.budget, .budget(phase, limit: limit), "\(phase.rawValue) at most \(limit.inMilliseconds)")
  }

  private mutating func add(_ kind: Check.Kind, _ rule: Check.Rule, _ expected: String) {
    all.append(Check(kind: kind, rule: rule, expected: expected))
  }

  private mutating func replace(_ kind: Check.Kind, _ rule: Check.Rule, _ expected: String) {
    all.removeAll { $0.kind == kind }
    add(kind, rule, expected)
  }

  private func usageError(_ value: Bytes, _ expected: String) -> Failure {
    Failure(.usage, "'\(value.excerpt)' is not \(expected)")
  }
}
