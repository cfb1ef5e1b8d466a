/// How long a body that begins to arrive is held back, so that a try which is retried writes nothing.
/// A digest holds back the whole body besides, unless its file grows in place.
package enum BodyHolding: Equatable {
  /// What the checks have found by the start of the body.
  package enum ChecksState {
    case passed, open, failed
  }

  case none
  case whileChecksAreOpen
  case untilTheEnd

  /// Whether the try is in fact retried depends on the time at which it ends. So an error page is
  /// held and not dropped, and is published if the try turns out to be the last.
  package init(status: Int, checks: ChecksState, mayBeRetried: Bool, body: EndedTry.Body) {
    if body.rules.hasDigest, status >= 300 {
      self = .untilTheEnd
    } else if !mayBeRetried || body.rules.includesHeaders || body.isGiven {
      self = .none
    } else if status >= 400 || checks == .failed {
      self = .untilTheEnd
    } else {
      self = checks == .open && !body.growsInPlace ? .whileChecksAreOpen : .none
    }
  }
}
