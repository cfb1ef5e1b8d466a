import Base
import Curl

/// Whoever makes the scheduler's jobs, and acts on their progress.
protocol SchedulerDelegate: AnyObject {
  /// Called before each transfer of the batch is taken. To throw stops the run.
  func prepare(_ batch: Batch) throws(Failure)
  /// `serial` counts the transfers of the run from zero.
  func makeJob(for target: Target, of batch: Batch, serial: Int) -> Job
  func jobStarted(_ job: Job)
  /// The batch has no more transfers to start.
  func batchExhausted()
  /// The next transfer could not be made, so no further one starts.
  func schedulingFailed(_ failure: Failure)
}

/// Decides when each transfer starts: in order, at most `limit` at once, and no faster than
/// `--rate`.
///
/// It is running, waiting for the rate's interval, or stopped; once stopped it starts nothing. The
/// `Session` owns it, and it owns the jobs that are under way.
final class Scheduler {
  weak var delegate: (any SchedulerDelegate)?
  private(set) var jobs: [Job] = []
  private(set) var startedJobs = 0
  private(set) var isStopped = false

  private let loop: EventLoop
  private let limit: Int
  private let interval: Seconds?
  /// The batches that still have transfers to give.
  private var waiting: ArraySlice<Batch>
  private var nextStart: Seconds = 0
  private var intervalTimer: EventLoop.Timer?

  init(_ batches: [Batch], limit: Int, interval: Seconds?, loop: EventLoop) {
    waiting = batches[...]
    self.limit = limit
    self.interval = interval
    self.loop = loop
  }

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
    loop.run { jobs.isEmpty && intervalTimer == nil }
  }

  /// Call `startJobs` afterwards, to fill its place.
  func remove(_ job: Job) {
    if let index = jobs.firstIndex(where: { $0 === job }) { jobs.remove(at: index) }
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

  func startJobs() {
    while jobs.count < limit, !isStopped, intervalTimer == nil, let batch = waiting.first,
      batch.operation.diagnostics.isOrdinary
    {
      do {
        try delegate?.prepare(batch)
        if let target = try batch.targets.next() {
          startWhenDue(target, of: batch)
        } else {
          waiting.removeFirst()
          delegate?.batchExhausted()
        }
      } catch {
        stop()
        delegate?.schedulingFailed(error)
      }
    }
  }

  private func startWhenDue(_ target: Target, of batch: Batch) {
    guard nextStart > Clock.now else { return start(target, of: batch) }
    intervalTimer = loop.at(nextStart) { [self] in
      intervalTimer = nil
      start(target, of: batch)
      startJobs()
    }
  }

  private func start(_ target: Target, of batch: Batch) {
    guard !isStopped, let job = delegate?.makeJob(for: target, of: batch, serial: startedJobs)
    else {
      return
    }
    jobs.append(job)
    startedJobs += 1
    nextStart = interval.map { Clock.now + $0 } ?? 0
    job.start()
    delegate?.jobStarted(job)
  }
}
