import Base
import IPDirect
import TLS

/// Runs the diagnostic modes and writes every report of one run.
package final class Reporter {
  private let writer: ReportWriter
  private let file: File?
  /// `--report` or `--report-file` was given, so that ordinary transfers are reported too.
  private let reportsTransfers: Bool
  private let standardError: File
  private let environment: Environment
  private let showsProgress: Bool
  private let showsErrors: Bool

  /// Opens `file` at once, so that a bad path stops the run before any traffic.
  package init(
    format: ReportFormat?, file path: Bytes?, standardError: File, environment: Environment,
    showsProgress: Bool, showsErrors: Bool
  ) throws(Failure) {
    writer = ReportWriter(format: format ?? ReportFormat(fileName: path), environment: environment)
    reportsTransfers = format != nil || path != nil
    (self.standardError, self.environment) = (standardError, environment)
    (self.showsProgress, self.showsErrors) = (showsProgress, showsErrors)
    guard let path else {
      file = nil
      return
    }
    do {
      file = path == "-" ? .standardOutput : try File(path, .truncate)
    } catch {
      throw Failure(.writeError, "Cannot write the report to '\(path)': \(error)")
    }
  }

  /// Whether an ordinary transfer's report goes to stderr in a format that a program will read.
  package var writesDataToStandardError: Bool { file == nil && writer.format != .text }

  /// Reports an ordinary transfer, after its last try.
  package func report(_ record: TransferRecord, checks: [CheckResult], options: DiagnosticOptions) {
    guard reportsTransfers || options.showsTiming || !checks.isEmpty else { return }
    let report = TransferReport(record: record, checks: checks)
    if reportsTransfers { writer.write(report, to: file ?? standardError) }
    // A report on stderr already holds all that the lines below would say.
    guard !reportsTransfers || file != nil else { return }
    if options.showsTiming {
      writer.write(report.page, to: standardError)
    } else if !checks.isEmpty, checks.failure == nil ? showsProgress : showsErrors {
      writer.write(report.checksPage, to: standardError)
    }
  }

  /// `--lookup`. Throws if a name has no address.
  package func lookUp(
    _ names: [Bytes], options: RequestOptions, trust: TrustPolicy, diagnostics: DiagnosticOptions,
    makeEngine: (Log) throws(Failure) -> Engine, log: Log
  ) throws(Failure) {
    guard options.addresses.isEmpty else {
      throw Failure(.usage, "option --ip: it leaves nothing for --lookup to look up")
    }
    let status = statusLine(beside: log)
    var log = log
    log.warn = { [warn = log.warn] in
      status.clear()
      warn($0)
    }
    let inquiry = try NameInquiry(
      engine: try makeEngine(log), options: options, trust: trust, baseline: diagnostics.baseline)
    let reports = inquiry.lookUp(names, asksAll: diagnostics.asksAll, status: status)
    status.clear()
    if writer.format == .text {
      writer.write(reports.page, to: file ?? .standardOutput)
    } else {
      for report in reports { writer.write(report, to: file ?? .standardOutput) }
    }
    try conclude(reports.failure)
  }

  /// `--compare`. Throws if nothing could be compared, or a check failed.
  package func compare(
    makeRequest: () throws(Failure) -> Request, diagnostics: DiagnosticOptions,
    makeEngine: (Log) throws(Failure) -> Engine, log: Log
  ) throws(Failure) {
    let status = statusLine(beside: log)
    defer { status.clear() }
    let comparer = Comparer(diagnostics, log: log, status: status)
    let comparison = try comparer.run(makeRequest: makeRequest, makeEngine: makeEngine)
    status.clear()
    writer.write(comparison, to: file ?? .standardOutput)
    try conclude(comparison.failure)
  }

  /// `--probe`. Throws if an address is bad, or a check failed.
  package func probe(
    makeRequest: () throws(Failure) -> Request, diagnostics: DiagnosticOptions,
    makeEngine: (Log) throws(Failure) -> Engine, log: Log
  ) throws(Failure) {
    let status = statusLine(beside: log)
    defer { status.clear() }
    let prober = Prober(diagnostics, log: log, status: status)
    let probe = try prober.run(makeRequest: makeRequest, makeEngine: makeEngine)
    status.clear()
    writer.write(probe, to: file ?? .standardOutput)
    try conclude(probe.failure)
  }

  /// Call at the end of the run, also after Ctrl-C.
  package func finish() throws(Failure) { try writer.finish(file: file) }

  private func statusLine(beside log: Log) -> StatusLine {
    StatusLine(
      on: showsProgress && log.trace == nil ? standardError : nil, environment: environment)
  }

  private func conclude(_ failure: Failure?) throws(Failure) {
    if Signals.wasInterrupted { throw .interruption }
    if let failure { throw failure }
  }
}

extension Failure {
  static var interruption: Failure { Failure(.interrupted, "Interrupted") }
}
