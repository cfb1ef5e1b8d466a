import Base
import IPDirect

/// Runs `--watch`: it repeats a transfer, a probe or a comparison of each URL at an interval, until Ctrl-C or the
/// last of `--runs`.
///
/// Each round is reported at once and only counted afterwards, so memory does not grow, except for the
/// times of comparisons. Each has a
/// transport of its own, so that it notices a new address or certificate.
package final class WatchCommand {
  /// Hears of each round's transfer: which URL it was of, its record, and its body's size.
  package typealias TransferListener = (Int, TransferRecord, Int) throws(Failure) -> Void

  private struct Watched {
    let subject: Subject
    let probes: ProbeSeries
    let comparer: CompareCommand
    var summary = WatchSummary()
    var detector = ChangeDetector()
  }

  /// Past this many times, the summary of comparisons is of the later rounds only.
  private static let timeLimit = 2_000_000

  private let context: DiagnosticContext
  private let onTransfer: TransferListener
  private var watched: [Watched]
  private var pool = SitePool()
  private var rounds = 0
  private var failedRounds = 0
  private var lastFailure: Failure?

  package init(
    _ context: DiagnosticContext, on subjects: [Subject], onTransfer: @escaping TransferListener
  )
    throws(Failure)
  {
    self.context = context
    self.onTransfer = onTransfer
    watched = try subjects.map { subject throws(Failure) in
      let request = try subject.makeRequest()
      try request.checkRepeatable(by: "--watch", allowsUnsafe: context.retry.repeatsUnsafe)
      return Watched(
        subject: subject, probes: ProbeSeries(context, on: subject),
        comparer: CompareCommand(context, on: subject, siteCount: subjects.count))
    }
  }

  /// Throws if any round failed. Ctrl-C is the normal end, once there has been a round.
  package func run() throws(Failure) {
    let interval = context.options.watchInterval ?? 0
    var due = Clock.now
    while rounds < context.options.runs ?? .max, !mustStop {
      context.sleep(for: due - Clock.now)
      guard !Signals.wasInterrupted else { break }
      // After a round that took too long, the next starts at once and none is made up for.
      due = max(due, Clock.now - interval / 10) + interval
      try runRound()
    }
    guard rounds > 0 else { return try context.conclude(nil) }
    Signals.forgetInterruption()
    for content in endings {
      context.reporter.report(ReportRecord(content: content, time: Clock.wall))
    }
    guard let lastFailure else { return }
    throw Failure(
      .checkFailed,
      "\(failedRounds) of \(rounds.counting("round")) failed. The last failure: \(lastFailure.message)",
      details: lastFailure.details
    )
  }

  private var endings: [ReportRecord.Content] {
    context.options.mode == .compare
      ? [.study(Study(pool.sites, from: .run(isWatching: true)))]
      : watched.filter { $0.summary.rounds > 0 }.map { .summary($0.summary) }
  }

  private var mustStop: Bool {
    Signals.wasInterrupted || context.reporter.failure != nil
      || (context.failsEarly && lastFailure != nil)
  }

  private func runRound() throws(Failure) {
    let number = rounds + 1
    var hasFailed = false
    defer { if hasFailed { failedRounds += 1 } }
    for index in watched.indices {
      guard let (record, observation) = try observe(index) else { return }
      rounds = number
      hasFailed = hasFailed || observation.failure != nil
      lastFailure = observation.failure ?? lastFailure
      watched[index].summary.add(observation)
      let round = WatchRound(
        number: number, position: watched.count > 1 ? index + 1 : nil,
        changes: watched[index].detector.changes(in: observation))
      context.reporter.report(
        ReportRecord(content: record.content, time: record.time, round: round),
        showsTiming: context.options.showsTiming)
    }
    context.reporter.endRound()
    pool.trim(toAbout: Self.timeLimit)
  }

  /// `nil` if Ctrl-C cut it short.
  private func observe(_ index: Int) throws(Failure) -> (ReportRecord, Observation)? {
    let subject = watched[index].subject
    if context.options.mode == .compare {
      let time = Clock.wall
      let comparison = try watched[index].comparer.compare(
        runs: 1, status: context.makeStatusLine())
      guard !Signals.wasInterrupted else { return nil }
      pool.add(comparison.site)
      return (ReportRecord(content: .comparison(comparison), time: time), Observation(comparison))
    }
    guard context.options.mode == .transfer else {
      let time = Clock.wall
      let judged = try watched[index].probes.probe(rounds: 1, status: context.makeStatusLine())
      return Signals.wasInterrupted
        ? nil : (ReportRecord(content: .probe(judged), time: time), Observation(judged))
    }
    context.waitForTurn()
    let time = Clock.wall
    let request = try subject.makeRequest()
    let client = try context.makeClient(Transport(), context.log)
    defer { client.finish() }
    guard var sample = try client.takeSample(request, options: context.options) else { return nil }
    sample.record.failure = sample.record.failure ?? failure(ofResponseIn: sample)
    try onTransfer(index, sample.record, sample.bodySize)
    let transfer = TransferResult(
      sample.record, checks: sample.checks, options: context.options,
      verifiesName: request.trust.options.verifiesOwnName)
    return (ReportRecord(content: .transfer(transfer), time: time), Observation(transfer))
  }

  /// A monitor must not be green on a server error, so here a 5xx fails without `--fail`.
  private func failure(ofResponseIn sample: Sample) -> Failure? {
    var failure = sample.checks.failure
    if failure == nil, sample.isServerError, let status = sample.status {
      let source = sample.record.hops.last?.candidate?.address.map { " from \($0)" } ?? ""
      failure = .errorStatus(status)
      failure?.message += source
    }
    if let excerpt = sample.checks.excerpt ?? sample.excerptOfErrorPage {
      failure?.details.append(excerpt.labelledAsBody)
    }
    return failure
  }
}
