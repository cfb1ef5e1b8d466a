import Base

/// Writes a run's reports in one format. A write that fails is kept for `finish` to throw.
final class ReportWriter {
  let format: ReportFormat
  private let environment: Environment
  private let writer = QueuedWriter()
  private var lastHeader: String?
  private var hasWrittenPage = false
  /// JUnit starts with its totals, so it is written last.
  private var suites: [TestSuite] = []
  private var suiteOutput: File?
  private var failure: Failure?

  init(format: ReportFormat, environment: Environment) {
    self.format = format
    self.environment = environment
  }

  func write(_ report: some Report, to output: File) {
    switch format {
    case .text: write(report.page, to: output)
    case .json: write(report.json.text + "\n", to: output)
    case .csv:
      let rows = report.rows
      guard let header = rows.first?.header else { return }
      write((header == lastHeader ? "" : header) + rows.map(\.line).joined(), to: output)
      lastHeader = header
    case .junit:
      suites.append(report.suite)
      suiteOutput = output
    }
  }

  /// `isSeparated` puts an empty line between this page and the one before.
  func write(_ page: Page, to output: File, isSeparated: Bool = true) {
    let text = page.text(inColour: Terminal(output, environment: environment).usesColour)
    write((hasWrittenPage && isSeparated ? "\n" : "") + text, to: output)
    hasWrittenPage = true
  }

  /// `file` gets a whole JUnit document even if nothing was reported.
  func finish(file: File?) throws(Failure) {
    if format == .junit, let output = file ?? suiteOutput {
      write(TestSuite.document(suites), to: output)
    }
    if !writer.isDrained { WriteQueue.drainAll() }
    if let error = writer.failure { record(error) }
    if let failure { throw failure }
  }

  private func write(_ text: String, to output: File) {
    do {
      try writer.write(Bytes(text), to: output)
    } catch {
      record(error)
    }
  }

  private func record(_ error: SystemError) {
    failure = failure ?? Failure(.writeError, "Cannot write the report", because: error)
  }
}
