import Base
import Curl

/// Asks the server about a stale response that has been served already, so that the cache holds a
/// fresh one for later. Nothing of it is output. Its `Client` owns it, and waits for it at the end.
final class Revalidation: Cancellable {
  /// The most that it may add to a run.
  private static let timeLimit: Seconds = 10

  private let stage: any HopStage
  private let timeout: EventLoop.Timer

  private init(_ stage: any HopStage, timeout: EventLoop.Timer) {
    self.stage = stage
    self.timeout = timeout
  }

  /// Does nothing if one is under way for that key.
  static func start(
    for key: Bytes, in context: TransferContext, makeStage: (any TransferObserver) -> any HopStage
  ) {
    let client = context.client
    guard client.revalidations[key] == nil else { return }
    let stage = makeStage(DiscardingObserver())
    let deadline = min(Clock.now + timeLimit, context.deadline ?? .infinity)
    client.revalidations[key] = Revalidation(
      stage, timeout: client.loop.at(deadline) { stage.timeOut() })
    stage.start { _ in client.revalidations[key] = nil }
  }

  func cancel(_ failure: Failure) { stage.cancel(failure) }
}

private final class DiscardingObserver: TransferObserver {}
