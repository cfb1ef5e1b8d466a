import Base
import Connect
import Curl
import IPDirect

/// What `--lookup`, `--compare` and `--probe` are given to run with.
package struct DiagnosticContext {
  let options: DiagnosticOptions
  let retry: RetryPolicy
  let reporter: Reporter
  let log: Log
  /// Makes a client with the command's cookies and HSTS hosts. The modes use transports of their
  /// own, so that no earlier connection is measured.
  let makeClient: (Transport, Log) throws(Failure) -> Client

  package init(
    options: DiagnosticOptions, retry: RetryPolicy, reporter: Reporter, log: Log,
    makeClient: @escaping (Transport, Log) throws(Failure) -> Client
  ) {
    self.options = options
    self.retry = retry
    self.reporter = reporter
    self.log = log
    self.makeClient = makeClient
  }

  func makeStatusLine() -> StatusLine { reporter.makeStatusLine(isTracing: log.trace != nil) }

  /// Runs a mode until it passes or `--retry` gives up, and reports the last try.
  func runWithRetries(_ run: (StatusLine) throws(Failure) -> some RepeatableReport) throws(Failure)
  {
    let started = Clock.now
    for retries in 0... {
      let status = makeStatusLine()
      defer { status.clear() }
      let report = try run(status)
      status.clear()
      if let failure = report.failure, !Signals.wasInterrupted,
        let delay = retry.delay(
          after: TransferRecord(url: report.url, failure: failure), retries: retries,
          elapsed: Clock.now - started)
      {
        log.warn("(\(failure.code.rawValue)) \(failure.message). Will retry in \(delay.fixed(1)) s")
        EventLoop(idleConnections: 0).pause(for: delay)
        if !Signals.wasInterrupted { continue }
      }
      reporter.report(report)
      return try conclude(report.failure)
    }
  }

  /// Throws the failure that sets the exit code. Ctrl-C comes before any other.
  func conclude(_ failure: Failure?) throws(Failure) {
    if Signals.wasInterrupted { throw .interruption }
    if let failure { throw failure }
  }
}
