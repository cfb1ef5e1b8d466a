import Base

/// One report of a run: a format, and the place that it is written to. A write that fails is kept
/// in `failure`. The `Reporter` owns it.
final class ReportOutput {
  private enum Place {
    /// Standard output or standard error, as each record asks.
    case console
    case stream(File)
    case file(ReportFile)
    case appended(AppendedReport)
  }

  let kind: ReportFormat
  private let path: Bytes?
  private let place: Place
  private let environment: Environment
  private let isWatching: Bool
  private let writer: QueuedWriter
  /// Made for the first record, and for a snapshot again in each round.
  private var format: (any Format)?
  /// Where the last record went, for the text that ends the report.
  private var lastFile: File?
  private var hasWrittenRound = false
  private var writeFailure: Failure?

  /// Tries the file at once, so that a bad path stops the run before any traffic. Without a path it
  /// writes to the console.
  init(
    _ output: ReportSettings.Output, isWatching: Bool, queues: WriteQueues, environment: Environment
  )
    throws(Failure)
  {
    kind = output.format
    path = output.path
    writer = QueuedWriter(in: queues)
    self.isWatching = isWatching
    self.environment = environment
    guard let path else {
      place = .console
      return
    }
    if output.appends, path != "-", FileSystem.replaceableFile(at: path) != nil {
      place = .appended(try AppendedReport(at: path, hasHeader: kind != .json))
      return
    }
    do throws(SystemError) {
      if path == "-" {
        place = .stream(.standardOutput)
      } else if let target = FileSystem.replaceableFile(at: path) {
        place = .file(try ReportFile(at: target))
      } else {
        place = .stream(try File(path, output.appends ? .append : .truncate))
      }
    } catch {
      throw Failure(.writeError, "Cannot write the report to '\(path)'", because: error)
    }
    if case .stream(let file) = place { lastFile = file }
  }

  private var isAppended: Bool { if case .appended = place { true } else { false } }

  var isConsole: Bool { if case .console = place { true } else { false } }

  /// What has gone to its file. `nil` unless that is a regular one.
  var summary: String? {
    switch place {
    case .file(let file):
      "\(file.isWritten ? "the \(kind.name) report" : "nothing") to '\(path ?? "")'"
    case .appended(let report): "\(report.lineCount.counting("more line")) to '\(path ?? "")'"
    case .console, .stream: nil
    }
  }

  var failure: Failure? { writeFailure ?? writer.failure.map(Self.failure) }

  /// Returns what the format leaves out of the record.
  func add(_ record: ReportRecord, console: File) -> [String] {
    if isConsole { lastFile = console }
    // Taking the format out first keeps what it has collected from being copied.
    var current = format.take() ?? makeFormat()
    let text = current.add(record)
    if !text.isEmpty { write(text, by: current) }
    // Each text for a shared file must bring its own header.
    format = isAppended ? nil : current
    return current.omissions(in: record)
  }

  /// Call after each whole round of `--watch`.
  func endRound() {
    guard kind.isSnapshot else { return }
    writeEnding()
    hasWrittenRound = true
  }

  /// A file gets a whole document even if nothing was reported. But a snapshot of part of a run does
  /// not replace an earlier one.
  func finish() {
    guard !kind.isSnapshot || (!hasWrittenRound && format != nil && !Signals.wasInterrupted) else {
      return
    }
    writeEnding()
    if !writer.isDrained { writer.queues.drain() }
  }

  private func makeFormat() -> any Format {
    let usesColour = lastFile.map { Terminal($0, environment: environment).usesColour } ?? false
    var setting = FormatSetting(usesColour: usesColour, isWatching: isWatching)
    if case .file(let file) = place { setting.readEarlierReport = { file.contents } }
    return kind.make(setting)
  }

  private func writeEnding() {
    var ended = format.take() ?? makeFormat()
    let text = ended.finish()
    guard case .file(let file) = place else { return write(text, by: nil) }
    if kind.isSnapshot {
      noteFailure { () throws(SystemError) in try file.replace(with: Bytes(text)) }
    } else if !text.isEmpty || !(file.isWritten || Signals.wasInterrupted) {
      write(text, by: nil)
    }
  }

  /// - Parameter format: As it is after this text, unless that is the end of the report.
  private func write(_ text: String, by format: (any Format)?) {
    if case .appended(let report) = place, !text.isEmpty {
      do {
        try report.append(Bytes(text))
      } catch {
        writeFailure = writeFailure ?? error
      }
    }
    noteFailure { () throws(SystemError) in
      if case .file(let file) = place {
        var ended = format
        try file.append(Bytes(text), ending: Bytes(ended?.finish() ?? ""))
      } else if let lastFile, !text.isEmpty {
        try writer.write(Bytes(text), to: lastFile)
      }
    }
  }

  private func noteFailure(of write: () throws(SystemError) -> Void) {
    do {
      try write()
    } catch {
      writeFailure = writeFailure ?? Self.failure(error)
    }
  }

  private static func failure(_ error: SystemError) -> Failure {
    Failure(.writeError, "Cannot write the report", because: error)
  }
}
