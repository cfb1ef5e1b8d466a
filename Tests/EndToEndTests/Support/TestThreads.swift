import Foundation

/// The threads that run the end-to-end tests, and the jobs that wait for one.
final class TestThreads: @unchecked Sendable {
  enum Turn {
    case early
    case inOrder
    /// When no other job waits or runs.
    case alone
  }

  private typealias Job = @Sendable () -> Void

  static let shared = TestThreads()

  /// More threads than this would only lengthen each test's waits for a core.
  private static let threadsPerCore = 4

  /// Guards the four variables below.
  private let condition = NSCondition()
  private var waiting: [Job] = []
  private var waitingToRunAlone: [Job] = []
  private var runningCount = 0
  private var isOneRunningAlone = false

  private init() {
    let count =
      ProcessInfo.processInfo.environment["TEST_THREADS"].flatMap(Int.init)
      ?? Self.threadsPerCore * ProcessInfo.processInfo.activeProcessorCount
    for _ in 0..<max(count, 1) {
      Thread.detachNewThread { [self] in
        while true {
          takeJob()()
          endJob()
        }
      }
    }
  }

  func run(_ turn: Turn, job: @escaping @Sendable () -> Void) {
    condition.withLock {
      switch turn {
      case .early: waiting.insert(job, at: 0)
      case .inOrder: waiting.append(job)
      case .alone: waitingToRunAlone.append(job)
      }
      condition.signal()
    }
  }

  private var canStartJob: Bool {
    waiting.isEmpty ? runningCount == 0 && !waitingToRunAlone.isEmpty : !isOneRunningAlone
  }

  private func takeJob() -> Job {
    condition.withLock {
      while !canStartJob { condition.wait() }
      runningCount += 1
      isOneRunningAlone = waiting.isEmpty
      return isOneRunningAlone ? waitingToRunAlone.removeFirst() : waiting.removeFirst()
    }
  }

  private func endJob() {
    condition.withLock {
      runningCount -= 1
      isOneRunningAlone = false
      condition.broadcast()
    }
  }
}
