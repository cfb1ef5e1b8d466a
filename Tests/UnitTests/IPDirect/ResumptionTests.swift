import Base
import Curl
import Testing

@testable import IPCurlCLI
@testable import IPDirect

/// `STATUS|Name: value|...`
private func head(_ text: Bytes) -> ResponseHead {
  let fields = text.fields("|")
  let headers = fields.dropFirst().compactMap { $0.cut(at: ": ") }
  return ResponseHead(
    status: fields[0].wholeNumber!, headers: headers.map { Header(name: $0, value: $1) })
}

private let tagged: Bytes = "200|Content-Length: 10|ETag: a"
private let dated: Bytes = "200|Content-Length: 10|Last-Modified: \(old)"
private let rest: Bytes = "206|Content-Range: bytes 5-9/10"
private let old: Bytes = "Wed, 01 Jan 2020 00:00:00 GMT"
private let new: Bytes = "Wed, 01 Jan 2025 00:00:00 GMT"
/// Between those two.
private let fileTime: Seconds = 1_640_000_000

struct ResumptionTests {
  /// The try that follows one which got five bytes of this response.
  private func next(after first: Bytes, rules: Resumption.Rules = .init()) -> Resumption? {
    var state = Resumption(from: 0, kept: .unknown, rules: rules)
    state.received(head(first))
    state.wroteBody(count: 5)
    return state.continued
  }

  private func verdict(_ start: Resumption?, on response: Bytes) -> Resumption.Verdict? {
    var state = start
    state?.received(head(response))
    return state?.verdict
  }

  @Test(
    arguments: [
      (tagged, true), (dated, true), ("200|ETag: a", true),
      (tagged + "|Content-Encoding: gzip", true),
      ("200|Content-Length: 10", false), ("200|Last-Modified: \(old)", false),
      (dated + "|ETag: W/a", false), (tagged + "|Accept-Ranges: none", false),
      ("503|Content-Length: 10|ETag: a", false),
    ] as [(Bytes, Bool)])
  func onlyAnIdentifiableBodyIsContinued(first: Bytes, isContinued: Bool) {
    #expect(next(after: first)?.offset == (isContinued ? 5 : nil))
  }

  @Test(
    arguments: [
      (\Resumption.Rules.decodesBody, "Content-Encoding: gzip"),
      (\.isRaw, "Transfer-Encoding: chunked"),
      (\.includesHeaders, "X: y"),
    ] as [(WritableKeyPath<Resumption.Rules, Bool> & Sendable, Bytes)])
  func outputWithOtherOffsetsIsNot(
    flag: WritableKeyPath<Resumption.Rules, Bool> & Sendable, header: Bytes
  ) {
    var rules = Resumption.Rules()
    rules[keyPath: flag] = true
    #expect(next(after: tagged + "|" + header, rules: rules) == nil)
  }

  @Test(
    arguments: [
      (tagged, rest + "|ETag: a", .join(end: 10)),
      (tagged, rest + "|ETag: b", .startAgain),
      (tagged, rest + "|ETag: W/a", .startAgain),
      (tagged, rest, .startAgain),
      (tagged, rest + "|ETag: a|Content-Encoding: gzip", .startAgain),
      (tagged, rest + "|ETag: a|Content-Length: 10", .startAgain),
      (tagged, "206|Content-Range: bytes 5-10/11|ETag: a", .startAgain),
      (tagged, "206|Content-Range: bytes 5-9/*|ETag: a", .startAgain),
      (tagged, "206|Content-Range: bytes 4-9/10|ETag: a", .startAgain),
      (tagged, "206|ETag: a", .startAgain),
      (dated + "|ETag: a", rest + "|ETag: a|Last-Modified: \(new)", .join(end: 10)),
      (dated, rest + "|Last-Modified: \(old)", .join(end: 10)),
      (dated, rest + "|Last-Modified: \(new)", .startAgain),
      (tagged, tagged, .startAgain),
      (tagged, "200|Content-Length: 7", .unrelated),
      (tagged, "416|Content-Range: bytes */5", .startAgain),
      (tagged, "503", .unrelated), (tagged, "304", .unrelated),
    ] as [(Bytes, Bytes, Resumption.Verdict)])
  func bytesOfThisRunNeedTheSameVersion(first: Bytes, second: Bytes, expected: Resumption.Verdict) {
    #expect(verdict(next(after: first), on: second) == expected)
  }

  @Test(
    arguments: [("/v1", .join(end: 10)), ("/v2", .startAgain)] as [(Bytes, Resumption.Verdict)])
  func validatorHoldsForOneTargetOfARedirect(path: Bytes, expected: Resumption.Verdict) {
    var first = Resumption(from: 0, kept: .unknown, rules: .init())
    first.received(head(tagged), redirectedTo: "/v1")
    first.wroteBody(count: 5)
    var second = first.continued
    second?.received(head(rest + "|ETag: a"), redirectedTo: path)
    #expect(second?.verdict == expected)
  }

  @Test func underADigestTheSizeIsEnough() {
    var rules = Resumption.Rules()
    rules.hasDigest = true
    #expect(
      verdict(next(after: "200|Content-Length: 10", rules: rules), on: rest) == .join(end: 10))
    #expect(verdict(next(after: tagged, rules: rules), on: rest + "|ETag: b") == .join(end: 10))
    #expect(verdict(next(after: "200|Content-Length: 9", rules: rules), on: rest) == .startAgain)
  }

  @Test(
    arguments: [
      (nil, rest, .join(end: 10)),
      (nil, rest + "|Last-Modified: \(old)", .join(end: 10)),
      (nil, rest + "|Last-Modified: \(new)", .startAgain),
      (nil, "206|Content-Range: bytes 0-9/10", .startAgain),
      (nil, "416|Content-Range: bytes */5", .complete),
      (nil, "416", .complete),
      (nil, "416|Content-Range: bytes */3", .startAgain),
      (nil, "200|Content-Length: 5", .complete),
      (nil, "200|Content-Length: 5|Last-Modified: \(new)", .startAgain),
      (nil, tagged, .unrelated), (nil, "404", .unrelated), (nil, "304", .unchecked),
      (tagged, rest + "|ETag: a|Last-Modified: \(new)", .join(end: 10)),
      (tagged, rest + "|ETag: b", .startAgain),
      (tagged, "206|Content-Range: bytes 5-10/11|ETag: a", .startAgain),
      (tagged, "416", .startAgain),
      (tagged, tagged, .unrelated),
      (tagged, "200|Content-Length: 10|ETag: b", .startAgain),
      (tagged, "200|Content-Length: 7", .unrelated),
      ("200|Content-Length: 10", rest, .join(end: 10)),
      ("200|Content-Length: 11", rest, .startAgain),
    ] as [(Bytes?, Bytes, Resumption.Verdict)])
  func fileOfAnEarlierRunGoesOnUnlessAChangeShows(
    noted: Bytes?, response: Bytes, expected: Resumption.Verdict
  ) {
    let kept = Resumption.Kept.stored(noted.map { BodyVersion(head($0)) }, modified: fileTime)
    #expect(verdict(Resumption(from: 5, kept: kept, rules: .init()), on: response) == expected)
  }

  @Test func offsetThatTheUserNamesIsNotChecked() {
    let state = Resumption(from: 5, kept: .unknown, rules: .init())
    #expect(verdict(state, on: "206|Content-Range: bytes 5-6/10") == .unchecked)
    #expect(verdict(state, on: "416|Content-Range: bytes */3") == .complete)
    #expect(state.restarted.offset == 5)
  }

  @Test func bodyMustEndAtTheTotal() throws {
    var state = try #require(next(after: tagged))
    state.received(head("206|Content-Range: bytes 5-6/10|ETag: a"))
    state.wroteBody(count: 2)
    #expect(state.failure(given: nil)?.code == .partialFile)
    #expect(state.continued?.offset == 7)
    #expect(throws: Failure.self) { try state.admitBody(count: 4) }
    #expect(state.continued == nil)
  }

  @Test func markIsReadAsItWasWritten() {
    let version = BodyVersion(
      head(dated + "|ETag: \"a b\"|Content-Encoding: gzip"), redirectedTo: "/a")
    for mark in [UnfinishedMark.start(of: version), .start(of: BodyVersion()), .unusable] {
      #expect(UnfinishedMark(text: mark.text) == mark)
    }
    #expect(
      UnfinishedMark(text: "ipcurl-unfinished 1\nsize 10\netag a\n")
        == .start(of: BodyVersion(head(tagged))))
    #expect(UnfinishedMark(text: "ipcurl-unfinished 2\nsize 10\n") == .unusable)
  }
}
