import Base
import Connect
import Diagnostics
import IPDirect

/// Runs an operation under `--lookup`, `--compare`, `--probe`, `--watch` or `--summarize`.
struct DiagnosticRun {
  private static let nameLimit = 100_000
  private static let watchLimit = 1000

  let batch: Batch
  /// Its client is that of the ordinary transfers, whose cookies apply here too.
  let session: Session

  private var client: Client { session.client }

  /// A URL that fails does not keep the later ones from being tried, except under `--fail-early`.
  func run() {
    let options = batch.operation.diagnostics
    let modeContext = DiagnosticContext(
      options: options, retry: batch.operation.retry, failsEarly: session.settings.failsEarly,
      pacer: session.pacer, reporter: session.reporter, log: client.log, makeClient: makeClient)
    do throws(Failure) {
      guard options.mode != .summarize else {
        return try SummarizeCommand.run(modeContext, on: batch.operation.urls)
      }
      try client.loadFiles(of: batch.operation)
      guard options.mode != .lookup else { return try lookUp(modeContext) }
      guard options.watchInterval == nil else { return try watch(modeContext) }
      let comparisons =
        options.mode == .compare
        ? CompareSeries(modeContext, urlCount: batch.targets.count ?? 1) : nil
      defer { comparisons?.finish() }
      while !Signals.wasInterrupted, let target = try batch.targets.next() {
        do throws(Failure) {
          if let comparisons {
            try comparisons.run(on: subject(for: target))
          } else {
            try ProbeSeries.run(modeContext, on: subject(for: target))
          }
        } catch {
          session.report(error)
          if session.settings.failsEarly { return }
        }
      }
    } catch {
      session.report(error)
    }
  }

  private func subject(for target: Target) -> Subject {
    (batch.probesHTTPSFirst(target), { () throws(Failure) in try batch.request(for: target) })
  }

  private func allTargets(limit: Int, else message: String) throws(Failure) -> [Target] {
    var targets: [Target] = []
    while !Signals.wasInterrupted, let target = try batch.targets.next() {
      targets.append(target)
      guard targets.count <= limit else { throw Failure(.usage, message) }
    }
    return targets
  }

  private func lookUp(_ modeContext: DiagnosticContext) throws(Failure) {
    let targets = try allTargets(
      limit: Self.nameLimit, else: "--lookup takes at most 100,000 names")
    try LookupCommand(modeContext, options: batch.options, trust: batch.trust.options)
      .run(names: targets.map(\.url.text))
  }

  private func watch(_ modeContext: DiagnosticContext) throws(Failure) {
    let targets = try allTargets(limit: Self.watchLimit, else: "--watch takes at most 1,000 URLs")
    try WatchCommand(modeContext, on: targets.map(subject)) {
      index, record, bodySize throws(Failure) in
      try batch.writeOut?.write(
        WriteOutVariables(
          record: record, target: targets[index], fileName: nil, retries: 0, delivered: bodySize,
          keepsDotSegments: batch.options.redirects.keepsDotSegments, serial: index),
        with: session.summaryWriter, console: session.console)
    }.run()
  }

  private func makeClient(on transport: Transport, log: Log) throws(Failure) -> Client {
    transport.loop.output = session.console.output
    let hstsFile = batch.operation.hstsFile
    let isTransfer = batch.operation.diagnostics.mode == .transfer
    let new = Client(
      transport: transport,
      environment: isTransfer ? client.environment : client.environment.outsideExec, log: log,
      usesHSTS: hstsFile != nil)
    if batch.options.usesCookies {
      try new.cookies.load(text: client.cookies.lines.joined(by: "\n"))
    }
    if let hstsFile { try new.hsts?.load(hstsFile) }
    return new
  }
}
