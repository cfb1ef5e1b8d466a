import Base
import Curl

/// What the `--retry` flags say: which failures are tried again, and after what delay.
///
/// These are curl's rules, with three more causes: a failed check, a refused connection under checks,
/// and a broken connection. None of the three repeats a request that may have had an effect.
package struct RetryPolicy {
  private static let maxDelay: Seconds = 600
  private static let busyStatuses = [408, 429, 500, 502, 503, 504, 522, 524]
  private static let brokenConnections: [Failure.Code] = [
    .partialFile, .emptyResponse, .sendError, .receiveError, .http2, .http2Stream, .http3,
  ]

  package var limit = 0
  /// `nil` starts at a second and doubles.
  package var delay: Seconds?
  package var maxTime: Seconds?
  package var includesRefusals = false
  package var includesAllErrors = false
  /// `--repeat-unsafe`: a request of any method may be repeated after a failed check.
  package var repeatsUnsafe = false

  package init() {}

  /// Whether a failure of the try that follows these could still be retried.
  package func allowsRetry(after tries: Tries) -> Bool {
    tries.retries < limit && !tries.isStopped && tries.elapsed < maxTime ?? .infinity
  }

  /// The wait before a retry that is allowed, or `nil` if the server asks for more time than is left.
  func delay(after response: ResponseHead?, tries: Tries) -> Seconds? {
    let wait = delay ?? min(Seconds(1 << min(tries.retries, 10)), Self.maxDelay)
    guard let asked = response?.headers.retryAfter else { return wait }
    // As in newer curls, `Retry-After` is obeyed for six hours at most.
    return tries.elapsed + asked > maxTime ?? .infinity ? nil : min(asked, 6 * 3600)
  }

  /// Whether the try's result is one that is retried. `failure` may be that of a check.
  package func covers(_ ended: EndedTry, failure: Failure?) -> Bool {
    let hop = ended.record.hops.last
    let isBusy = hop?.response.map { Self.busyStatuses.contains($0.status) } ?? false
    guard let code = failure?.code else { return isBusy && ended.checks?.expectsStatus != true }
    let isHarmless = !ended.record.hasSentUnsafeRequest
    switch code {
    case .interrupted: return false
    case .timedOut, .couldNotResolveHost, .couldNotResolveProxy: return true
    case .checkFailed: return isBusy || isHarmless || repeatsUnsafe
    // An error page in answer to a range is a failure to resume.
    case .httpError, .cannotResume: return isBusy || includesAllErrors
    default: break
    }
    if includesAllErrors { return true }
    let causes = hop?.attempts.compactMap(\.outcome) ?? []
    if code == .couldNotConnect, causes.contains(where: \.wasRefused) {
      // Checks with --retry are used to wait for a deployment, whose port may not be open yet.
      return includesRefusals || (ended.checks != nil && isHarmless)
    }
    // Under -i a retry would give the reader a second copy, where curl gives none.
    let wouldRepeatBytes = ended.body.rules.includesHeaders && ended.body.isGiven
    return isHarmless && !wouldRepeatBytes && hop.map { Self.wasBroken($0, by: code) } == true
  }

  private static func wasBroken(_ hop: HopRecord, by code: Failure.Code) -> Bool {
    guard hop.timestamps.ready == nil else { return brokenConnections.contains(code) }
    return !code.concernsCertificate && hop.attempts.contains { $0.outcome?.wasCut == true }
  }
}

/// The tries of one request so far.
package struct Tries {
  /// The tries before the latest one, less those that only started a download again.
  package var retries: Int
  /// Since the first try began.
  package var elapsed: Seconds
  /// The run is ending, so no further try may start.
  package var isStopped: Bool

  package init(retries: Int, elapsed: Seconds, isStopped: Bool = false) {
    self.retries = retries
    self.elapsed = elapsed
    self.isStopped = isStopped
  }
}

extension TransferRecord {
  /// Whether a request that can change something may have reached a server, on any hop.
  fileprivate var hasSentUnsafeRequest: Bool {
    hops.contains { !$0.method.isSafeMethod && $0.timestamps.ready != nil }
  }
}
