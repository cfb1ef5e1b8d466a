import Base
import Curl

/// Decides whether one try's response continues the bytes that are there already, and where the
/// next try can go on.
///
/// It compares the responses itself and sends no `If-Range`, because some CDNs answer that with a
/// 200. It is a value, which is told of the try's final response and of the size of its body.
package struct Resumption {
  /// What is known of the bytes before the offset.
  package enum Kept {
    /// The user has named the offset, or the request is no plain GET. As in curl, nothing is compared.
    case unknown
    /// An earlier run left them in a file. It may have noted their version.
    case stored(BodyVersion?, modified: Seconds)
    /// An earlier try of this run received them.
    case received(BodyVersion)
  }

  /// What the flags say.
  package struct Rules {
    /// The request is a GET for a whole body, or for its rest.
    package var isPlainGET = true
    /// `-C -`.
    package var continuesFile = false
    /// `--expect-sha256`, which decides in the end whether the parts belong together.
    package var hasDigest = false
    /// `--compressed`. A decoded body has other offsets than the server's.
    package var decodesBody = false
    /// `--raw`, under which the output has the framing of chunks.
    package var isRaw = false
    /// `-i`.
    package var includesHeaders = false

    package init() {}
  }

  package enum Verdict: Equatable {
    /// The body is taken as it is: nothing was kept, or nothing is known of what was.
    case unchecked
    /// The body continues the kept bytes. It must end at that offset, if the server names one.
    case join(end: Int?)
    /// The kept bytes are the whole body.
    case complete
    /// The kept bytes are of no use.
    case startAgain
    /// The response has no part of the body, and says nothing about the kept bytes.
    case unrelated
  }

  /// The first byte that this try asks for.
  package private(set) var offset: Int
  /// `nil` before the response.
  package private(set) var verdict: Verdict?
  /// The bytes of the body that this try has taken.
  package private(set) var received = 0

  package let rules: Rules
  private var kept: Kept
  /// Where a try begins that keeps nothing: the offset of `-C N`, or zero.
  package let firstOffset: Int
  private var head: ResponseHead?
  private var redirectPath: Bytes?
  private var hasPassedEnd = false

  package init(from offset: Int, kept: Kept, rules: Rules) {
    self.offset = offset
    self.kept = kept
    self.rules = rules
    if case .unknown = kept { firstOffset = offset } else { firstOffset = 0 }
  }

  // MARK: During the try

  /// A later head replaces an earlier one, as after a round of authentication.
  package mutating func received(_ head: ResponseHead, redirectedTo path: Bytes? = nil) {
    self.head = head
    redirectPath = path
    verdict = judge(head)
  }

  /// Whether the response's body belongs in the output.
  package var takesBody: Bool {
    switch verdict {
    case nil, .unchecked, .join: true
    case .complete, .startAgain, .unrelated: false
    }
  }

  /// Whether the response goes on from the bytes before the offset, or finds them complete.
  package var usesKeptBytes: Bool {
    switch verdict {
    case .join, .complete: offset > 0
    case .unchecked: offset > 0 && head?.status == 206
    case nil, .startAgain, .unrelated: false
    }
  }

  /// Call before a piece is written. Throws if it goes past the end that the server has named.
  package mutating func admitBody(count: Int) throws(Failure) {
    guard case .join(let end?) = verdict, count > end - offset - received else { return }
    hasPassedEnd = true
    throw .longerThanRange
  }

  /// Call after a piece has been written.
  package mutating func wroteBody(count: Int) { received += count }

  /// The version that all the bytes so far are of. `nil` if the output is not simply the start of
  /// the server's body.
  package var version: BodyVersion? {
    guard let head, rules.isPlainGET, !rules.includesHeaders, !hasPassedEnd else { return nil }
    let isPart = head.status == 206 && ContentRange(in: head)?.first == offset
    guard isPart || (head.status == 200 && offset == 0) else { return nil }
    let version = BodyVersion(head, redirectedTo: redirectPath)
    guard hasServersOffsets(head, version) else { return nil }
    // Only a digest lets such parts be joined, and no later response can then vouch for them all.
    if case .received(let earlier) = kept, !earlier.hasValidator(of: version) {
      return version.mixed
    }
    return version
  }

  // MARK: After the try

  /// The try's failure, given that of its transfer.
  package func failure(given failure: Failure?) -> Failure? {
    switch verdict {
    case .complete: return failure?.code == .httpError ? nil : failure
    case .unrelated where failure == nil || failure?.code == .cannotResume:
      let status = head?.status ?? 0
      let cause = status == 200 ? "does not support byte ranges" : "answered with status \(status)"
      return Failure(.cannotResume, "Cannot resume at byte \(offset): the server \(cause)")
    case .join(let end?) where failure == nil && offset + received < end:
      return Failure(.partialFile, "The response ended at byte \(offset + received) of \(end)")
    default: return failure
    }
  }

  /// The next try, if it keeps all the bytes so far. `nil` if nothing could be joined to them.
  package var continued: Resumption? {
    guard verdict != .startAgain, !hasPassedEnd else { return nil }
    guard received > 0 else { return next(from: offset, kept: kept) }
    guard let version, head?.takesRanges == true, version.allowsJoining(hasDigest: rules.hasDigest)
    else { return nil }
    return next(from: offset + received, kept: .received(version))
  }

  /// The next try, if it keeps nothing.
  package var restarted: Resumption { next(from: firstOffset, kept: .unknown) }

  private func next(from offset: Int, kept: Kept) -> Resumption {
    var next = self
    next.offset = offset
    next.kept = kept
    next.head = nil
    next.verdict = nil
    next.received = 0
    next.hasPassedEnd = false
    return next
  }

  // MARK: The rules

  private func judge(_ head: ResponseHead) -> Verdict {
    guard rules.isPlainGET else { return .unchecked }
    switch kept {
    case .received(let earlier): return judge(head, received: earlier)
    case _ where offset == 0:
      guard rules.continuesFile, head.status == 206 else { return .unchecked }
      return joining(head) ?? .unrelated
    case .unknown: return head.status == 416 ? .complete : .unchecked
    case .stored(let noted, let modified): return judge(head, stored: noted, modified: modified)
    }
  }

  /// Bytes of this run are joined only if the response is shown to be of their version.
  private func judge(_ head: ResponseHead, received earlier: BodyVersion) -> Verdict {
    let version = BodyVersion(head, redirectedTo: redirectPath)
    switch head.status {
    case 206:
      // Without a total, nothing shows that the range ends where the body does.
      let isSame = version.size != nil && earlier.joins(version, hasDigest: rules.hasDigest)
      return (isSame ? joining(head) : nil) ?? .startAgain
    case 416: return earlier.size == offset ? .complete : .startAgain
    // The range was ignored.
    case 200: return version.isErrorPage(inPlaceOf: earlier) ? .unrelated : .startAgain
    default: return .unrelated
    }
  }

  /// The user has asked for the file to be continued, so it is, unless the response shows a change.
  private func judge(_ head: ResponseHead, stored noted: BodyVersion?, modified: Seconds) -> Verdict
  {
    let version = BodyVersion(head, redirectedTo: redirectPath)
    let serversTime = version.modified.flatMap(Libcurl.parseDate).map { Seconds($0) } ?? 0
    let isNewer = noted?.hasValidator != true && serversTime > modified
    switch head.status {
    case 416:
      let sizes = [version.size, noted?.size].compactMap { $0 }
      let hasOtherValidator = version.hasValidator && noted?.hasValidator(of: version) == false
      return isNewer || hasOtherValidator || sizes.contains { $0 != offset }
        ? .startAgain : .complete
    case 200 where noted.map(version.isErrorPage) == true: return .unrelated
    case 200, 206:
      let hasChanged = noted.map { !$0.hasShape(of: version) || !$0.hasValidator(of: version) }
      guard !isNewer, hasChanged != true else { return .startAgain }
      // Like curl, this takes a 200 with a Content-Range for a 206.
      if head.status == 206 || ContentRange(in: head) != nil { return joining(head) ?? .startAgain }
      return version.size == offset ? .complete : .unrelated
    // The user's own condition says that the file is current.
    case 304: return .unchecked
    default: return .unrelated
    }
  }

  /// `nil` unless the response has the range that was asked for.
  private func joining(_ head: ResponseHead) -> Verdict? {
    guard let range = ContentRange(in: head), range.first == offset else { return nil }
    if let end = range.end, let length = head.bodyLength, length != end - offset { return nil }
    guard hasServersOffsets(head, BodyVersion(head)) else {
      if case .received = kept { return nil }
      return offset == 0 ? .unchecked : nil
    }
    return .join(end: range.total ?? range.end)
  }

  private func hasServersOffsets(_ head: ResponseHead, _ version: BodyVersion) -> Bool {
    let isFramed = rules.isRaw && !head.headers.values("Transfer-Encoding").isEmpty
    return !isFramed && !(rules.decodesBody && version.coding != nil)
  }
}

extension Failure {
  package static var longerThanRange: Failure {
    Failure(.badResponse, "The server sent more bytes than its Content-Range has")
  }

  /// For `--fail`.
  package static func errorStatus(_ status: Int) -> Failure {
    Failure(.httpError, "The requested URL returned error: \(status)")
  }
}
