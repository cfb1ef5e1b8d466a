import Base
import Connect
import Curl

/// Carries out one hop: a `NetworkStage` inside a `ReconnectingStage`, a `ReplayStage`, or the `CachingStage`
/// that wraps those two.
///
/// Whoever starts it owns it. Its completion runs exactly once: from the loop, or from `cancel`.
protocol HopStage: AnyObject {
  /// `nil` while no body is moving.
  var progress: Progress? { get }
  /// What is known of the hop while it is under way.
  var recordSoFar: HopRecord? { get }
  func start(completion: @escaping (HopResult) -> Void)
  /// Ends it because `--max-time` has passed.
  func timeOut()
  /// Ends it now, with that failure.
  func cancel(_ failure: Failure)
}

/// How a hop ended.
struct HopResult {
  var record: HopRecord
  var failure: Failure?
  /// The handle that carried the request, which the next hop may go on with.
  var handle: ConfiguredHandle?
  /// It was sent on a connection that an earlier command had opened.
  var usedInheritedConnection = false
  /// It was sent on a connection whose handshake had waited for the lookup.
  var usedHeldConnection = false
  /// Its connection was found closed, and it has ended so that it can be made again on another.
  var hasLeftConnection = false
  /// It had a connection, but none of the request has left.
  var wasNotSent = false
}

/// What all the stages of one transfer share.
final class TransferContext {
  let request: Request
  let client: Client
  let prepared: PreparedOptions
  let started = Clock.now

  init(_ request: Request, client: Client) {
    self.request = request
    self.client = client
    prepared = client.preparedOptions(for: request)
  }

  var options: RequestOptions { prepared.options }

  /// From `--max-time`.
  var deadline: Seconds? { options.maxTime.map { started + $0 } }

  var isPastDeadline: Bool { deadline.map { Clock.now >= $0 } ?? false }

  var elapsedMilliseconds: Int { (Clock.now - started).wholeMilliseconds }

  /// The failure for a deadline that passes once the request has been sent.
  func timeoutFailure(received: Int) -> Failure {
    .timedOut(after: Clock.now - started, received: received)
  }
}

extension Failure {
  package static func timedOut(after time: Seconds, received: Int) -> Failure {
    Failure(
      .timedOut,
      "Operation timed out after \(time.wholeMilliseconds) milliseconds with \(received) bytes received"
    )
  }
}

extension HopRecord {
  init(_ hop: Hop, started: Seconds) {
    self.init(
      url: hop.url, method: hop.method, referer: hop.referer,
      timestamps: Timestamps(started: started))
  }

  /// Records the response, and where it points if it is a redirect.
  mutating func setResponse(_ response: ResponseHead?, redirects: RedirectPolicy) {
    self.response = response
    redirectTarget = response.flatMap(RedirectPolicy.location).flatMap {
      try? url.following($0, keepingDots: redirects.keepsDotSegments)
    }
  }
}
