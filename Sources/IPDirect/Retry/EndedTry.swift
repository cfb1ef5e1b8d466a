import Base

/// The facts about a try that has ended, from which a `TryOutcome` is decided.
package struct EndedTry {
  /// What the checks found.
  package struct Checks {
    /// That of the first one that failed.
    package var failure: Failure?
    /// `--expect-status` is among them.
    package var expectsStatus = false
    /// A whole body was received, and it is not the one of `--expect-sha256`.
    package var hasWrongDigest = false

    package init(failure: Failure? = nil, expectsStatus: Bool = false) {
      self.failure = failure
      self.expectsStatus = expectsStatus
    }
  }

  /// What has become of the body so far. The defaults describe one that is not kept.
  package struct Body {
    /// A stream has some of it, and that cannot be taken back.
    package var isGiven = false
    /// It goes to a regular file, and not to a stream.
    package var goesToFile = false
    /// That file is written where it is, under `-C`.
    package var growsInPlace = false
    /// That file has some of it: this run has written to the file, or is continuing it.
    package var isInFile = false
    /// This try has added to it.
    package var hasGrown = false
    /// Where a try that keeps all its bytes would go on. `nil` if nothing can be joined to them.
    package var continuation: Int?
    /// Where a try that keeps none would begin.
    package var start = 0
    /// The response has shown that the kept bytes are of no use.
    package var isOutdated = false
    /// The failure that cut it off first.
    package var firstCut: Failure?

    package var rules = Resumption.Rules()
    /// `--remove-on-error`.
    package var isRemovedOnError = false

    package init() {}
  }

  /// Its failure is the transfer's own, which comes before that of a check.
  package var record: TransferRecord
  /// `nil` if there are none.
  package var checks: Checks?
  package var body: Body

  package init(_ record: TransferRecord, checks: Checks? = nil, body: Body = Body()) {
    self.record = record
    self.checks = checks
    self.body = body
  }
}
