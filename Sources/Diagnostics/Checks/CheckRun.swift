import Base
import Curl
import IPDirect
import TLS

/// Applies the checks to one try of a transfer. A check fails if its subject was never received.
package final class CheckRun {
  private let checks: [Check]
  private var searches: [(text: Bytes, search: StreamSearch)] = []
  private(set) var bodySize = 0

  package init(_ checks: Checks) {
    self.checks = checks.all
    for case .body(let text) in checks.all { searches.append((text, StreamSearch(for: text))) }
  }

  package func received(body: UnsafeRawBufferPointer) {
    bodySize += body.count
    for index in searches.indices { searches[index].search.scan(body) }
  }

  /// One result for each check, in the order of the flags.
  package func results(for record: TransferRecord) -> [CheckResult] {
    checks.map { judge($0, record) }
  }

  private func judge(_ check: Check, _ record: TransferRecord) -> CheckResult {
    let hop = record.hops.last
    func missing(_ what: String) -> CheckResult { check.result(what, passed: false) }
    switch check {
    case .status(let patterns):
      guard let status = hop?.response?.status else { return missing("no reply") }
      return check.result(
        String(status),
        passed: patterns.contains(String(status)) || patterns.contains("\(status / 100)xx"))
    case .header(let name, let text):
      guard let values = hop?.response?.headers.values(name) else { return missing("no reply") }
      guard !values.isEmpty else { return missing("no such header") }
      let match = values.first { $0.includes(text) }
      let shown = (match.map { [$0] } ?? values).prefix(3).map { Check.show($0, of: name) }
      return check.result(shown.joined(separator: ", "), passed: match != nil)
    case .body(let text):
      guard hop?.response != nil || bodySize > 0 else { return missing("no reply") }
      let isFound = searches.contains { $0.text == text && $0.search.isFound }
      return check.result(
        "\(isFound ? "a match" : "no match") in \(bodySize.counting("byte"))", passed: isFound)
    case .address(let subnets):
      guard let hop, hop.timestamps.ready != nil else { return missing("no connection") }
      guard let address = hop.candidate?.address else { return missing("the proxy's choice") }
      return check.result(address.description, passed: subnets.contains { $0.contains(address) })
    case .certificateDays(let least):
      guard let certificate = hop?.certificate else { return missing("no certificate") }
      guard hop?.timestamps.ready != nil else { return missing("a refused certificate") }
      guard Seconds(certificate.notBefore) <= Clock.wall else { return missing("not yet valid") }
      let days = certificate.daysLeft
      return check.result(days < 0 ? "expired" : days.counting("day"), passed: days >= least)
    case .budget(let budget):
      // A failed transfer can be quick, so it never meets a budget.
      guard let length = record.phases[budget.phase], record.failure != nil else {
        return budget.judge(record.phases[budget.phase])
      }
      return missing("\(length.inMilliseconds) in a failed transfer")
    }
  }
}
