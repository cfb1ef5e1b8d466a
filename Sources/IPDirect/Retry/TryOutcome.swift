import Base

/// How a try ends: what follows it, and what becomes of its body and its ETag.
///
/// A transfer, a probe and a comparison all decide by it, and only carry it out. It keeps this
/// promise: after a success the reader has one version of the body, once. After a failure the reader
/// has at most the start of one version or one error page, and under a digest nothing.
package struct TryOutcome: Equatable {
  package enum Next: Equatable {
    case finish
    /// Asks for the body from that byte on.
    case retry(after: Seconds, from: Int)
    /// Asks for the body from its start, at once. This does not count toward `--retry`.
    case startAgain
  }

  package enum BodyFate: Equatable {
    /// The reader gets what was held back. A file is finished only if the body is whole.
    case publish(isWhole: Bool)
    /// The next try adds to it.
    case keep
    /// What was held back is dropped, and a next try writes over what a file has.
    case discard
    /// The same, and the file is removed.
    case remove
  }

  package let next: Next
  package let body: BodyFate
  /// What went wrong with the try. If it is the last, this sets the exit code.
  package let failure: Failure?

  package init(of ended: EndedTry, policy: RetryPolicy, tries: Tries) {
    let cause = ended.record.failure ?? ended.checks?.failure
    let state = ended.body
    if state.isOutdated, !state.isGiven, cause?.code == .cannotResume, !tries.isStopped {
      next = .startAgain
      body = .discard
      failure = cause
    } else if policy.allowsRetry(after: tries), policy.covers(ended, failure: cause),
      let (offset, fate) = Self.planRetry(of: ended, after: cause),
      let delay = policy.delay(after: ended.record.hops.last?.response, tries: tries)
    {
      next = .retry(after: delay, from: offset)
      body = fate
      failure = cause
    } else {
      next = .finish
      body = Self.finalFate(of: ended, after: cause)
      // The user did not ask to resume, so what went wrong is the cut.
      failure = state.isGiven && cause?.code == .cannotResume ? state.firstCut ?? cause : cause
    }
  }

  /// With the tag of a body that failed, the next run would get a 304 and succeed without it.
  package var savesETag: Bool { next == .finish && failure == nil }

  /// For a body whose transfer fails between two tries, or while the body is being published.
  package static func fate(ofAbandoned body: EndedTry.Body) -> BodyFate {
    body.isRemovedOnError && body.isInFile ? .remove : .discard
  }

  /// Where a retry would go on. `nil` if any retry would give a stream some bytes twice.
  private static func planRetry(of ended: EndedTry, after cause: Failure?) -> (Int, BodyFate)? {
    let state = ended.body
    let isWrong = cause?.code == .checkFailed
    if state.isGiven {
      guard cause?.code != .writeError else { return nil }
      // Under -i the output is a transcript of every try, as in curl.
      if state.rules.includesHeaders { return (state.start, .discard) }
      return isWrong ? nil : state.continuation.map { ($0, .keep) }
    }
    if ended.checks?.hasWrongDigest == true, state.isInFile { return (state.start, .remove) }
    // Like curl, this starts a file again unless -C - is given. A digest makes any join safe.
    let isWorthKeeping = state.rules.continuesFile || state.rules.hasDigest || !state.hasGrown
    // A failed write may have left part of its bytes, which only a continued file is cut back from.
    let isTorn = cause?.code == .writeError && !(state.rules.continuesFile && state.isInFile)
    let holdsHeaders = state.rules.includesHeaders && state.rules.hasDigest
    guard isWorthKeeping, !isWrong, !isTorn, !holdsHeaders, let offset = state.continuation else {
      return (state.start, .discard)
    }
    return (offset, .keep)
  }

  private static func finalFate(of ended: EndedTry, after cause: Failure?) -> BodyFate {
    guard let code = cause?.code else { return .publish(isWhole: true) }
    let state = ended.body
    if ended.checks?.hasWrongDigest == true, state.isInFile { return .remove }
    let isAbandoned =
      state.rules.hasDigest || (state.isRemovedOnError && state.goesToFile)
      || [.interrupted, .aborted, .writeError].contains(code)
    return isAbandoned ? fate(ofAbandoned: state) : .publish(isWhole: ended.record.failure == nil)
  }
}
