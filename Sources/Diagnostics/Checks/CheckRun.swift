import Base
import Curl
import IPDirect

/// Applies the checks to one try of a transfer: it takes in the body, and has a `CheckJudge` judge it.
package final class CheckRun {
  private let checks: Checks
  let body: CheckedBody
  /// What `--expect-sha256` says of this file, once its name is known.
  private var expectedDigest: Result<String, Failure>?

  package init(_ checks: Checks, alwaysHashes: Bool = false) {
    self.checks = checks
    body = CheckedBody(for: checks, alwaysHashes: alwaysHashes)
  }

  /// Throws if the list of `--expect-sha256` has no line for the file or the URL, so that the body need
  /// not be fetched. The check then fails too.
  package func chooseDigest(forFile path: Bytes?, from url: URL) throws(Failure) {
    for check in checks.all {
      guard case .digest(let list) = check.rule else { continue }
      let paths = [path == "/dev/null" ? "" : path ?? "", Libcurl.unescape(url.path)]
      expectedDigest = Result { () throws(Failure) in try list.digest(forFirstOf: paths) }
      guard case .failure(let cause) = expectedDigest,
        let failure = [check.result(cause.message, passed: false)].failure
      else { return }
      throw failure
    }
  }

  /// Throws once a body that has to be held is too large.
  package func received(body piece: UnsafeRawBufferPointer) throws(Failure) { try body.add(piece) }

  /// Takes what a file has as the start of the body.
  package func read(fileAt path: Bytes) throws(Failure) {
    let subject = "Cannot read '\(path)' to check it"
    let file = try Failure.prefixing(subject, code: .readError) { try File(path, .read) }
    while !Signals.wasInterrupted {
      guard let piece = try Failure.prefixing(subject, code: .readError, file.readPiece) else {
        return
      }
      try piece.withBuffer(received)
    }
    throw .interruption
  }

  /// Whether the bytes so far, as a whole body, pass each check that looks at the body.
  package var acceptsBody: Bool {
    let judge = judge(of: TransferRecord(url: nil))
    return checks.all.allSatisfy { judge.judgeBody(by: $0)?.passed != false }
  }

  /// Whether the head that has come, and the time that it took, fail a check whatever follows.
  package func refusesHead(in record: TransferRecord) -> Bool {
    let judge = judge(of: record)
    return checks.all.contains { $0.isJudgedByHead && judge.result(of: $0)?.passed == false }
  }

  /// Whether the rest of the body can still fail a check.
  package var awaitsBody: Bool {
    checks.all.contains { !$0.isJudgedByHead && $0.kind != .body }
      || body.searches.contains { !$0.isFound }
  }

  /// What `TryOutcome` needs to know of these results.
  package func summary(of results: [CheckResult], for record: TransferRecord) -> EndedTry.Checks {
    var summary = EndedTry.Checks(failure: results.failure, expectsStatus: checks.expectsStatus)
    summary.hasWrongDigest =
      results.contains { $0.kind == .sha256 && !$0.passed }
      && judge(of: record).reasonBodyIsUnknown == nil
    return summary
  }

  /// One result for each check but those that compare addresses, in the order of the flags.
  package func results(for record: TransferRecord) -> [CheckResult] {
    checks.all.compactMap(judge(of: record).result)
  }

  func judge(of record: TransferRecord) -> CheckJudge {
    CheckJudge(checks, record: record, body: body, expectedDigest: expectedDigest)
  }
}
