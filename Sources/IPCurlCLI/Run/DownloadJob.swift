import Base
import Curl
import Diagnostics
import Download
import IPDirect

/// One URL under `--download`. It runs a `Download`, checks the whole file, and gives it its name.
final class DownloadJob: Job {
  let batch: Batch
  let target: Target
  let serial: Int
  unowned let session: Session

  private var writer: DownloadWriter?
  private var reader: ReaderWait?
  private var etagFile: ETagFile?
  private var download: Download?
  private var isFetching = false
  private var isStopped = false
  private var checks: [CheckResult] = []
  private var wait: EventLoop.Timer?

  init(_ target: Target, of batch: Batch, serial: Int, in session: Session) {
    self.target = target
    self.batch = batch
    self.serial = serial
    self.session = session
  }

  var sink: BodySink? { writer?.sink }

  var progress: Progress { download?.progress ?? Progress() }

  func start() {
    var failure: Failure?
    do {
      try begin()
    } catch {
      failure = error
    }
    if !isFetching { wait = loop.soon { [self] in end(failure, sent: nil) } }
  }

  func forbidRetries() {
    isStopped = true
    download?.forbidRetries()
  }

  func cancel(_ failure: Failure) {
    isStopped = true
    wait = nil
    reader?.cancel()
    if isFetching { download?.cancel(failure) } else { end(failure, sent: nil) }
  }

  private func begin() throws(Failure) {
    var request = try batch.request(for: target)
    request.serial = serial
    let writer = DownloadWriter(
      for: request.url, to: target, of: batch, console: console,
      headerFile: try session.files.headerFile(for: batch))
    self.writer = writer
    let output = writer.sink.output
    reader = ReaderWait(for: writer.sink, maxTime: batch.options.maxTime, loop: loop)
    guard !skips(output, of: request.url) else { return }
    etagFile = try prepareFiles(for: output)
    // A 304 would leave an unfinished file as it is.
    if output.isUnfinished { request.dropConditions() }
    download = Download(
      request, into: writer, rules: batch.operation.downloadRules(for: output.kind),
      joinRules: batch.resumptionRules, policy: batch.operation.retry, client: session.client)
    try download?.start { [self] in fetchEnded($0) }
    isFetching = true
  }

  private func fetchEnded(_ record: TransferRecord) {
    isFetching = false
    reader?.whenOutputIsTaken(after: record) { [self] in judge(record) }
  }

  private func judge(_ fetched: TransferRecord) {
    guard let writer, let download else { return }
    let (ended, results) = writer.judge(fetched, isWhole: download.isWhole)
    checks = results
    let record = ended.record
    guard let failure = record.failure ?? ended.checks?.failure else { return publish(record) }
    let isWrong = ended.checks?.hasWrongDigest == true
    if isWrong, download.hasOtherVersion, !isStopped {
      console.warn(
        "the digest is wrong, and may be that of one address's version, so the download starts again"
      )
      checks = []
      isFetching = true
      return download.tryOtherVersion { [self] in fetchEnded($0) }
    }
    // The failure that has ended the download is the one to report.
    if isWrong || batch.operation.output.removesOnError {
      try? writer.discardBytes()
    } else {
      try? download.saveRecord()
    }
    end(failure, sent: record)
  }

  /// The ETag comes last, so that it is never saved without its body.
  private func publish(_ record: TransferRecord) {
    reader?.publish(after: record) { [self] failure in
      do throws(Failure) {
        if let failure { throw failure }
        if download?.isWhole == true { try writer?.finishFile(record, warn: console.warn) }
        try etagFile?.save(from: record.hops.last?.response, with: session.summaryWriter)
        end(nil, sent: record)
      } catch {
        end(error, sent: record)
      }
    }
  }

  private func end(_ result: Failure?, sent: TransferRecord?) {
    var failure = result
    if let note = writer?.noteOnKeptBytes { failure?.details.append(note) }
    writer?.close()
    var record = sent
    record?.failure = failure
    end(
      failure, sent: record, checks: checks, retries: download?.retries ?? 0,
      delivered: progress.downloaded)
  }
}

extension Operation {
  fileprivate func downloadRules(for kind: OutputFile.Kind) -> DownloadRules {
    var rules = DownloadRules()
    rules.connections = kind == .file ? output.split ?? DownloadRules.defaultConnections : 1
    if flags.contains(where: { $0.option.isNamed("retry") }) { rules.retries = retry.limit }
    rules.retryDelay = retry.delay
    rules.retryTime = retry.maxTime
    rules.rateLimit = request.rateLimit == 0 ? nil : request.rateLimit
    rules.joinsBySize = diagnostics.checks.expectsDigest
    rules.canTakeBytesBack = kind != .stream || diagnostics.checks.expectsDigest
    return rules
  }
}
