import Base
import Curl
import IPDirect
import TLS

/// Applies the checks to one try of a transfer. A check fails if its subject was never received.
package final class CheckRun {
  /// The largest body that `--expect-json`, `--expect-match` and `--expect-no-match` hold.
  static let bodyLimit = 8 << 20

  private let checks: [Check]
  private var searches: [StreamSearch] = []
  private let hash: SHA256?
  /// `nil` if no check needs it, or once it has passed the limit.
  private var heldBody: Bytes?
  private(set) var bodySize = 0
  private let seesDecodedBody: Bool
  /// The body was too large to hold, so the transfer was stopped.
  private(set) var hasStoppedTransfer = false

  /// In hexadecimal. Read it only after the last piece of the body.
  private(set) lazy var bodyDigest = hash?.finish().hex
  private lazy var text = heldBody.map { body in
    // Without a byte order mark, a body with NUL bytes is binary data and not UTF-16.
    let isBinary = body.at(0) ?? 0 < 0xFE && body.array.contains(0)
    return isBinary ? body : TextFile.decode(body) ?? body
  }
  private lazy var document = text.flatMap(JSONDocument.init)

  package init(_ checks: Checks, alwaysHashes: Bool = false) {
    self.checks = checks.all
    seesDecodedBody = checks.seeDecodedBody
    hash = alwaysHashes || checks.all.contains { $0.kind == .sha256 } ? SHA256() : nil
    heldBody = checks.all.contains(where: \.holdsBody) ? Bytes() : nil
    for case .body(let text) in checks.all.map(\.rule) { searches.append(StreamSearch(text: text)) }
  }

  /// Throws once a body that has to be held is too large.
  package func received(body: UnsafeRawBufferPointer) throws(Failure) {
    bodySize += body.count
    hash?.update(body)
    for index in searches.indices { searches[index].scan(body) }
    guard heldBody != nil, bodySize > Self.bodyLimit else {
      heldBody?.array += body
      return
    }
    heldBody = nil
    hasStoppedTransfer = true
    let flag = checks.first(where: \.holdsBody)?.flag ?? ""
    throw Failure(
      .checkFailed, "The body is larger than \(Self.bodyLimit >> 20) MiB, the limit for \(flag)")
  }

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
  package var acceptsBody: Bool { checks.allSatisfy { judgeBody(by: $0)?.passed != false } }

  /// Whether the head that has come, and the time that it took, fail a check whatever follows.
  package func refusesHead(in record: TransferRecord) -> Bool {
    checks.contains { $0.isJudgedByHead && judge($0, record)?.passed == false }
  }

  /// Whether the rest of the body can still fail a check.
  package var awaitsBody: Bool {
    checks.contains { !$0.isJudgedByHead && $0.kind != .body }
      || searches.contains { !$0.isFound }
  }

  /// What `TryOutcome` needs to know of these results.
  package func summary(of results: [CheckResult], for record: TransferRecord) -> EndedTry.Checks {
    var summary = EndedTry.Checks(
      failure: results.failure, expectsStatus: checks.contains { $0.kind == .status })
    summary.hasWrongDigest =
      results.contains { $0.kind == .sha256 && !$0.passed }
      && reasonBodyIsUnknown(in: record) == nil
    return summary
  }

  /// One result for each check but `--expect-same`, in the order of the flags.
  package func results(for record: TransferRecord) -> [CheckResult] {
    checks.compactMap { judge($0, record) }
  }

  /// Why the body cannot be judged as a whole, if it cannot.
  func reasonBodyIsUnknown(in record: TransferRecord) -> String? {
    if hasStoppedTransfer { return "a body of more than \(Self.bodyLimit >> 20) MiB, the limit" }
    guard let hop = record.hops.last, let response = hop.response else { return "no reply" }
    if record.failure != nil { return "a failed transfer" }
    if hop.method == "HEAD" { return "no body, as the request was HEAD" }
    return response.status == 304 ? "no body, as the status was 304" : nil
  }

  private func reasonTextIsUnknown(in record: TransferRecord) -> String? {
    let codings = record.hops.last?.response?.headers.values("Content-Encoding") ?? []
    let isEncoded =
      !seesDecodedBody && codings.contains { !$0.isEmpty && $0.lowercased != "identity" }
    return reasonBodyIsUnknown(in: record)
      ?? (isEncoded ? "a compressed body; add --compressed" : nil)
  }

  private func judge(_ check: Check, _ record: TransferRecord) -> CheckResult? {
    let hop = record.hops.last
    func missing(_ what: String) -> CheckResult { check.result(what, passed: false) }
    switch check.rule {
    case .status(let patterns):
      guard let status = hop?.response?.status else { return missing("no reply") }
      return check.result(
        String(status),
        passed: patterns.contains(String(status)) || patterns.contains("\(status / 100)xx"))
    case .header(let name, let text):
      guard let values = hop?.response?.headers.values(name) else { return missing("no reply") }
      guard !values.isEmpty else { return missing("no such header") }
      let match = values.first { $0.includes(text) }
      let shown = (match.map { [$0] } ?? values).prefix(3).map { $0.masked(as: name).excerpt }
      return check.result(shown.joined(separator: ", "), passed: match != nil)
    case .body:
      return hop?.response != nil || bodySize > 0 ? judgeBody(by: check) : missing("no reply")
    case .json, .pattern:
      return reasonTextIsUnknown(in: record).map(missing) ?? judgeBody(by: check)
    case .digest: return reasonBodyIsUnknown(in: record).map(missing) ?? judgeBody(by: check)
    case .same: return nil
    case .address(let subnets):
      guard let hop, hop.timestamps.ready != nil else { return missing("no connection") }
      guard let address = hop.candidate?.address else { return missing("the proxy's choice") }
      return check.result(address.description, passed: subnets.contains { $0.contains(address) })
    case .certificateDays(let least):
      guard hop?.url.isHTTPS == true else { return missing("no certificate") }
      let hops = record.hops.filter(\.url.isHTTPS)
      guard let worst = hops.map(Validity.init).min(by: { $0.days < $1.days }) else { return nil }
      let place = hops.count > 1 ? " at \(worst.host.excerpt)" : ""
      return check.result(worst.description + place, passed: worst.days >= least)
    case .budget(let phase, let limit):
      // A failed transfer can be quick, so it never meets a budget.
      guard let length = record.phases[phase], record.failure != nil else {
        return check.result(of: record.phases[phase], within: limit)
      }
      return missing("\(length.inMilliseconds) in a failed transfer")
    }
  }

  /// `nil` for a check that does not look at the body.
  private func judgeBody(by check: Check) -> CheckResult? {
    switch check.rule {
    case .body(let text):
      let isFound = searches.contains { $0.text == text && $0.isFound }
      return check.result(describe(isFound: isFound), passed: isFound)
    case .json(let expectation):
      guard let document else { return check.result("a body that is not JSON", passed: false) }
      let (actual, passed) = expectation.judge(document)
      return check.result(actual, passed: passed)
    case .pattern(let expression):
      guard let isFound = text.flatMap(expression.matches) else {
        return check.result("no memory", passed: false)
      }
      return check.result(describe(isFound: isFound), passed: isFound == (check.kind == .match))
    case .digest: return check.result(bodyDigest ?? "", passed: bodyDigest == check.expected)
    default: return nil
    }
  }

  private func describe(isFound: Bool) -> String {
    "\(isFound ? "a match" : "no match") in \(bodySize.counting("byte"))"
  }
}

/// How much longer the certificate of one hop is valid.
private struct Validity {
  let host: Bytes
  /// Negative if it is not valid now, or was not seen.
  private(set) var days = -1
  let description: String

  init(_ hop: HopRecord) {
    host = hop.url.host
    guard let certificate = hop.certificate else {
      description = "no certificate"
      return
    }
    if hop.timestamps.ready == nil {
      description = "a refused certificate"
    } else if Seconds(certificate.notBefore) > Clock.wall {
      description = "not yet valid"
    } else {
      days = certificate.daysLeft
      description = days < 0 ? "expired" : days.counting("day")
    }
  }
}

extension Certificate {
  /// Whole days; negative once it has expired.
  var daysLeft: Int { Int(((Seconds(notAfter) - Clock.wall) / 86400).rounded(.down)) }
}
