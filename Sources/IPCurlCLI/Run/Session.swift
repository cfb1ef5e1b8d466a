import Base
import Connect
import Diagnostics
import IPDirect

/// Runs one command line on a `Transport`.
///
/// It owns the command's `Client`, and connects the parts of the run: the `Scheduler` starts the
/// jobs, `BatchFiles` keeps their shared files, `RunProgress` shows the meter, the `Reporter`
/// writes reports, and `ExitStatus` picks the exit code.
final class Session {
  let settings: Settings
  let client: Client
  let console: Console
  let reporter: Reporter
  private(set) lazy var files = BatchFiles(of: self)
  /// Writes the output of `-w`, `--etag-save -` and `-c -`, which no job waits for.
  let summaryWriter: QueuedWriter
  /// Standard output, if it is a terminal.
  let terminal: Terminal?
  /// Whether the names of headers are bold there.
  let stylesHeaders: Bool
  let pacer: Pacer
  private(set) var progress: RunProgress?
  private let batches: [Batch]
  private lazy var scheduler = Scheduler(batches, limit: settings.transferLimit, for: self)
  private var status = ExitStatus()

  init(
    _ batches: [Batch], settings: Settings, transport: Transport, console: Console,
    environment: Environment
  ) throws(Failure) {
    self.settings = settings
    self.batches = batches
    self.console = console
    pacer = Pacer(interval: settings.interval)
    let log = Log(warn: console.warn, trace: try Tracer(settings.console, console: console)?.record)
    client = Client(
      transport: transport, environment: environment, log: log,
      usesHSTS: batches.contains { $0.operation.hstsFile != nil })
    client.loop.output = console.output
    let showsProgress = settings.console.showsMeter && !settings.console.isSilent
    reporter = try Reporter(
      settings.reports,
      isWatching: batches.contains { $0.operation.diagnostics.watchInterval != nil },
      standardError: console.file, queues: console.output,
      environment: environment, log: log, showsProgress: showsProgress,
      showsErrors: !settings.console.isSilent || settings.console.showsErrors)
    terminal =
      File.standardOutput.isTerminal ? Terminal(.standardOutput, environment: environment) : nil
    stylesHeaders = settings.console.stylesHeaders && terminal?.usesColour == true
    summaryWriter = QueuedWriter(in: console.output, letsReaderLeave: true)
    if showsProgress, !reporter.writesDataToStandardError {
      let meter = ProgressMeter(
        console: console, loop: client.loop, environment: environment,
        isBarOnly: settings.console.meterIsBar)
      progress = RunProgress(meter: meter, scheduler: scheduler, isParallel: settings.isParallel)
    }
  }

  /// Returns the failure that is the exit code. Each has been reported already.
  func run() -> Failure? {
    Signals.catchInterrupts()
    while !scheduler.isStopped, !Signals.wasInterrupted, let batch = scheduler.nextBatch {
      if batch.operation.diagnostics.isOrdinary {
        scheduler.runTransfers()
      } else {
        scheduler.skipBatch()
        DiagnosticRun(batch: batch, session: self).run()
      }
    }
    if Signals.wasInterrupted {
      status.record(.interruption, isFinal: true)
      scheduler.cancel(.interruption)
    }
    finish()
    return status.failure
  }

  private func finish() {
    progress?.finish(succeeded: status.failure == nil)
    closeBatches { _ in true }
    do {
      try reporter.finish()
    } catch {
      report(error)
    }
    if status.failure?.code != .interrupted {
      let unused = settings.operations.flatMap {
        $0.resolveEntries.filter($0.request.resolveTable.wentUnused)
      }
      for entry in unused.map(\.server).uniqued {
        console.warn("--resolve \(entry) went unused")
      }
    }
    client.finish()
    console.output.drain()
    if let failure = summaryWriter.lateFailure, status.failure == nil { report(failure) }
  }

  /// For a failure that no job has reported.
  func report(_ failure: Failure) {
    if failure.code != .interrupted { console.report(failure) }
    status.record(failure, isFinal: true)
    if settings.failsEarly { scheduler.stop() }
  }

  func closeFinishedBatches() { closeBatches { !scheduler.isActive($0) } }

  private func closeBatches(where hasFinished: (Batch) -> Bool) {
    // A transfer that has failed keeps its own exit code.
    for failure in files.close(where: hasFinished) {
      console.report(failure)
      status.record(status.failure ?? failure, isFinal: true)
      if settings.failsEarly { scheduler.stop() }
    }
  }

  func jobEnded(_ job: any Job, failure: Failure?) {
    scheduler.remove(job)
    // Once the reader of our output has gone, further transfers would be wasted.
    let isPipeClosed = failure?.systemError == .brokenPipe
    let stopsRun = failure != nil && (settings.failsEarly || isPipeClosed) && !scheduler.isStopped
    let hasChecks = !job.batch.operation.diagnostics.checks.isEmpty
    status.record(failure, isFinal: settings.isParallel || hasChecks || stopsRun)
    if stopsRun { scheduler.cancel(Failure(.aborted, "Transfer stopped, because another failed")) }
    closeFinishedBatches()
  }
}
