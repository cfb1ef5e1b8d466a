import Base
import Curl
import Testing

@testable import Connect
@testable import HTTPDNS
@testable import IPDirect

/// A try, its flags and the outcome that it must have. By default it is the first try of a GET under
/// `--retry 100`, with a body that nobody has yet.
private struct Row: CustomStringConvertible, @unchecked Sendable {
  enum Flag {
    case noRetry, stopped, allErrors, refusals, repeatUnsafe
    case post, redirectedPost, unsent, refused, cutInHandshake
    case passedChecks, expectedStatus, failedCheck, wrongDigest
    case given, file, inFile
    case grown(joinsAt: Int?)
    case outdated, afterCut
    case include, digest, continueFile, removeOnError
  }

  let description: String
  let next: TryOutcome.Next
  let body: TryOutcome.BodyFate
  var ended: EndedTry
  var policy = RetryPolicy()
  var tries = Tries(retries: 0, elapsed: 0)

  init(
    _ description: String, _ status: Int?, _ code: Failure.Code?, _ flags: Flag...,
    then next: TryOutcome.Next, _ body: TryOutcome.BodyFate
  ) {
    (self.description, self.next, self.body) = (description, next, body)
    ended = EndedTry(record(status, code))
    ended.body.continuation = 0
    policy.limit = 100
    for flag in flags { apply(flag) }
  }

  var outcome: TryOutcome { TryOutcome(of: ended, policy: policy, tries: tries) }

  private mutating func apply(_ flag: Flag) {
    let failedCheck = EndedTry.Checks(failure: Failure(.checkFailed, "check"))
    switch flag {
    case .noRetry: policy.limit = 0
    case .stopped: tries.isStopped = true
    case .allErrors: policy.includesAllErrors = true
    case .refusals: policy.includesRefusals = true
    case .repeatUnsafe: policy.repeatsUnsafe = true
    case .post: ended.record.hops[0].method = "POST"
    case .redirectedPost:
      ended.record.hops.insert(record(303, nil).hops[0], at: 0)
      ended.record.hops[0].method = "POST"
    case .unsent: failToConnect(wasRefused: false, wasCut: false)
    case .refused: failToConnect(wasRefused: true, wasCut: false)
    case .cutInHandshake: failToConnect(wasRefused: false, wasCut: true)
    case .passedChecks: ended.checks = EndedTry.Checks()
    case .expectedStatus: ended.checks = EndedTry.Checks(expectsStatus: true)
    case .failedCheck: ended.checks = failedCheck
    case .wrongDigest:
      ended.checks = failedCheck
      ended.checks?.hasWrongDigest = true
      ended.body.rules.hasDigest = true
    case .given: ended.body.isGiven = true
    case .file: ended.body.goesToFile = true
    case .inFile: (ended.body.goesToFile, ended.body.isInFile) = (true, true)
    case .grown(let offset): (ended.body.hasGrown, ended.body.continuation) = (true, offset)
    case .outdated: (ended.body.isOutdated, ended.body.continuation) = (true, nil)
    case .afterCut: ended.body.firstCut = Failure(.partialFile, "cut")
    case .include: ended.body.rules.includesHeaders = true
    case .digest: ended.body.rules.hasDigest = true
    case .continueFile: ended.body.rules.continuesFile = true
    case .removeOnError: ended.body.isRemovedOnError = true
    }
  }

  private mutating func failToConnect(wasRefused: Bool, wasCut: Bool) {
    let last = ended.record.hops.count - 1
    ended.record.hops[last].timestamps.ready = nil
    let outcome = ended.record.failure.map {
      AttemptFailure(
        failure: $0, wasCancelled: false, connectError: wasRefused ? .refused : nil,
        wasRefusedByProxy: false, problems: [], wasCut: wasCut)
    }
    ended.record.hops[last].attempts = [
      AttemptRecord(
        candidate: Candidate(address: nil, source: .proxy), outcome: outcome, certificate: nil,
        hasConnected: wasCut)
    ]
  }
}

private func record(_ status: Int?, _ code: Failure.Code?, retryAfter: Bytes? = nil)
  -> TransferRecord
{
  let url = try! URL("https://a.example/")
  var record = TransferRecord(url: url, failure: code.map { Failure($0, "failed") })
  var hop = HopRecord(url: url, method: "GET", timestamps: Timestamps(started: 0))
  let headers = retryAfter.map { [Header(name: "retry-after", value: $0)] } ?? []
  hop.response = status.map { ResponseHead(status: $0, headers: headers) }
  hop.timestamps.ready = 0
  record.hops = [hop]
  return record
}

extension TryOutcome.Next {
  fileprivate static var retry: Self { .retry(after: 1, from: 0) }
  fileprivate static var resume: Self { .retry(after: 1, from: 40) }
}

extension TryOutcome.BodyFate {
  fileprivate static var whole: Self { .publish(isWhole: true) }
  fileprivate static var part: Self { .publish(isWhole: false) }
}

private var causes: [Row] {
  [
    Row("a success", 200, nil, then: .finish, .whole),
    Row("a 404 is no failure", 404, nil, .allErrors, then: .finish, .whole),
    Row("a busy server", 429, nil, .grown(joinsAt: nil), then: .retry, .discard),
    Row("its last page is given", 503, nil, .noRetry, then: .finish, .whole),
    Row("it is expected", 503, nil, .expectedStatus, then: .finish, .whole),
    Row("busy under -f", 503, .httpError, then: .retry, .keep),
    Row("a 404 under -f", 404, .httpError, then: .finish, .part),
    Row("the same under all errors", 404, .httpError, .allErrors, then: .retry, .keep),
    Row("a timeout", nil, .timedOut, then: .retry, .keep),
    Row("the run is stopping", nil, .timedOut, .stopped, then: .finish, .part),
    Row("Ctrl-C", 503, .interrupted, .allErrors, then: .finish, .discard),
    Row("a bad certificate", nil, .badCertificate, .cutInHandshake, then: .finish, .part),
    Row("the same under all errors", nil, .badCertificate, .allErrors, then: .retry, .keep),
    Row("an empty reply", nil, .emptyResponse, then: .retry, .keep),
    Row("a reset", nil, .receiveError, then: .retry, .keep),
    Row("a reset stream", nil, .http2Stream, then: .retry, .keep),
    Row("a cut handshake", nil, .handshakeFailed, .cutInHandshake, then: .retry, .keep),
    Row("a refused handshake", nil, .handshakeFailed, .unsent, then: .finish, .part),
    Row("a proxy's refusal", nil, .receiveError, .unsent, then: .finish, .part),
    Row("a closed port", nil, .couldNotConnect, .refused, then: .finish, .part),
    Row("with its flag", nil, .couldNotConnect, .refused, .refusals, then: .retry, .keep),
    Row("under checks", nil, .couldNotConnect, .refused, .failedCheck, then: .retry, .keep),
    Row("a failed check", 200, nil, .failedCheck, .grown(joinsAt: 40), then: .retry, .discard),
    Row("its last body is given", 200, nil, .failedCheck, .noRetry, then: .finish, .whole),
  ]
}

private var unsafeRequests: [Row] {
  [
    Row("a POST to a busy server", 503, nil, .post, then: .retry, .keep),
    Row("a POST that times out", nil, .timedOut, .post, then: .retry, .keep),
    Row("a POST without a reply", nil, .emptyResponse, .post, .repeatUnsafe, then: .finish, .part),
    Row("under all errors", nil, .emptyResponse, .post, .allErrors, then: .retry, .keep),
    Row("a POST not sent", nil, .handshakeFailed, .post, .cutInHandshake, then: .retry, .keep),
    Row("a cut after a POST's redirect", 200, .partialFile, .redirectedPost, then: .finish, .part),
    Row(
      "a closed port after one", nil, .couldNotConnect, .redirectedPost, .refused, .failedCheck,
      then: .finish, .part),
    Row("a POST's check", 200, nil, .post, .failedCheck, .allErrors, then: .finish, .whole),
    Row("--repeat-unsafe", 200, nil, .post, .failedCheck, .repeatUnsafe, then: .retry, .discard),
    Row("a check on a 503", 503, nil, .post, .failedCheck, then: .retry, .discard),
  ]
}

private var streams: [Row] {
  [
    Row(
      "a cut stream goes on", 200, .partialFile, .given, .grown(joinsAt: 40), then: .resume, .keep),
    Row(
      "unless nothing can be joined", 200, .timedOut, .given, .grown(joinsAt: nil), .allErrors,
      then: .finish, .part),
    Row(
      "or it has changed", 206, .cannotResume, .given, .outdated, .allErrors, then: .finish, .part),
    Row(
      "or it is wrong", 200, nil, .given, .grown(joinsAt: 40), .failedCheck, then: .finish, .whole),
    Row(
      "or its reader has left", 200, .writeError, .given, .grown(joinsAt: 40), .allErrors,
      then: .finish, .discard),
    Row("a held body starts again", 200, .partialFile, .grown(joinsAt: 40), then: .retry, .discard),
    Row(
      "-i repeats a 503", 503, nil, .given, .grown(joinsAt: nil), .include, then: .retry, .discard),
    Row(
      "and no cut", 200, .partialFile, .given, .grown(joinsAt: nil), .include, then: .finish, .part),
  ]
}

private var files: [Row] {
  [
    Row(
      "a file starts again", 200, .partialFile, .inFile, .grown(joinsAt: 40), then: .retry, .discard
    ),
    Row(
      "-C - goes on", 200, .partialFile, .inFile, .grown(joinsAt: 40), .continueFile, then: .resume,
      .keep),
    Row(
      "not without a validator", 200, .partialFile, .inFile, .grown(joinsAt: nil), .continueFile,
      then: .retry, .discard),
    Row(
      "a change needs no retry", 206, .cannotResume, .outdated, .noRetry, then: .startAgain,
      .discard),
    Row("but a run", 206, .cannotResume, .outdated, .stopped, then: .finish, .part),
    Row(
      "--remove-on-error", 200, nil, .inFile, .failedCheck, .noRetry, .removeOnError, then: .finish,
      .remove),
    Row("spares another's file", 404, .httpError, .file, .removeOnError, then: .finish, .discard),
    Row("and a stream", 404, .httpError, .removeOnError, then: .finish, .part),
  ]
}

private var digests: [Row] {
  [
    Row("a right digest", 200, nil, .digest, .passedChecks, then: .finish, .whole),
    Row("a wrong one", 200, nil, .wrongDigest, .file, .noRetry, then: .finish, .discard),
    Row("another check", 200, nil, .digest, .failedCheck, .noRetry, then: .finish, .discard),
    Row("a cut", 200, .partialFile, .digest, .inFile, .noRetry, then: .finish, .discard),
    Row("a wrong file under -C", 206, nil, .wrongDigest, .inFile, .noRetry, then: .finish, .remove),
    Row("also before a retry", 206, nil, .wrongDigest, .inFile, then: .retry, .remove),
    Row("held bytes go on", 200, .partialFile, .digest, .grown(joinsAt: 40), then: .resume, .keep),
    Row(
      "not after a failed write", 200, .writeError, .digest, .grown(joinsAt: 40), .allErrors,
      then: .retry, .discard),
    Row("held headers are dropped", 503, .httpError, .digest, .include, then: .retry, .discard),
  ]
}

struct TryOutcomeTests {
  private var policy = RetryPolicy()

  init() { policy.limit = 100 }

  @Test(arguments: causes + unsafeRequests + streams + files + digests)
  fileprivate func decides(row: Row) {
    #expect(row.outcome.next == row.next)
    #expect(row.outcome.body == row.body)
  }

  @Test(arguments: causes + files + digests) fileprivate func onlyASuccessSavesItsTag(row: Row) {
    let hasFailed = row.ended.record.failure != nil || row.ended.checks?.failure != nil
    #expect(row.outcome.savesETag == (row.next == .finish && !hasFailed))
  }

  @Test func streamThatCannotGoOnFailsWithItsFirstError() {
    let row = Row("", 200, .cannotResume, .given, .afterCut, then: .finish, .part)
    #expect(row.outcome.failure?.code == .partialFile)
  }

  @Test func failureOfTheTransferComesBeforeThatOfACheck() {
    let row = Row("", 404, .httpError, .failedCheck, then: .finish, .part)
    #expect(row.outcome.failure?.code == .httpError)
  }

  @Test(
    arguments: [
      (200, .passed, true, .none), (503, .passed, true, .untilTheEnd), (503, .passed, false, .none),
      (200, .open, true, .whileChecksAreOpen), (200, .open, false, .none),
      (200, .failed, true, .untilTheEnd),
    ] as [(Int, BodyHolding.ChecksState, Bool, BodyHolding)])
  func bodyIsHeldWhileItsTryMayBeRetried(
    status: Int, checks: BodyHolding.ChecksState, mayBeRetried: Bool, holding: BodyHolding
  ) {
    #expect(
      BodyHolding(status: status, checks: checks, mayBeRetried: mayBeRetried, body: .init())
        == holding)
  }

  @Test func fileThatGrowsInPlaceHoldsOnlyWhatIsKnownToBeWrong() {
    var body = EndedTry.Body()
    body.growsInPlace = true
    #expect(BodyHolding(status: 200, checks: .open, mayBeRetried: true, body: body) == .none)
    body.rules.hasDigest = true
    #expect(
      BodyHolding(status: 404, checks: .open, mayBeRetried: false, body: body) == .untilTheEnd)
  }

  private func delay(retryAfter: Bytes? = nil, retries: Int = 0, elapsed: Seconds = 0) -> Seconds? {
    let ended = EndedTry(record(503, nil, retryAfter: retryAfter))
    let tries = Tries(retries: retries, elapsed: elapsed)
    guard case .retry(let delay, _) = TryOutcome(of: ended, policy: policy, tries: tries).next
    else { return nil }
    return delay
  }

  @Test func waitDoublesUpToTenMinutesUntilTheLimit() {
    #expect([0, 1, 9, 10, 99, 100].map { delay(retries: $0) } == [1, 2, 512, 600, 600, nil])
  }

  @Test(arguments: [
    ("7", 7), ("0", 1), ("-5", 1), ("soon", 1), ("9223372036854775807", 21600),
    ("Thu, 01 Jan 2015 00:00:00 GMT", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 21600),
  ])
  func serverMaySetTheWaitWithinReason(header: Bytes, wait: Seconds) {
    #expect(delay(retryAfter: header) == wait)
  }

  @Test mutating func noRetryStartsPastTheTimeLimit() {
    policy.maxTime = 10
    #expect(delay(elapsed: 10) == nil)
    #expect(delay(retryAfter: "6", elapsed: 5) == nil)
  }
}
