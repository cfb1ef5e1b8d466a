import Base
import IPDirect

/// A response header that `--report-header` names.
struct ReportedHeader: CustomStringConvertible {
  /// A longer value is cut.
  private static let valueLimit = 4096

  /// As the user spelled it.
  let name: String
  /// All its values, with secrets masked. `nil` if the response has none.
  let value: String?

  init(_ name: Bytes, in record: TransferRecord) {
    let values = record.hops.last?.response?.headers.values(name) ?? []
    self.name = name.string
    value =
      values.isEmpty
      ? nil : values.map { $0.masked(as: name) }.joined(by: ", ").taking(Self.valueLimit).string
  }

  var description: String { "\(name): \(value ?? "(none)")" }
}

/// One transfer and its checks.
struct TransferResult {
  /// Its failure is that of the checks, if it has none of its own.
  let record: TransferRecord
  let checks: [CheckResult]
  let headers: [ReportedHeader]
  /// Whether certificates were verified for the URL's own name.
  let verifiesName: Bool
  let notes: [String]

  init(
    _ record: TransferRecord, checks: [CheckResult], options: DiagnosticOptions, verifiesName: Bool
  ) {
    self.record = record
    self.checks = checks
    self.verifiesName = verifiesName
    headers = options.reportedHeaders.map { ReportedHeader($0, in: record) }
    notes = RouteNotes.all(for: [record], checks: options.checks)
  }

  var exitCode: Int { Int(record.failure?.code.rawValue ?? 0) }

  /// What went wrong, unless one of the checks says that.
  var transferFailure: Failure? {
    record.failure?.code == .checkFailed && checks.failure != nil ? nil : record.failure
  }

  /// That of the first hop, which is the one to the URL's host.
  var address: IPAddress? { record.hops.first?.candidate?.address }
}
