import Base
import CCurl
import Curl
import Diagnostics
import IPDirect

/// One URL's transfer, with its retries, its files and what is said about it afterwards.
final class Job {
  let batch: Batch
  private unowned let session: Session
  private let target: Target
  private let serial: Int
  private let started = Clock.now
  private let completion: (Job, Failure?) -> Void

  private var request: Request?
  private var writer: ResponseWriter?
  private var transfer: Transfer?

  private var retries = 0
  private var retryTimer: EventLoop.Token?
  private var lastProgress = Progress()

  private var operation: Operation { batch.operation }
  private var console: Console { session.console }

  /// `completion` runs from the loop.
  init(
    _ target: Target, of batch: Batch, serial: Int, session: Session,
    completion: @escaping (Job, Failure?) -> Void
  ) {
    self.target = target
    self.batch = batch
    self.serial = serial
    self.session = session
    self.completion = completion
  }

  /// With what a resumed download already had.
  var progress: Progress {
    var progress = transfer?.progress ?? lastProgress
    if let offset = writer?.output.resumeOffset, let size = progress.downloadSize,
      offset < Int.max - size
    {
      progress.downloaded = progress.downloaded + offset
      progress.downloadSize = size + offset
    }
    return progress
  }

  /// A meter would garble a body on the same terminal.
  var writesToTerminal: Bool { writer?.output.isStandardOutput == true && session.terminal != nil }

  func start() {
    do {
      guard try prepare() else { return endSoon(nil) }
      send()
    } catch {
      endSoon(error)
    }
  }

  func cancel(_ failure: Failure) {
    session.engine.loop.cancel(retryTimer)
    if let transfer { transfer.cancel(failure) } else { end(failure) }
  }

  /// False if there is nothing to do.
  private func prepare() throws(Failure) -> Bool {
    var request = try batch.request(for: target)
    self.request = request
    let output = try OutputFile(for: target, url: request.url, settings: operation.output)
    writer = try session.writer(to: output, for: target, of: batch)
    if operation.output.skipsExisting, output.exists {
      console.warn("skipping the transfer: '\(output.path ?? "")' exists")
      return false
    }
    try output.createDirectories()
    if let path = operation.output.etagFile, path != "-" {
      do {
        _ = try File(path, .append)
      } catch {
        // The code that curl gives.
        throw Failure(.readError, "Cannot write the ETag file '\(path)': \(error)")
      }
    }
    if case .automatic = operation.output.resume, target.upload != nil {
      request.options.settings.append(CurlOption(CURLOPT_RESUME_FROM_LARGE, -1))
    } else if output.resumeOffset > 0 {
      request.options.settings.append(CurlOption(CURLOPT_RESUME_FROM_LARGE, output.resumeOffset))
    }
    self.request = request
    return true
  }

  private func send() {
    guard let request, let writer else { return }
    let checks = operation.diagnostics.checks
    writer.checkRun = checks.isEmpty ? nil : CheckRun(checks)
    transfer = session.engine.start(request, observer: writer) { [self] in tryEnded($0) }
  }

  private func tryEnded(_ finished: TransferRecord) {
    var record = finished
    transfer = nil
    if let info = record.hops.last?.info {
      lastProgress.downloaded = info.downloaded
      lastProgress.uploaded = info.uploaded
      lastProgress.downloadSize =
        info.announcedSize
    }
    if record.failure == nil, operation.output.failsWithBody, let status = record.status,
      status >= 400
    {
      record.failure = Failure(.httpError, "The requested URL returned error: \(status)")
    }
    if record.failure?.code == .httpError, let status = record.status {
      record.failure?.message = "The requested URL returned error: \(status)"
    }
    let checks = writer?.checkRun?.results(for: record) ?? []
    record.failure = record.failure ?? checks.failure
    var policy = operation.retry
    // Waiting for a deployment includes waiting for its port to open.
    if !checks.isEmpty { policy.includesRefusals = true }
    let gotExpectedStatus = record.failure == nil && checks.contains { $0.check == "status" }
    if !session.isStopping, !gotExpectedStatus,
      let delay = policy.delay(
        after: record, retries: retries, elapsed: Clock.now - started)
    {
      do {
        return try retry(after: delay, because: record)
      } catch {
        record.failure = error
      }
    }
    if record.failure == nil || record.failure?.code == .checkFailed {
      do {
        try keep(record)
      } catch {
        record.failure = error
      }
    }
    end(record.failure, sent: record, checks: checks)
  }

  private func retry(after delay: Seconds, because record: TransferRecord) throws(Failure) {
    try writer?.rewind()
    let cause =
      record.failure.map { "(\($0.code.rawValue)) \($0.message)" } ?? "HTTP \(record.status ?? 0)"
    let left = operation.retry.limit - retries
    console.warn(
      "\(cause). Will retry in \(delay.fixed(delay.rounded() == delay ? 0 : 1)) s; \(left) \(left == 1 ? "retry" : "retries") left"
    )
    retries += 1
    request?.options.alwaysRevalidates = true
    // The addresses that failed may be why, and waiting for a deployment means waiting for DNS too.
    if record.failure?.code == .couldNotResolveHost || record.failure?.code == .checkFailed {
      request?.options.dns.refreshes = true
      session.engine.forgetAnswers()
    }
    retryTimer = session.engine.loop.after(delay) { [self] in send() }
  }

  /// Finishes the files of a transfer that went well. The ETag comes last: it vouches for the body.
  private func keep(_ record: TransferRecord) throws(Failure) {

    try writer?.output.finish(record.hops.last, warn: console.warn)
    guard let path = operation.output.etagFile, let response = record.hops.last?.response,
      (200..<400).contains(response.status)
    else { return }
    let tag = response.headers.values("ETag").last
    // A 304 need not repeat the tag that it confirms.
    guard tag != nil || response.status != 304 else { return }
    do {
      try (path == "-" ? .standardOutput : File(path, .truncate)).write(tag.map { $0 + "\n" } ?? "")
    } catch {
      throw Failure(.writeError, "Cannot write the ETag file '\(path)': \(error)")
    }
  }

  private func endSoon(_ failure: Failure?) {
    retryTimer = session.engine.loop.soon { [self] in end(failure) }
  }

  private func end(_ result: Failure?, sent: TransferRecord? = nil, checks: [CheckResult] = []) {
    var failure = result
    session.jobIsEnding(self, succeeded: failure == nil)
    if failure != nil { writer?.output.abandon() }
    let record =
      sent ?? TransferRecord(url: request?.url ?? (try? batch.url(for: target)), failure: failure)
    // A URL that was skipped has nothing to report; one that could not be sent has.
    if sent != nil || failure != nil {
      session.reporter.report(record, checks: checks, options: operation.diagnostics)
    }
    if let failure, failure.code != .interrupted { console.report(failure) }
    do {
      try batch.writeOut?.write(
        WriteOutVariables(
          record: record, target: target,
          fileName: writer?.output.path, retries: retries,
          keepsDotSegments: batch.options.redirects.keepsDotSegments, serial: serial),
        console: console)
    } catch {
      if failure == nil { console.report(error) }
      failure = failure ?? error
    }
    completion(self, failure)
  }
}
