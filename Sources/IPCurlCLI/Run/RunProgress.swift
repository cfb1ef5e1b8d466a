import IPDirect

/// Feeds the progress meter: with the transfer that is under way, or under `-Z` with the sum of
/// all.
final class RunProgress {
  private let meter: ProgressMeter
  private let scheduler: Scheduler
  private let isParallel: Bool
  private var finishedBytes = 0
  private var keptBytes = 0
  private var failedJobs = 0

  init(meter: ProgressMeter, scheduler: Scheduler, isParallel: Bool) {
    self.meter = meter
    self.scheduler = scheduler
    self.isParallel = isParallel
  }

  func jobStarted(_ job: any Job) {
    guard !meter.isRunning, !job.writesToTerminal else { return }
    meter.start { [unowned self] in (total, isParallel ? jobCounts : "") }
  }

  /// Call before the job prints anything of its result.
  func jobIsEnding(_ job: any Job, succeeded: Bool) {
    if isParallel {
      finishedBytes += job.progress.downloaded + job.progress.uploaded
      keptBytes += job.progress.kept
      if !succeeded { failedJobs += 1 }
    } else {
      meter.stop(job.progress, remark: "", succeeded: succeeded)
    }
  }

  func finish(succeeded: Bool) { meter.stop(total, remark: jobCounts, succeeded: succeeded) }

  private var jobCounts: String {
    let live = scheduler.jobs.count
    return "\(scheduler.startedJobs - live - failedJobs) done"
      + (failedJobs == 0 ? "" : ", \(failedJobs) failed") + (live == 0 ? "" : ", \(live) live")
  }

  private var total: Progress {
    guard isParallel else { return scheduler.jobs.first?.progress ?? Progress() }
    let parts = scheduler.jobs.map(\.progress)
    var total = Progress()
    total.downloaded = parts.reduce(finishedBytes) { $0 &+ $1.downloaded &+ $1.uploaded }
    total.kept = parts.reduce(keptBytes) { $0 &+ $1.kept }
    total.wait =
      Progress.Wait.allCases.first { wait in parts.contains { $0.wait == wait } } ?? .turn
    // The total size is known only once every transfer has begun and announced its own. What a
    // failed one lacks will never come, so there is then no share to show.
    if failedJobs == 0, scheduler.nextBatch == nil, parts.allSatisfy({ $0.total != nil }) {
      total.downloadSize = parts.reduce(finishedBytes) { $0 &+ ($1.total ?? 0) }
    }
    return total
  }
}
