import Base

/// One report of a run: a format, and the place that it is written to. A write that fails is kept
/// in `failure`. The `Reporter` owns it.
final class ReportOutput {
  private enum Place {
    /// Standard output or standard error, as each record asks.
    case console
    case stream(File)
    /// A file that is replaced by rename, so that a reader never sees half of it.
    case replaced(Bytes)
  }

  let kind: ReportFormat
  private let place: Place
  private let environment: Environment
  private let isWatching: Bool
  private let writer = QueuedWriter()
  /// Made for the first record, and for a snapshot again in each round.
  private var format: (any Format)?
  /// Where the last record went, for the text that ends the report.
  private var lastFile: File?
  private var hasWrittenRound = false
  private var writeFailure: Failure?

  /// Opens the file at once, so that a bad path stops the run before any traffic. Without a path it
  /// writes to the console.
  init(_ kind: ReportFormat, path: Bytes?, isWatching: Bool, environment: Environment)
    throws(Failure)
  {
    self.kind = kind
    self.isWatching = isWatching
    self.environment = environment
    guard let path else {
      place = .console
      return
    }
    do throws(SystemError) {
      if path == "-" {
        place = .stream(.standardOutput)
      } else if kind.isSnapshot, FileSystem.status(of: path)?.isRegular != false {
        let trial = FileSystem.temporaryName(beside: FileSystem.resolved(path))
        _ = try File(trial, .createNew)
        FileSystem.remove(trial)
        place = .replaced(path)
      } else {
        place = .stream(try File(path, .truncate))
      }
    } catch {
      throw Failure(.writeError, "Cannot write the report to '\(path)'", because: error)
    }
    if case .stream(let file) = place { lastFile = file }
  }

  var isConsole: Bool { if case .console = place { true } else { false } }

  var failure: Failure? { writeFailure ?? writer.failure.map(Self.failure) }

  /// Returns what the format leaves out of the record.
  func add(_ record: Record, console: File) -> [String] {
    if isConsole { lastFile = console }
    // Taking the format out first keeps what it has collected from being copied.
    var current = format.take() ?? makeFormat()
    write(current.add(record))
    format = current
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
    if !writer.isDrained { WriteQueue.drainAll() }
  }

  private func makeFormat() -> any Format {
    let usesColour = lastFile.map { Terminal($0, environment: environment).usesColour } ?? false
    return kind.make(FormatSetting(usesColour: usesColour, isWatching: isWatching))
  }

  private func writeEnding() {
    var ended = format.take() ?? makeFormat()
    let text = ended.finish()
    guard case .replaced(let path) = place else { return write(text) }
    do {
      try FileSystem.save(Bytes(text), to: path, permissions: 0o666)
    } catch {
      writeFailure = writeFailure ?? Self.failure(error)
    }
  }

  private func write(_ text: String) {
    guard let lastFile, !text.isEmpty else { return }
    do {
      try writer.write(Bytes(text), to: lastFile)
    } catch {
      writeFailure = writeFailure ?? Self.failure(error)
    }
  }

  private static func failure(_ error: SystemError) -> Failure {
    Failure(.writeError, "Cannot write the report", because: error)
  }
}
