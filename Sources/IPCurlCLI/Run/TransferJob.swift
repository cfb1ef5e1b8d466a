import Base
import Curl
import Diagnostics
import IPDirect

/// One URL's transfer, with its retries, its output, its checks and its `-w` line. It carries out
/// the `TryOutcome` of each try, and decides nothing about it.
///
/// It is transferring, waiting for the reader of its output, or waiting for a retry, until it ends.
final class TransferJob: Job {
  let batch: Batch
  let target: Target
  let serial: Int
  unowned let session: Session
  private let started = Clock.now

  private var request: Request?
  private var writer: ResponseWriter?
  private var etagFile: ETagFile?
  private var transfer: Transfer?
  private var retries = 0
  private var isStopped = false
  /// The results of the checks on the try that has ended last.
  private var checks: [CheckResult] = []
  /// Set while it waits for a retry.
  private var wait: EventLoop.Timer?
  private var reader: ReaderWait?
  private var lastProgress = Progress()

  var sink: BodySink? { writer?.sink }

  private var tries: Tries {
    Tries(
      retries: retries, elapsed: Clock.now - started,
      isStopped: isStopped || reader?.hasDiscarded == true)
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
    reader?.cancel()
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
      terminal: session.terminal, stylesHeaders: session.stylesHeaders)
    self.writer = writer
    let output = writer.sink.output
    reader = ReaderWait(for: writer.sink, maxTime: batch.options.maxTime, loop: loop)
    guard !skips(output, of: request.url) else { return false }
    etagFile = try prepareFiles(for: output)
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
      reader?.whenOutputIsTaken(after: record) { [self] in tryEnded(record) }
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
    console.warn(
      "\(cause). Will retry in \(delay.inSeconds); \(left) \(left == 1 ? "retry" : "retries") left")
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

  private func publish(_ outcome: TryOutcome, of record: TransferRecord) {
    do {
      if outcome.body == .publish(isWhole: true) { try writer?.writeWaitingHeaders() }
    } catch {
      return fail(with: record.failure ?? error, sent: record)
    }
    reader?.publish(after: record) { [self] failure in
      do throws(Failure) {
        if let failure { throw failure }
        try finishFiles(outcome, of: record)
        end(record.failure, sent: record)
      } catch {
        fail(with: record.failure ?? error, sent: record)
      }
    }
  }

  /// The ETag comes last, so that it is never saved without its body.
  private func finishFiles(_ outcome: TryOutcome, of record: TransferRecord) throws(Failure) {
    if outcome.body == .publish(isWhole: true) {
      try writer?.finishFile(record, warn: console.warn)
    }
    guard outcome.savesETag else { return }
    try etagFile?.save(from: record.hops.last?.response, with: session.summaryWriter)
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

  private func end(_ failure: Failure?, sent: TransferRecord?) {
    end(failure, sent: sent, checks: checks, retries: retries, delivered: sink?.delivered ?? 0)
  }
}
