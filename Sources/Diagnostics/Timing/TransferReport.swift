import Base
import HTTPDNS
import IPDirect

/// An ordinary transfer and its checks.
struct TransferReport: Report {
  let record: TransferRecord
  let checks: [CheckResult]

  private var exitCode: JSON { .integer(Int(record.failure?.code.rawValue ?? 0)) }

  /// What went wrong with the transfer itself.
  private var transferFailure: Failure? {
    record.failure?.code == .checkFailed ? nil : record.failure
  }

  var page: Page { page(showsFailure: true) }

  /// `showsFailure` is false on stderr, where the error line already names the failure.
  func page(showsFailure: Bool) -> Page {
    var page = Page()
    Waterfall(record).write(to: &page)
    if showsFailure, let failure = transferFailure {
      page.add("(\(failure.code.rawValue)) \(failure.message)", label: Span("FAIL", .bad))
    }
    page.add(checks)
    return page
  }

  var checksPage: Page {
    var page = Page()
    page.add(record.title, .strong)
    page.add(checks)
    return page
  }

  var json: JSON {
    [
      "version": .reportVersion, "url": .string(record.title), "exit_code": exitCode,
      "error": JSON(record.failure?.message), "status": JSON(record.status),
      "phases": JSON(record.phases), "hops": .array(record.hops.map(Self.json(of:))),
      "checks": .array(checks.map(\.json)), "error_kind": JSON(record.errorKind?.rawValue),
    ]
  }

  private static func json(of hop: HopRecord) -> JSON {
    let attempts: [JSON] = hop.attempts.map {
      ["address": JSON($0.candidate.address?.description), "error": JSON($0.failure?.message)]
    }
    let lookups: [JSON] = hop.lookups.map {
      [
        "resolver": .string($0.resolver), "time_ms": JSON(milliseconds: $0.time),
        "error_kind": JSON($0.errorKind?.rawValue), "error": JSON($0.error),
      ]
    }
    return [
      "url": .string(hop.url.description), "method": .string(hop.method.string),
      "status": JSON(hop.response?.status), "address": JSON(hop.candidate?.address?.description),
      "dns_source": JSON(hop.candidate?.source.rawValue), "resolver": JSON(hop.candidate?.resolver),
      "phases": JSON(hop.phases), "certificate": JSON(hop.certificate),
      "attempts": .array(attempts),
      "cnames": .array((hop.candidate?.aliases ?? []).map(JSON.string)),
      "lookups": .array(lookups),
    ]
  }

  var rows: [CSVRow] {
    let candidate = record.hops.last?.candidate
    return [
      CSVRow([
        "url": .string(record.title), "exit_code": exitCode,
        "error": JSON(record.failure?.message), "status": JSON(record.status),
        "hops": .integer(record.hops.count), "address": JSON(candidate?.address?.description),
        "dns_source": JSON(candidate?.source.rawValue), "resolver": JSON(candidate?.resolver),
        "failed_checks": .string(checks.failedSummary),
      ]).adding(record.phases)
    ]
  }

  var suite: TestSuite {
    let transfer = TestCase(
      name: "transfer", time: record.phases[.total],
      failure: transferFailure.map { "(\($0.code.rawValue)) \($0.message)" })
    return TestSuite(name: record.title, cases: [transfer] + checks.map(\.testCase))
  }
}
