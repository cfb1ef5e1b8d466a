import Base
import Curl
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
    self.standardError = standardError
    self.environment = environment
    self.showsProgress = showsProgress
    self.showsErrors = showsErrors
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
      writer.write(report.page(showsFailure: false), to: standardError)
    } else if !checks.isEmpty, checks.failure == nil ? showsProgress : showsErrors {
      writer.write(report.checksPage, to: standardError, isSeparated: false)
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
    let lookupLog = Log(
      warn: { text in
        status.clear()
        log.warn(text)
      }, trace: log.trace)
    let lookup = try NameLookup(
      engine: try makeEngine(lookupLog), options: options, trust: trust,
      baseline: diagnostics.baseline)
    let reports = lookup.lookUp(names, asksAll: diagnostics.asksAll, status: status)
    status.clear()
    if writer.format == .text {
      writer.write(reports.page, to: file ?? .standardOutput)
    } else {
      for report in reports { writer.write(report, to: file ?? .standardOutput) }
    }
    try conclude(reports.failure)
  }

  /// `--compare`. Throws if a route never worked, or a check failed.
  package func compare(
    makeRequest: () throws(Failure) -> Request, diagnostics: DiagnosticOptions, retry: RetryPolicy,
    makeEngine: (Log) throws(Failure) -> Engine, log: Log
  ) throws(Failure) {
    try publish(retry: retry, log: log) { status throws(Failure) in
      try CompareCommand(diagnostics, log: log, status: status)
        .run(makeRequest: makeRequest, makeEngine: makeEngine)
    }
  }

  /// `--probe`. Throws if an address is bad, or a check failed.
  package func probe(
    makeRequest: () throws(Failure) -> Request, diagnostics: DiagnosticOptions, retry: RetryPolicy,
    makeEngine: (Log) throws(Failure) -> Engine, log: Log
  ) throws(Failure) {
    try publish(retry: retry, log: log) { status throws(Failure) in
      try ProbeCommand(diagnostics, log: log, status: status)
        .run(makeRequest: makeRequest, makeEngine: makeEngine)
    }
  }

  /// Call at the end of the run, also after Ctrl-C.
  package func finish() throws(Failure) { try writer.finish(file: file) }

  /// Examines a URL until it passes or `retry` gives up, and reports the last try.
  private func publish(
    retry: RetryPolicy, log: Log, _ run: (StatusLine) throws(Failure) -> any RepeatableReport
  ) throws(Failure) {
    let started = Clock.now
    for retries in 0... {
      let status = statusLine(beside: log)
      defer { status.clear() }
      let report = try run(status)
      status.clear()
      if let failure = report.failure, !Signals.wasInterrupted,
        let delay = retry.delay(
          after: TransferRecord(url: report.url, failure: failure), retries: retries,
          elapsed: Clock.now - started)
      {
        log.warn("(\(failure.code.rawValue)) \(failure.message). Will retry in \(delay.fixed(1)) s")
        EventLoop(idleConnections: 0).pause(for: delay)
        if !Signals.wasInterrupted { continue }
      }
      writer.write(report, to: file ?? .standardOutput)
      return try conclude(report.failure)
    }
  }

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
