import Testing

/// Runs each test case on one of the `TestThreads`. A case blocks while it waits for a program, and
/// Swift's own pool has only one thread for each core.
struct SideBySide: SuiteTrait, TestTrait, TestScoping {
  private final class Executor: TaskExecutor {
    private let turn: TestThreads.Turn

    init(turn: TestThreads.Turn) { self.turn = turn }

    func enqueue(_ job: UnownedJob) {
      TestThreads.shared.run(turn) { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
  }

  var isRecursive: Bool { true }

  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    try await withTaskExecutorPreference(Executor(turn: turn(of: test))) { try await function() }
  }

  private func turn(of test: Test) -> TestThreads.Turn {
    if test.tags.contains(.runsAlone) { return .alone }
    return test.tags.contains(.lengthy) ? .early : .inOrder
  }
}

extension Trait where Self == SideBySide {
  /// For every end-to-end suite.
  static var sideBySide: Self { Self() }
}

extension Tag {
  /// A test that takes more than about five seconds. It starts early, so that the run does not end
  /// with it alone.
  @Tag static var lengthy: Self
  /// A test that starts dozens of processes or hundreds of the lab's threads at once. Beside other tests,
  /// they or it would get too little of a core to meet their timeouts.
  @Tag static var runsAlone: Self
}
