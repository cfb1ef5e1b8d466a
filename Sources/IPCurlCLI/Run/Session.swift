import Base
import Curl
import Diagnostics
import IPDirect

/// Runs a command line's transfers, one after another or side by side, on one engine.
final class Session {
  let settings: Settings
  let console: Console
  let engine: Engine
  let reporter: Reporter
  /// Standard output, if it is a terminal.
  let terminal: Terminal?
  private(set) var isStopping = false

  private let environment: Environment
  private let stylesHeaders: Bool
  private var meter: ProgressMeter?
  /// Those that still have transfers to give.
  private var waiting: ArraySlice<Batch>
  /// Those that have begun, and are not yet saved.
  private var open: [Batch] = []
  private var headerFiles: [ObjectIdentifier: File] = [:]
  private var jobs: [Job] = []
  private var startedJobs = 0
  private var nextStart: Seconds = 0
  private var isPausing = false
  private var finishedBytes = 0
  private var failure: Failure?
  /// A later success must not hide this failure.
  private var isFailureFinal = false

  private var limit: Int { settings.isParallel ? settings.parallelLimit : 1 }

  init(_ batches: [Batch], settings: Settings, console: Console, environment: Environment)
    throws(Failure)
  {
    waiting = batches[...]
    self.settings = settings
    self.console = console
    self.environment = environment
    terminal =
      File.standardOutput.isTerminal ? Terminal(.standardOutput, environment: environment) : nil
    stylesHeaders = settings.console.stylesHeaders
    let log = Log(warn: console.warn, trace: try Tracer(settings.console, console: console)?.record)
    engine = Engine(
      environment: environment, log: log,
      parallelism: settings.isParallel ? settings.parallelLimit : 1,
      usesHSTS: batches.contains { $0.operation.hstsFile != nil })
    let showsProgress = settings.console.showsMeter && !settings.console.isSilent
    reporter = try Reporter(
      format: settings.reportFormat, file: settings.reportFile, standardError: console.file,
      environment: environment,
      showsProgress: showsProgress,
      showsErrors: !settings.console.isSilent || settings.console.showsErrors)
    if showsProgress, !reporter.writesDataToStandardError {
      meter = ProgressMeter(
        console: console, loop: engine.loop, environment: environment,
        isBarOnly: settings.console.meterIsBar)
    }
  }

  /// Returns the failure that is the exit code. Each has been reported already.
  func run() -> Failure? {
    Signals.catchInterrupts()
    while !isStopping, !Signals.wasInterrupted, let batch = waiting.first {
      if batch.operation.diagnostics.mode == .transfer {
        startJobs()
        engine.loop.run { jobs.isEmpty && !isPausing }
      } else {
        waiting.removeFirst()
        DiagnosticRun(batch: batch, reporter: reporter, base: engine).run { note($0) }
      }
    }
    if Signals.wasInterrupted { stop(Failure(.interrupted, "Interrupted")) }
    meter?.stop(totalProgress, remark: jobCounts, succeeded: failure == nil)
    saveFinishedBatches(all: true)
    do {
      try reporter.finish()
    } catch {
      note(error)
    }
    if failure?.code != .interrupted {
      for entry in settings.operations.flatMap(\.request.resolveTable.unused).uniqued {
        console.warn("--resolve \(entry) went unused")
      }
    }
    engine.finish()
    return failure
  }

  func writer(to output: OutputFile, for target: Target, of batch: Batch) throws(Failure)
    -> ResponseWriter
  {
    ResponseWriter(
      output: output, target: target, batch: batch, headerFile: try headerFile(for: batch),
      terminal: terminal,
      stylesHeaders: stylesHeaders)
  }

  /// One `-D` file takes the headers of all the transfers of an operation.
  private func headerFile(for batch: Batch) throws(Failure) -> File? {
    guard let path = batch.operation.output.headerFile else { return nil }
    if path == "-" || path == "%" { return path == "-" ? .standardOutput : console.file }
    do {
      let file = try headerFiles[ObjectIdentifier(batch)] ?? File(path, .truncate)
      headerFiles[ObjectIdentifier(batch)] = file
      return file
    } catch {
      throw Failure(.writeError, "Cannot write headers to '\(path)': \(error)")
    }
  }

  /// Called before a job says anything of its result.
  func jobIsEnding(_ job: Job, succeeded: Bool) {
    if let meter, !settings.isParallel {
      meter.stop(job.progress, remark: "", succeeded: succeeded)
    }
  }

  private func startJobs() {
    while jobs.count < limit, !isStopping, !isPausing, let batch = waiting.first,
      batch.operation.diagnostics.mode == .transfer
    {
      do {
        if open.last !== batch {
          try engine.load(batch.operation)
          open.append(batch)
        }
        guard let target = try batch.nextTarget() else {
          waiting.removeFirst()
          saveFinishedBatches()
          continue
        }
        guard nextStart > Clock.now else {
          start(target, of: batch)
          continue
        }
        isPausing = true
        engine.loop.at(nextStart) { [self] in
          isPausing = false
          start(target, of: batch)
          startJobs()
        }
      } catch {
        note(error)
        isStopping = true
      }
    }
  }

  private func start(_ target: Target, of batch: Batch) {
    guard !isStopping else { return }
    let job = Job(target, of: batch, serial: startedJobs, session: self) { [unowned self] in
      ended($0, failure: $1)
    }
    jobs.append(job)
    startedJobs += 1
    nextStart = settings.interval.map { Clock.now + $0 } ?? 0
    job.start()
    guard let meter, !meter.isRunning, !job.writesToTerminal else { return }
    meter.start { [unowned self] in (totalProgress, settings.isParallel ? jobCounts : "") }
  }

  private func ended(_ job: Job, failure result: Failure?) {
    if let index = jobs.firstIndex(where: { $0 === job }) { jobs.remove(at: index) }
    if settings.isParallel, meter != nil {
      finishedBytes += job.progress.downloaded + job.progress.uploaded
    }
    // curl's exit code is the last transfer's. A gate in CI must not pass on that account.
    if !isFailureFinal {
      failure = result
      isFailureFinal =
        result != nil && (settings.isParallel || !job.batch.operation.diagnostics.checks.isEmpty)
    }
    // Nobody is left to read what further transfers would write.
    let isPipeClosed =
      result?.code == .writeError && result?.message.hasSuffix("\(SystemError.brokenPipe)") == true
    if result != nil, settings.failsEarly || isPipeClosed, !isStopping {
      isFailureFinal = true
      stop(Failure(.aborted, "Transfer stopped, because another failed"))
    }
    saveFinishedBatches()
    startJobs()
  }

  private func stop(_ cause: Failure) {
    isStopping = true
    if cause.code == .interrupted {
      failure = cause
      isFailureFinal = true
    }
    for job in jobs { job.cancel(cause) }
  }

  private func note(_ problem: Failure) {
    if problem.code != .interrupted { console.report(problem) }
    if !isFailureFinal {
      failure = problem
      isFailureFinal = true
    }
    if settings.failsEarly { isStopping = true }
  }

  private func saveFinishedBatches(all: Bool = false) {
    for batch in open
    where all || (batch !== waiting.first && !jobs.contains { $0.batch === batch }) {
      open.removeAll { $0 === batch }
      headerFiles[ObjectIdentifier(batch)] = nil
      // As in curl, a jar that cannot be written does not fail the transfer.
      do {
        try batch.operation.cookieJar.map(engine.cookies.save)
      } catch {
        console.warn(error.message)
      }
      do {
        try engine.hsts?.save()
      } catch {
        console.warn(error.message)
      }
    }
  }

  private var jobCounts: String {
    "\(startedJobs - jobs.count) done" + (jobs.isEmpty ? "" : ", \(jobs.count) live")
  }

  private var totalProgress: Progress {
    guard settings.isParallel else { return jobs.first?.progress ?? Progress() }
    var total = Progress()
    let parts = jobs.map(\.progress)
    total.downloaded = parts.reduce(finishedBytes) { $0 &+ $1.downloaded &+ $1.uploaded }
    // The whole is known only once every transfer has begun and told its size.
    if waiting.isEmpty, parts.allSatisfy({ $0.total != nil }) {
      total.downloadSize = parts.reduce(finishedBytes) { $0 &+ ($1.total ?? 0) }
    }
    return total
  }
}

extension Engine {
  /// Takes in what an operation adds to the state that transfers share.
  func load(_ operation: Operation) throws(Failure) {

    for path in operation.cookieFiles {
      try cookies.load(path, dropsSessionCookies: operation.dropsSessionCookies, warn: log.warn)
    }
    if let path = operation.hstsFile { try hsts?.load(path) }
  }
}
