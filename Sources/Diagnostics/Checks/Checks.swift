import Base
import IPDirect

/// The `--expect-*` and `--budget` flags of a request. A flag that cannot repeat replaces its
/// earlier value.
package struct Checks {
  private(set) var all: [Check] = []

  /// Whether a compressed body is decoded before the checks get it.
  package var seeDecodedBody = false

  package init() {}

  package var isEmpty: Bool { all.isEmpty }

  package var expectsStatus: Bool { all.contains { $0.kind == .status } }

  package var expectsDigest: Bool { all.contains { $0.kind == .sha256 } }

  /// Whether any of them looks at the body.
  package var readsBody: Bool { all.contains(where: \.readsBody) }

  package var expectsSameResponses: Bool { all.contains { $0.kind == .same } }

  /// `200,3xx`.
  package mutating func expectStatus(_ text: Bytes) throws(Failure) {
    let patterns = text.fields(",").map(\.trimmed.lowercased)
    for pattern in patterns {
      guard pattern.count == 3, pattern[0].isDigit, pattern[0] != "0",
        pattern.wholeNumber != nil || pattern.hasSuffix("xx")
      else { throw usageError(pattern, "a status such as 200 or 3xx") }
    }
    replace(.status(patterns.map(\.string)))
  }

  /// `Name: text`. Without text, the header only has to be there.
  package mutating func expectHeader(_ text: Bytes) throws(Failure) {
    guard let (name, value) = text.cut(at: ":"), name.words.count == 1 else {
      throw usageError(text, "'Name: text'")
    }
    all.append(.header(name: name.trimmed, text: value.trimmed))
  }

  package mutating func expectBody(_ text: Bytes) throws(Failure) {
    guard !text.isEmpty else { throw Failure(.usage, "the text is empty, so any body would pass") }
    all.append(.body(text))
  }

  /// `PATH=VALUE` or `PATH!=VALUE`.
  package mutating func expectJSON(_ text: Bytes) throws(Failure) {
    all.append(.json(try JSONExpectation(text)))
  }

  /// A POSIX extended expression.
  package mutating func expect(pattern text: Bytes, isWanted: Bool) throws(Failure) {
    guard !text.isEmpty else {
      throw Failure(.usage, "the pattern is empty, so it matches any body")
    }
    let expression = try Failure.prefixing("'\(text.excerpt)' cannot be used") {
      try RegularExpression(text)
    }
    all.append(.pattern(expression, text: text, isWanted: isWanted))
  }

  package mutating func expectDigest(_ text: Bytes) throws(Failure) {
    guard let digest = Bytes(hex: text.trimmed), digest.count == 32 else {
      throw usageError(text, "a SHA-256 digest of 64 hexadecimal digits")
    }
    replace(.digest(digest.hex))
  }

  package mutating func expectSameResponses(_ isOn: Bool) {
    all.removeAll { $0.kind == .same }
    if isOn { all.append(.same) }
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
    replace(.address(subnets))
  }

  package mutating func expectCertificateDays(_ text: Bytes) throws(Failure) {
    guard let days = text.wholeNumber else { throw usageError(text, "a whole number of days") }
    replace(.certificateDays(days))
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
    all.append(.budget(Budget(phase: phase, limit: limit)))
  }

  private mutating func replace(_ check: Check) {
    all.removeAll { $0.kind == check.kind }
    all.append(check)
  }

  private func usageError(_ value: Bytes, _ expected: String) -> Failure {
    Failure(.usage, "'\(value.excerpt)' is not \(expected)")
  }
}
