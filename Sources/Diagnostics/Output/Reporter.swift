import Base
import Connect
import IPDirect

/// Passes every record of one command to each of its reports, and says on stderr what the user
/// would otherwise miss. It runs nothing. The `Session` owns it.
package final class Reporter {
  let label: String?
  private let outputs: [ReportOutput]
  /// A report was asked for, so that ordinary transfers are reported too.
  private let reportsTransfers: Bool
  private let standardError: File
  private let environment: Environment
  private let log: Log
  private let showsProgress: Bool
  private let showsErrors: Bool
  let writer: QueuedWriter
  private var hasWrittenPage = false
  private var hasRunMode = false
  private var writeError: SystemError?

  /// Tries the files at once, so that a bad path stops the run before any traffic.
  package init(
    _ settings: ReportSettings, isWatching: Bool, standardError: File, queues: WriteQueues,
    environment: Environment,
    log: Log, showsProgress: Bool, showsErrors: Bool
  ) throws(Failure) {
    reportsTransfers = settings.isAskedFor
    label = settings.label
    self.standardError = standardError
    self.environment = environment
    self.log = log
    writer = QueuedWriter(in: queues)
    self.showsProgress = showsProgress
    self.showsErrors = showsErrors
    outputs = try settings.outputs.map { output throws(Failure) in
      try ReportOutput(output, isWatching: isWatching, queues: queues, environment: environment)
    }
  }

  /// Whether an ordinary transfer's report goes to stderr in a format that a program will read.
  package var writesDataToStandardError: Bool { console.map { $0.kind != .text } ?? false }

  var writesHosts: Bool { outputs.contains { $0.kind == .hosts } }

  /// Set once a report could not be written.
  var failure: Failure? {
    outputs.lazy.compactMap(\.failure).first
      ?? (writeError ?? writer.failure).map {
        Failure(.writeError, "Cannot write the report", because: $0)
      }
  }

  /// Reports an ordinary transfer, after its last try.
  package func report(
    _ record: TransferRecord, checks: [CheckResult], options: DiagnosticOptions, verifiesName: Bool
  ) {
    let showsHeaders = !options.reportedHeaders.isEmpty
    guard reportsTransfers || options.showsTiming || !checks.isEmpty || showsHeaders else { return }
    let transfer = TransferResult(
      record, checks: checks, options: options, verifiesName: verifiesName)
    if reportsTransfers {
      let started = Clock.wall - (record.hops.first.map { Clock.now - $0.timestamps.started } ?? 0)
      write(ReportRecord(content: .transfer(transfer), time: started), console: standardError)
      guard !consoleShowsAll else { return }
    }
    let showsChecks = !checks.isEmpty && (checks.failure == nil ? showsProgress : showsErrors)
    if options.showsTiming {
      show(transfer.page(showsFailure: false), isSeparated: true)
    } else if showsChecks || (showsHeaders && !reportsTransfers) {
      show(transfer.page(showsTimes: false, showsFailure: false))
    }
  }

  /// Reports a record of a diagnostic mode.
  func report(_ record: ReportRecord, showsTiming: Bool = false) {
    hasRunMode = true
    write(record, console: .standardOutput)
    if showsTiming, case .transfer(let transfer) = record.content {
      return show(transfer.page(showsFailure: true), isSeparated: true)
    }
    guard showsErrors, !consoleShowsAll else { return }
    switch record.content {
    case .transfer(let transfer) where transfer.record.failure != nil:
      show(transfer.page(showsTimes: false, showsFailure: true))
    case .probe(let judged) where judged.failure != nil: show(judged.failurePage)
    case .comparison(let comparison) where comparison.results.failure != nil:
      show(comparison.failurePage)
    default: break
    }
  }

  /// Call after each whole round of `--watch`. It waits for the readers of pipes, so that reports
  /// do not pile up in memory.
  func endRound() {
    for output in outputs { output.endRound() }
    writer.queues.drain()
  }

  /// Call at the end of the run, also after Ctrl-C.
  package func finish() throws(Failure) {
    for output in outputs { output.finish() }
    if failure == nil { sayWhatWasWritten() }
    if !writer.isDrained { writer.queues.drain() }
    if let failure { throw failure }
  }

  /// A mode that has written only to files would otherwise end without a word.
  private func sayWhatWasWritten() {
    guard hasRunMode, showsProgress, standardError.isTerminal,
      case let summaries = outputs.compactMap(\.summary),
      summaries.count == outputs.count
    else { return }
    var page = Page()
    page.add(line: [Span("Wrote \(summaries.joined(separator: ", and ")).")])
    show(page)
  }

  /// The line would be mixed with the trace of `-v`, so it then shows nothing.
  func makeStatusLine(isShown: Bool) -> StatusLine {
    let isShown = isShown && showsProgress && log.trace == nil
    return StatusLine(on: isShown ? standardError : nil, environment: environment)
  }

  private var console: ReportOutput? { outputs.first(where: \.isConsole) }

  /// Whether a report on the console has the times and the checks, so that no page need repeat them.
  private var consoleShowsAll: Bool { console?.kind.isSnapshot == false }

  private func write(_ record: ReportRecord, console: File) {
    var record = record
    record.label = label
    for output in outputs {
      for omission in output.add(record, console: console) { log.warnOnce(omission) }
    }
  }

  /// `isSeparated` puts an empty line between this page and the one before.
  private func show(_ page: Page, isSeparated: Bool = false) {
    let text = page.text(inColour: Terminal(standardError, environment: environment).usesColour)
    do {
      try writer.write(Bytes((hasWrittenPage && isSeparated ? "\n" : "") + text), to: standardError)
    } catch {
      writeError = error
    }
    hasWrittenPage = true
  }
}
