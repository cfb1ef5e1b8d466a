import Base
import Curl

/// Decides when each transfer starts: in order, at most `limit` at once, and no faster than
/// `--rate`.
///
/// It is running, waiting for the rate's interval, or stopped; once stopped it starts nothing. The
/// `Session` owns it, and it owns the jobs that are under way.
final class Scheduler {
  private unowned let session: Session
  private(set) var jobs: [any Job] = []
  private(set) var startedJobs = 0
  private(set) var isStopped = false

  private let limit: Int
  /// The batches that still have transfers to give.
  private var waiting: ArraySlice<Batch>
  private var intervalTimer: EventLoop.Timer?
  /// Set from the end of a job until its place is filled.
  private var refill: EventLoop.Timer?

  init(_ batches: [Batch], limit: Int, for session: Session) {
    waiting = batches[...]
    self.limit = limit
    self.session = session
  }

  private var loop: EventLoop { session.client.loop }

  /// `nil` once every transfer has started.
  var nextBatch: Batch? { waiting.first }

  /// Takes the next batch out of the queue, for a mode that runs it itself.
  func skipBatch() { waiting.removeFirst() }

  /// Whether the batch has transfers under way, or is giving them.
  func isActive(_ batch: Batch) -> Bool {
    batch === waiting.first || jobs.contains { $0.batch === batch }
  }

  /// Runs ordinary transfers until none is left, or until the next batch is of a diagnostic mode.
  func runTransfers() {
    startJobs()
    loop.run { jobs.isEmpty && intervalTimer == nil && refill == nil }
  }

  /// Its place is filled once all the jobs that end in this turn have ended. Starting them together is quicker.
  func remove(_ job: any Job) {
    if let index = jobs.firstIndex(where: { $0 === job }) { jobs.remove(at: index) }
    guard refill == nil else { return }
    refill = loop.soon { [unowned self] in
      refill = nil
      startJobs()
    }
  }

  /// Starts no further transfer and no retry. Those under way go on.
  func stop() {
    isStopped = true
    intervalTimer = nil
    for job in jobs { job.forbidRetries() }
  }

  /// Stops, and ends the jobs that are under way.
  func cancel(_ cause: Failure) {
    stop()
    for job in jobs { job.cancel(cause) }
  }

  private func startJobs() {
    while jobs.count < limit, !isStopped, intervalTimer == nil, let batch = waiting.first,
      batch.operation.diagnostics.isOrdinary
    {
      do {
        try session.files.open(batch)
        if let target = try batch.targets.next() {
          startWhenDue(target, of: batch)
        } else {
          waiting.removeFirst()
          session.closeFinishedBatches()
        }
      } catch {
        stop()
        session.report(error)
      }
    }
  }

  private func startWhenDue(_ target: Target, of batch: Batch) {
    guard session.pacer.timeToWait > 0 else { return start(target, of: batch) }
    intervalTimer = loop.after(session.pacer.timeToWait) { [self] in
      intervalTimer = nil
      start(target, of: batch)
      startJobs()
    }
  }

  private func start(_ target: Target, of batch: Batch) {
    let job: any Job =
      batch.operation.output.isDownload
      ? DownloadJob(target, of: batch, serial: startedJobs, in: session)
      : TransferJob(target, of: batch, serial: startedJobs, in: session)
    jobs.append(job)
    startedJobs += 1
    session.pacer.noteStart()
    job.start()
    session.progress?.jobStarted(job)
  }
}
