import Base
import IPDirect

/// Writes every report of one command, in the chosen format and to the chosen place. It runs
/// nothing: ordinary transfers and the diagnostic modes give it their results. The `Session` owns
/// it.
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
      throw Failure(.writeError, "Cannot write the report to '\(path)'", because: error)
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

  /// Call at the end of the run, also after Ctrl-C.
  package func finish() throws(Failure) { try writer.finish(file: file) }

  /// Reports the result of a diagnostic mode.
  func report(_ report: some Report) { writer.write(report, to: file ?? .standardOutput) }

  /// Reports several results, which share one `page` in the text format.
  func report(_ reports: [some Report], page: @autoclosure () -> Page) {
    guard writer.format != .text else { return writer.write(page(), to: file ?? .standardOutput) }
    for one in reports { report(one) }
  }

  /// The line would be mixed with the trace of `-v`, so it then shows nothing.
  func makeStatusLine(isTracing: Bool) -> StatusLine {
    StatusLine(on: showsProgress && !isTracing ? standardError : nil, environment: environment)
  }
}
