import Base
import Connect

/// Runs a `NetworkStage`, and another in its place if the connection that it got was dead.
///
/// A `Transfer` owns it, directly or through a `CachingStage`, and sees only the last result.
final class ReconnectingStage: HopStage {
  private let hop: Hop
  private let context: TransferContext
  private let observer: any TransferObserver
  private let conditions: [Bytes]
  private var current: NetworkStage
  private var leaveCount = 0
  private var hasRepeated = false
  /// Of the stages that were replaced.
  private var earlierTimestamps: Timestamps?

  /// - Parameter conditions: Header lines that the HTTP cache adds to revalidate a stored response.
  init(
    _ hop: Hop, context: TransferContext, observer: any TransferObserver, started: Seconds,
    inheriting handle: ConfiguredHandle?, conditions: [Bytes] = []
  ) {
    self.hop = hop
    self.context = context
    self.observer = observer
    self.conditions = conditions
    current = NetworkStage(
      hop, context: context, observer: observer, started: started, inheriting: handle,
      conditions: conditions, leaveCount: 0)
  }

  var progress: Progress? { current.progress }

  var recordSoFar: HopRecord? {
    var record = current.recordSoFar
    if let earlierTimestamps { record?.timestamps.follow(earlierTimestamps) }
    return record
  }

  func start(completion: @escaping (HopResult) -> Void) {
    current.start { [self] in stageEnded($0, completion: completion) }
  }

  func timeOut() { current.timeOut() }

  func cancel(_ failure: Failure) { current.cancel(failure) }

  private func stageEnded(_ result: HopResult, completion: @escaping (HopResult) -> Void) {
    var result = result
    if let earlierTimestamps { result.record.timestamps.follow(earlierTimestamps) }
    if result.hasLeftConnection, result.failure?.code == .sendError {
      leaveCount += 1
    } else if !hasRepeated, metDeadConnection(result) {
      hasRepeated = true
    } else {
      return completion(result)
    }
    if result.usedInheritedConnection { context.client.transport.inheritedConnectionDied?() }
    earlierTimestamps = result.record.timestamps
    current = NetworkStage(
      hop, context: context, observer: observer, started: Clock.now, inheriting: nil,
      conditions: conditions, leaveCount: leaveCount)
    start(completion: completion)
  }

  /// libcurl repeats a request whose reused connection breaks. It does not if stray bytes come in place of
  /// the response. On HTTP/2, 7.88 does not if the connection is closed in good order, nor 8.23 if it
  /// notices the end while it sends. A new process would have had a new connection. Nor does it know that
  /// a server may have tired of a handshake that was held.
  private func metDeadConnection(_ result: HopResult) -> Bool {
    guard let code = result.failure?.code, result.record.timestamps.firstByte == nil else {
      return false
    }
    let signs: [Failure.Code] = [
      .http2, .http2Stream, .partialFile, .badResponse, .unsupportedProtocol, .sendError,
      .receiveError,
    ]
    guard hop.method.isSafeMethod else { return result.wasNotSent && signs.contains(code) }
    if result.usedHeldConnection { return signs.contains(code) || code == .emptyResponse }
    return (result.wasNotSent || result.usedInheritedConnection) && signs.contains(code)
  }
}
