import Base
import Curl
import Diagnostics
import IPDirect

/// One URL's transfer, with its retries, its output, its checks and its `-w` line. It carries out
/// the `TryOutcome` of each try, and decides nothing about it.
///
/// It is transferring, waiting for the reader of its output, or waiting for a retry, until it ends
/// once. The `Scheduler` owns it until then.
final class Job {
  private static let stalledReaderLimit: Seconds = 1

  let batch: Batch
  private let target: Target
  private let serial: Int
  private unowned let session: Session
  private let started = Clock.now

  private var request: Request?
  private var writer: ResponseWriter?
  private var etagFile: ETagFile?
  private var transfer: Transfer?
  private var retries = 0
  private var isStopped = false
  /// The results of the checks on the try that has ended last.
  private var checks: [CheckResult] = []
  /// Set while it waits for a retry, or for the reader of its output.
  private var wait: EventLoop.Timer?
  /// Set while it waits for the reader after `--max-time`.
  private var drainLimit: EventLoop.Timer?
  private var lastProgress = Progress()

  private var console: Console { session.console }
  private var loop: EventLoop { session.client.loop }
  private var tries: Tries {
    Tries(retries: retries, elapsed: Clock.now - started, isStopped: isStopped)
  }

  init(_ target: Target, of batch: Batch, serial: Int, in session: Session) {
    self.target = target
    self.batch = batch
    self.serial = serial
    self.session = session
  }

  /// It includes the bytes that a resumed download already had.
  var progress: Progress {
    var progress = transfer?.progress ?? lastProgress
    if transfer == nil, retries > 0 { progress.wait = .retry }
    if let offset = writer?.resumption.offset, let size = progress.downloadSize,
      offset < Int.max - size
    {
      progress.downloaded += offset
      progress.downloadSize = size + offset
    }
    return progress
  }

  /// A meter would garble a body on the same terminal.
  var writesToTerminal: Bool {
    session.terminal != nil && writer?.sink.output.isStandardOutput == true
  }

  func start() {
    do {
      guard try prepare() else { return endSoon(nil) }
      send()
    } catch {
      endSoon(error)
    }
  }

  func forbidRetries() { isStopped = true }

  func cancel(_ failure: Failure) {
    isStopped = true
    wait = nil
    drainLimit = nil
    writer?.sink.writer.discard()
    if let transfer { transfer.cancel(failure) } else { fail(with: failure, sent: nil) }
  }

  // MARK: The tries

  /// False if there is nothing to do.
  private func prepare() throws(Failure) -> Bool {
    var request = try batch.request(for: target)
    request.serial = serial
    self.request = request
    let writer = ResponseWriter(
      for: request, to: target, of: batch, console: console,
      headerFile: try session.files.headerFile(for: batch),
      terminal: session.terminal, stylesHeaders: session.settings.console.stylesHeaders)
    self.writer = writer
    let output = writer.sink.output
    if batch.operation.output.skipsExisting,
      output.holdsBody(passing: batch.operation.diagnostics.checks, of: request.url)
    {
      console.warn("skipping the transfer: '\(output.path ?? "")' exists")
      return false
    }
    try output.createDirectories()
    etagFile = try ETagFile(batch.operation.output)
    output.onChange = etagFile?.clear
    // A 304 would leave an unfinished file as it is.
    if output.path != nil, request.isConditional, output.isUnfinished {
      self.request?.dropConditions()
    }
    return true
  }

  private func send() {
    guard var request, let writer else { return }
    do {
      try writer.beginTry()
    } catch {
      return endSoon(error)
    }
    if case .automatic = batch.operation.output.resume, target.upload != nil {
      request.options.resumeOffset = -1
    } else if writer.resumption.offset > 0 {
      request.options.resumeOffset = writer.resumption.offset
    }
    let mayBeRetried = batch.operation.retry.allowsRetry(after: tries)
    writer.retriableTry = mayBeRetried ? { [weak self] in self?.transfer?.recordSoFar } : nil
    transfer = session.client.start(request, observer: writer) { [self] record in
      transfer = nil
      // The try is over only once a pipe has taken all of its output.
      whenOutputIsTaken(after: record) { [self] in tryEnded(record) }
    }
  }

  private func tryEnded(_ record: TransferRecord) {
    guard let writer else { return }
    if let info = record.hops.last?.info {
      lastProgress.downloaded = info.downloaded
      lastProgress.uploaded = info.uploaded
      lastProgress.downloadSize = info.announcedSize
    }
    let (ended, results) = writer.judge(record)
    checks = results
    let outcome = TryOutcome(of: ended, policy: batch.operation.retry, tries: tries)
    do {
      switch outcome.next {
      case .finish: finish(outcome, of: ended.record)
      case .startAgain:
        console.warn("\(outcome.failure?.message ?? ""), so the download starts again")
        try prepareNextTry(after: outcome)
        send()
      case .retry(let delay, _):
        try prepareNextTry(after: outcome)
        retry(after: delay, because: outcome.failure, in: ended.record)
      }
    } catch {
      fail(with: error, sent: ended.record)
    }
  }

  private func prepareNextTry(after outcome: TryOutcome) throws(Failure) {
    // The reader's copy is no longer the one that the user's condition is about.
    if outcome.next == .startAgain || writer?.sink.output.isChanged == true
      || writer?.sink.isGiven == true
    {
      request?.dropConditions()
    }
    try writer?.prepareNextTry(after: outcome)
    checks = []
  }

  private func retry(after delay: Seconds, because failure: Failure?, in record: TransferRecord) {
    let cause = failure?.summary ?? "HTTP \(record.status ?? 0)"
    let left = batch.operation.retry.limit - retries
    let seconds = delay.fixed(delay.rounded() == delay ? 0 : 1)
    console.warn(
      "\(cause). Will retry in \(seconds) s; \(left) \(left == 1 ? "retry" : "retries") left")
    retries += 1
    request?.options.alwaysRevalidates = true
    if let hop = record.hops.last, hop.timestamps.ready != nil, let used = hop.candidate?.address {
      request?.triedAddresses.removeAll { $0 == used }
      request?.triedAddresses.append(used)
    }
    // The cached answer may be the cause, because a deployment can change the DNS records.
    if failure?.code == .couldNotResolveHost || failure?.code == .checkFailed {
      request?.options.dns.refreshes = true
      session.client.transport.forgetAnswers()
    }
    wait = loop.after(delay) { [self] in send() }
  }

  // MARK: The output

  private func whenOutputIsTaken(after record: TransferRecord, _ proceed: @escaping () -> Void) {
    guard let output = writer?.sink.writer, !output.isDrained else { return proceed() }
    wait = loop.whenDrained(output) { [self] in
      drainLimit = nil
      proceed()
    }
    guard record.failure?.code == .timedOut, let limit = batch.options.maxTime,
      let first = record.hops.first, Clock.now >= first.timestamps.started + limit
    else { return }
    discardOnceStalled(output)
  }

  /// After `--max-time`, a reader that goes on reading still gets all that was received.
  private func discardOnceStalled(_ output: QueuedWriter) {
    let queued = output.queuedBytes
    drainLimit = loop.after(Self.stalledReaderLimit) { [self] in
      guard output.queuedBytes >= queued else { return discardOnceStalled(output) }
      // The reader now lacks bytes in the middle, so nothing may follow them.
      isStopped = true
      writer?.sink.dropHeldBytes()
      output.discard()
    }
  }

  private func finish(_ outcome: TryOutcome, of record: TransferRecord) {
    var record = record
    record.failure = outcome.failure
    switch outcome.body {
    case .publish: return publish(outcome, of: record)
    case .remove: writer?.sink.removeFile()
    case .keep, .discard: writer?.sink.dropHeldBytes()
    }
    end(record.failure, sent: record)
  }

  /// It goes on from the loop whenever a pipe is full. The ETag comes last, so that it is never
  /// saved without its body.
  private func publish(_ outcome: TryOutcome, of record: TransferRecord) {
    guard let writer else { return }
    let sink = writer.sink
    let isWhole = outcome.body == .publish(isWhole: true)
    do throws(Failure) {
      if isWhole { try writer.writeWaitingHeaders() }
      while sink.lateFailure == nil, !sink.writer.shouldPause, try sink.publishPiece() {}
      guard sink.writer.isDrained else {
        return whenOutputIsTaken(after: record) { [self] in publish(outcome, of: record) }
      }
      if let failure = sink.lateFailure { throw failure }
      if isWhole { try writer.finishFile(record, warn: console.warn) }
      if outcome.savesETag {
        try etagFile?.save(from: record.hops.last?.response, with: session.summaryWriter)
      }
      end(record.failure, sent: record)
    } catch {
      fail(with: record.failure ?? error, sent: record)
    }
  }

  // MARK: The end

  private func endSoon(_ failure: Failure?) {
    wait = loop.soon { [self] in
      if let failure { fail(with: failure, sent: nil) } else { end(nil, sent: nil) }
    }
  }

  /// For a failure outside a try. Nothing more is published.
  private func fail(with failure: Failure, sent: TransferRecord?) {
    if let writer {
      let isRemoved = TryOutcome.fate(ofAbandoned: writer.bodyState) == .remove
      isRemoved ? writer.sink.removeFile() : writer.sink.dropHeldBytes()
    }
    var record = sent
    record?.failure = failure
    end(failure, sent: record)
  }

  /// For `ipcurl compare URL`, where `compare` is taken for a host.
  private var adviceOnWordForOption: [String] {
    OptionTable.all.filter { $0.isNamed(target.url.text.lowercased) }.map {
      "'\(target.url.text)' was taken for a URL. For the option, write --\($0.name)"
    }
  }

  private func end(_ result: Failure?, sent: TransferRecord?) {
    var failure = result
    if failure?.code == .couldNotResolveHost { failure?.details += adviceOnWordForOption }
    session.progress?.jobIsEnding(self, succeeded: failure == nil)
    let record =
      sent ?? TransferRecord(url: request?.url ?? (try? batch.url(for: target)), failure: failure)
    // A URL that was skipped has nothing to report; one that could not be sent has.
    if sent != nil || failure != nil {
      session.reporter.report(
        record, checks: checks, options: batch.operation.diagnostics,
        verifiesName: batch.operation.trust.verifiesOwnName)
    }
    if let failure, failure.code != .interrupted { console.report(failure) }
    do {
      try batch.writeOut?.write(
        WriteOutVariables(
          record: record, target: target, fileName: writer?.sink.output.path, retries: retries,
          delivered: writer?.sink.delivered ?? 0,
          keepsDotSegments: batch.options.redirects.keepsDotSegments, serial: serial),
        with: session.summaryWriter, console: console)
    } catch {
      if failure == nil { console.report(error) }
      failure = failure ?? error
    }
    session.jobEnded(self, failure: failure)
  }
}
