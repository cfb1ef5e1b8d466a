import Base
import Curl
import Diagnostics
import IPDirect

/// One URL, from its start to its `-w` line: a `TransferJob` or a `DownloadJob`. The `Scheduler` owns it
/// until it has ended, which it does once.
protocol Job: AnyObject {
  var batch: Batch { get }
  var target: Target { get }
  /// Its number in the run.
  var serial: Int { get }
  var session: Session { get }
  /// `nil` before it has started.
  var sink: BodySink? { get }
  var progress: Progress { get }

  func start()
  func forbidRetries()
  func cancel(_ failure: Failure)
}

/// The steps that every job has.
extension Job {
  var console: Console { session.console }
  var loop: EventLoop { session.client.loop }

  /// A meter would garble a body on the same terminal.
  var writesToTerminal: Bool { session.terminal != nil && sink?.output.isStandardOutput == true }

  /// Applies `--skip-existing`, and says so.
  func skips(_ output: OutputFile, of url: URL) -> Bool {
    guard batch.operation.output.skipsExisting,
      output.holdsBody(passing: batch.operation.diagnostics.checks, of: url)
    else { return false }
    console.warn("skipping the transfer: '\(output.path ?? "")' exists")
    return true
  }

  /// Makes the directories, and the file of `--etag-save` if there is one.
  func prepareFiles(for output: OutputFile) throws(Failure) -> ETagFile? {
    try output.createDirectories()
    let etagFile = try ETagFile(batch.operation.output)
    output.onChange = etagFile?.clear
    return etagFile
  }

  /// Writes the report, the error and the `-w` line, and tells the session.
  ///
  /// - Parameter sent: `nil` if no request was made.
  func end(
    _ result: Failure?, sent: TransferRecord?, checks: [CheckResult], retries: Int, delivered: Int
  ) {
    var failure = result
    if failure?.code == .couldNotResolveHost { failure?.details += adviceOnWordForOption }
    session.progress?.jobIsEnding(self, succeeded: failure == nil)
    let record = sent ?? TransferRecord(url: try? batch.url(for: target), failure: failure)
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
          record: record, target: target, fileName: sink?.output.path, retries: retries,
          delivered: delivered, keepsDotSegments: batch.options.redirects.keepsDotSegments,
          serial: serial),
        with: session.summaryWriter, console: console)
    } catch {
      if failure == nil { console.report(error) }
      failure = failure ?? error
    }
    session.jobEnded(self, failure: failure)
  }

  /// For `ipcurl compare URL`, where `compare` is taken for a host.
  private var adviceOnWordForOption: [String] {
    OptionTable.all.filter { $0.isNamed(target.url.text.lowercased) }.map {
      "'\(target.url.text)' was taken for a URL. For the option, write --\($0.name)"
    }
  }
}
