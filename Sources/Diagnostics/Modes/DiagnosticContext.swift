import Base
import Connect
import Curl
import IPDirect

/// One URL that a mode requests many times. `isBareName` if a probe is to try HTTPS first. Each request is
/// made anew, because it needs a body of its own to read.
package typealias Subject = (isBareName: Bool, makeRequest: () throws(Failure) -> Request)

/// What `--lookup`, `--compare`, `--probe` and `--watch` are given to run with.
package struct DiagnosticContext {
  /// One try of a mode that `--retry` can repeat.
  struct Try {
    let content: ReportRecord.Content
    /// What sets the exit code.
    let failure: Failure?
    /// The request that the failure is about, if it is about one.
    var failedRecord: TransferRecord?
  }

  let options: DiagnosticOptions
  let retry: RetryPolicy
  /// `--fail-early`.
  let failsEarly: Bool
  let pacer: Pacer
  let reporter: Reporter
  let log: Log
  /// Makes a client with the command's cookies and HSTS hosts. The modes use transports of their
  /// own, so that no earlier connection is measured.
  let makeClient: (Transport, Log) throws(Failure) -> Client

  package init(
    options: DiagnosticOptions, retry: RetryPolicy, failsEarly: Bool, pacer: Pacer,
    reporter: Reporter, log: Log, makeClient: @escaping (Transport, Log) throws(Failure) -> Client
  ) {
    self.options = options
    self.retry = retry
    self.failsEarly = failsEarly
    self.pacer = pacer
    self.reporter = reporter
    self.log = log
    self.makeClient = makeClient
  }

  /// Under `--watch` it shows nothing, because each round has a line.
  func makeStatusLine() -> StatusLine {
    reporter.makeStatusLine(isShown: options.watchInterval == nil)
  }

  /// Waits on a loop of its own, so that queued output is written meanwhile and Ctrl-C ends the wait.
  func sleep(for time: Seconds) {
    guard time > 0 else { return }
    let loop = EventLoop(idleConnections: 0)
    loop.output = reporter.writer.queues
    loop.pause(for: time)
  }

  /// Returns when `--rate` lets the next request start, which then counts as started.
  func waitForTurn() {
    sleep(for: pacer.timeToWait)
    pacer.noteStart()
  }

  /// Runs a mode until it passes or `--retry` gives up, and reports the last try.
  func runWithRetries(_ run: (StatusLine) throws(Failure) -> Try) throws(Failure) {
    let started = Clock.now
    for retries in 0... {
      let time = Clock.wall
      let status = makeStatusLine()
      defer { status.clear() }
      let result = try run(status)
      status.clear()
      let tries = Tries(
        retries: retries, elapsed: Clock.now - started, isStopped: Signals.wasInterrupted)
      let outcome = TryOutcome(of: facts(about: result), policy: retry, tries: tries)
      if case .retry(let delay, _) = outcome.next, let failure = outcome.failure {
        log.warn("\(failure.summary). Will retry in \(delay.fixed(1)) s")
        sleep(for: delay)
        if !Signals.wasInterrupted { continue }
      }
      reporter.report(ReportRecord(content: result.content, time: time))
      return try conclude(result.failure)
    }
  }

  /// The mode has judged the checks already, so their failure is the try's own.
  private func facts(about result: Try) -> EndedTry {
    var record = result.failedRecord ?? TransferRecord(url: nil)
    record.failure = result.failure
    return EndedTry(record, checks: options.checks.isEmpty ? nil : EndedTry.Checks())
  }

  /// Throws the failure that sets the exit code. Ctrl-C comes before any other.
  func conclude(_ failure: Failure?) throws(Failure) {
    if Signals.wasInterrupted { throw .interruption }
    if let failure { throw failure }
  }
}

extension [TransferRecord] {
  /// The one whose `Retry-After` is the latest, if any has that header.
  var askingForLongestWait: TransferRecord? {
    compactMap { record in record.hops.last?.response?.headers.retryAfter.map { (record, $0) } }
      .max { $0.1 < $1.1 }?.0
  }
}
