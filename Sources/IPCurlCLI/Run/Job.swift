import Base
import Curl
import Diagnostics
import IPDirect

/// Whoever runs the jobs. Both calls come from the loop, or from `Job.cancel`.
protocol JobDelegate: AnyObject {
  /// Called before the job prints anything of its result.
  func jobIsEnding(_ job: Job, succeeded: Bool)
  func jobEnded(_ job: Job, failure: Failure?)
}

/// One URL's transfer, with its retries, its output file, its checks and its `-w` line.
///
/// It is transferring, waiting for the reader of its output, or waiting for a retry, until it ends
/// once. The `Scheduler` owns it until
/// then.
final class Job {
  private static let stalledReaderLimit: Seconds = 1

  let batch: Batch
  private let target: Target
  private let serial: Int
  private let context: JobContext
  private unowned let delegate: any JobDelegate
  private let started = Clock.now

  private var request: Request?
  private var writer: ResponseWriter?
  private var transfer: Transfer?
  private var retries = 0
  private var mayRetry = true
  /// Set while it waits for a retry, or for the reader of its output.
  private var wait: EventLoop.Token?
  /// Set while it waits for the reader after `--max-time`.
  private var drainLimit: EventLoop.Token?
  private var lastProgress = Progress()

  private var operation: Operation { batch.operation }
  private var console: Console { context.console }

  init(
    _ target: Target, of batch: Batch, serial: Int, context: JobContext, delegate: any JobDelegate
  ) {
    self.target = target
    self.batch = batch
    self.serial = serial
    self.context = context
    self.delegate = delegate
  }

  /// It includes the bytes that a resumed download already had.
  var progress: Progress {
    var progress = transfer?.progress ?? lastProgress
    if transfer == nil, retries > 0 { progress.wait = .retry }
    if let offset = writer?.output.resumeOffset, let size = progress.downloadSize,
      offset < Int.max - size
    {
      progress.downloaded += offset
      progress.downloadSize = size + offset
    }
    return progress
  }

  /// A meter would garble a body on the same terminal.
  var writesToTerminal: Bool { writer?.output.isStandardOutput == true && context.terminal != nil }

  func start() {
    do {
      guard try prepare() else { return endSoon(nil) }
      send()
    } catch {
      endSoon(error)
    }
  }

  func forbidRetries() { mayRetry = false }

  func cancel(_ failure: Failure) {
    context.client.loop.cancel(wait)
    context.client.loop.cancel(drainLimit)
    writer?.output.writer.discard()
    if let transfer { transfer.cancel(failure) } else { end(failure) }
  }

  /// False if there is nothing to do.
  private func prepare() throws(Failure) -> Bool {
    var request = try batch.request(for: target)
    request.serial = serial
    self.request = request
    let output = try OutputFile(for: target, url: request.url, settings: operation.output)
    writer = ResponseWriter(
      output: output, target: target, batch: batch,
      headerFile: try context.files.headerFile(for: batch), terminal: context.terminal,
      stylesHeaders: context.stylesHeaders)
    if operation.output.skipsExisting, output.exists {
      console.warn("skipping the transfer: '\(output.path ?? "")' exists")
      return false
    }
    try output.createDirectories()
    if let path = operation.output.etagFile, path != "-" {
      try operation.output.createDirectories(for: path)
      do {
        _ = try File(path, .append)
      } catch {
        // The code that curl gives.
        throw Failure(.readError, "Cannot write the ETag file '\(path)': \(error)")
      }
    }
    if case .automatic = operation.output.resume, target.upload != nil {
      request.options.resumeOffset = -1
    } else if output.resumeOffset > 0 {
      request.options.resumeOffset = output.resumeOffset
    }
    writer?.isResumable = operation.retry.limit > 0 && request.isPlainGET
    self.request = request
    return true
  }

  private func send() {
    guard let request, let writer else { return }
    let checks = operation.diagnostics.checks
    writer.checkRun = checks.isEmpty ? nil : CheckRun(checks)
    do {
      // The checks of a resumed download are about the whole file.
      if let run = writer.checkRun, run.readsBody, request.isPlainGET {
        try writer.output.readKeptBytes(run.received)
      }
    } catch {
      return endSoon(error)
    }
    transfer = context.client.start(request, observer: writer) { [self] in transferEnded($0) }
  }

  /// The try is over only once a pipe has taken all of its output.
  private func transferEnded(_ record: TransferRecord) {
    transfer = nil
    guard let output = writer?.output.writer, !output.isDrained else { return tryEnded(record) }
    let loop = context.client.loop
    wait = loop.whenDrained(output) { [self] in
      loop.cancel(drainLimit)
      tryEnded(record)
    }
    guard record.failure?.code == .timedOut, let limit = batch.options.maxTime,
      let first = record.hops.first, Clock.now >= first.timestamps.started + limit
    else { return }
    discardOnceStalled(output)
  }

  /// After `--max-time`, a reader that goes on reading still gets all that was received.
  private func discardOnceStalled(_ output: QueuedWriter) {
    let queued = output.queuedBytes
    drainLimit = context.client.loop.after(Self.stalledReaderLimit) { [self] in
      output.queuedBytes < queued ? discardOnceStalled(output) : output.discard()
    }
  }

  private func tryEnded(_ finished: TransferRecord) {
    var record = finished
    record.failure = record.failure ?? writer?.output.lateFailure
    if let info = record.hops.last?.info {
      lastProgress.downloaded = info.downloaded
      lastProgress.uploaded = info.uploaded
      lastProgress.downloadSize =
        info.announcedSize
    }
    if writer?.resumption.needsRestart == true, mayRetry { return restart(after: record) }
    record.failure = failure(byStatusOf: record)
    let checks = writer?.checkRun?.results(for: record) ?? []
    record.failure = record.failure ?? checks.failure
    var policy = operation.retry
    // Checks with --retry are used to wait for a deployment, whose port may not be open yet.
    if !checks.isEmpty { policy.includesRefusals = true }
    let gotExpectedStatus = record.failure == nil && operation.diagnostics.checks.expectsStatus
    if mayRetry, !gotExpectedStatus,
      let delay = policy.delay(
        after: record, retries: retries, elapsed: Clock.now - started)
    {
      do {
        return try retry(after: delay, because: record)
      } catch {
        record.failure = error
      }
    }
    let isComplete =
      record.failure == nil
      || (record.failure?.code == .checkFailed && writer?.checkRun?.hasStoppedTransfer == false)
    if checks.lackDigest {
      let hasBody = record.status != 304 && record.hops.last?.method != "HEAD"
      writer?.output.removeAsWrong(isComplete: isComplete && hasBody)
    } else if isComplete {
      do {
        try finishFiles(record)
      } catch {
        record.failure = error
      }
    }
    end(record.failure, sent: record, checks: checks)
  }

  /// Applies `--fail` and `--fail-with-body`. A 416 to a resumed download says that it is complete.
  private func failure(byStatusOf record: TransferRecord) -> Failure? {
    guard let status = record.status,
      record.failure?.code == .httpError
        || (record.failure == nil && operation.output.failsWithBody && status >= 400)
    else { return record.failure }
    if status == 416, writer?.output.resumeOffset ?? 0 > 0, request?.isPlainGET == true {
      return nil
    }
    return Failure(.httpError, "The requested URL returned error: \(status)")
  }

  /// Downloads the file from its start, at once. It is no retry, and can only follow one.
  private func restart(after record: TransferRecord) {
    console.warn(
      "\(record.failure?.message ?? "The file has changed"), so the download starts again")
    do {
      try prepareNextTry(failedCheck: false)
      send()
    } catch {
      end(error, sent: record)
    }
  }

  private func prepareNextTry(failedCheck: Bool) throws(Failure) {
    guard let writer else { return }
    try writer.prepareRetry(failedCheck: failedCheck)
    let offset = writer.output.resumeOffset
    if writer.isResumable { request?.options.resumeOffset = offset > 0 ? offset : nil }
  }

  private func retry(after delay: Seconds, because record: TransferRecord) throws(Failure) {
    try prepareNextTry(failedCheck: record.failure?.code == .checkFailed)
    let cause =
      record.failure.map { "(\($0.code.rawValue)) \($0.message)" } ?? "HTTP \(record.status ?? 0)"
    let left = operation.retry.limit - retries
    console.warn(
      "\(cause). Will retry in \(delay.fixed(delay.rounded() == delay ? 0 : 1)) s; \(left) \(left == 1 ? "retry" : "retries") left"
    )
    retries += 1
    request?.options.alwaysRevalidates = true
    if let hop = record.hops.last, hop.timestamps.ready != nil, let used = hop.candidate?.address {
      request?.triedAddresses.removeAll { $0 == used }
      request?.triedAddresses.append(used)
    }
    // The cached answer may be the cause, because a deployment can change the DNS records.
    if record.failure?.code == .couldNotResolveHost || record.failure?.code == .checkFailed {
      request?.options.dns.refreshes = true
      context.client.transport.forgetAnswers()
    }
    wait = context.client.loop.after(delay) { [self] in send() }
  }

  /// Finishes the files of a transfer that succeeded. The ETag is written last, so that it is never
  /// saved without its body.
  private func finishFiles(_ record: TransferRecord) throws(Failure) {
    try writer?.writeHeldHeaders()
    try writer?.output.finish(record.hops.last, warn: console.warn)
    guard let path = operation.output.etagFile, let response = record.hops.last?.response,
      (200..<400).contains(response.status)
    else { return }
    let tag = response.headers.values("ETag").last
    // A 304 need not repeat the tag that it confirms.
    guard tag != nil || response.status != 304 else { return }
    do {
      let file = try path == "-" ? .standardOutput : File(path, .truncate)
      try context.summaryWriter.write(tag.map { $0 + "\n" } ?? "", to: file)
    } catch {
      throw Failure(.writeError, "Cannot write the ETag file '\(path)'", because: error)
    }
  }

  private func endSoon(_ failure: Failure?) {
    wait = context.client.loop.soon { [self] in end(failure) }
  }

  private func end(_ result: Failure?, sent: TransferRecord? = nil, checks: [CheckResult] = []) {
    var failure = result
    delegate.jobIsEnding(self, succeeded: failure == nil)
    if failure != nil { writer?.output.abandon() }
    let record =
      sent ?? TransferRecord(url: request?.url ?? (try? batch.url(for: target)), failure: failure)
    // A URL that was skipped has nothing to report; one that could not be sent has.
    if sent != nil || failure != nil {
      context.reporter.report(
        record, checks: checks, options: operation.diagnostics,
        verifiesName: operation.trust.verifiesOwnName)
    }
    if let failure, failure.code != .interrupted { console.report(failure) }
    do {
      try batch.writeOut?.write(
        WriteOutVariables(
          record: record, target: target,
          fileName: writer?.output.path, retries: retries, delivered: writer?.output.delivered ?? 0,
          keepsDotSegments: batch.options.redirects.keepsDotSegments, serial: serial),
        with: context.summaryWriter, console: console)
    } catch {
      if failure == nil { console.report(error) }
      failure = failure ?? error
    }
    delegate.jobEnded(self, failure: failure)
  }
}
