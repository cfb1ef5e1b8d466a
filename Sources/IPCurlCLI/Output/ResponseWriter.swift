import Base
import Curl
import Diagnostics
import IPDirect

/// Takes the responses of all the tries for one URL. It passes each piece of a body by the
/// `Resumption` and the checks into the `BodySink`, and gathers the facts about each try. A `TransferJob`
/// owns it.
final class ResponseWriter: TransferObserver {
  /// How much of a body is searched for signs of binary data, as in curl.
  private static let binaryWindow = 2000

  let sink: BodySink
  private(set) var resumption: Resumption
  /// Set while the try may be retried. It gives what is known of the try so far.
  var retriableTry: (() -> TransferRecord?)?

  private let batch: Batch
  private let url: URL
  private let refusesBinary: Bool
  private var headers: HeaderWriter
  private var checkRun: CheckRun?
  private var head: ResponseHead?
  private var redirectPath: Bytes?
  private var hasBodyBegun = false
  /// The body is held back until no check can fail on the rest of it.
  private var awaitsChecks = false
  /// The head of the response that began the body, once a later try continues it.
  private var firstHead: ResponseHead?
  private var firstCut: Failure?

  private var output: OutputFile { sink.output }
  private var checks: Checks { batch.operation.diagnostics.checks }

  /// - Parameter terminal: Standard output, if it is one.
  init(
    for request: Request, to target: Target, of batch: Batch, console: Console, headerFile: File?,
    terminal: Terminal?, stylesHeaders: Bool
  ) {
    self.batch = batch
    url = request.url
    let settings = batch.operation.output
    var rules = batch.resumptionRules
    rules.isPlainGET = request.isPlainGET
    sink = BodySink(for: target, url: request.url, of: batch, console: console)
    let output = sink.output
    resumption = output.firstResumption(
      under: settings.resume, rules: rules, isConditional: request.isConditional)
    if resumption.offset > 0 { output.appendToEarlierBytes() }
    let isOnTerminal = output.isStandardOutput && terminal != nil
    refusesBinary = isOnTerminal && target.place == .standardOutput
    headers = HeaderWriter(
      sink: sink, headerFile: headerFile, includesHeaders: rules.includesHeaders,
      isOnTerminal: isOnTerminal,
      usesBold: stylesHeaders)
  }

  var writer: QueuedWriter? { sink.writer }

  // MARK: Before a try

  /// The checks of a resumed download are about the whole file.
  func beginTry() throws(Failure) {
    guard checkRun == nil, !checks.isEmpty else { return }
    checkRun = CheckRun(checks)
    if !output.awaitsName { try checkRun?.chooseDigest(forFile: output.path, from: url) }
    guard checks.readsBody, resumption.offset > 0, resumption.rules.isPlainGET, output.growsInPlace,
      let path = output.path, FileSystem.status(of: path) != nil
    else { return }
    try checkRun?.read(fileAt: path)
  }

  // MARK: During a try

  func redirected(to url: URL) { redirectPath = url.path }

  func received(headerLine: Bytes) throws(Failure) { try headers.write(headerLine) }

  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    output.adoptName(from: head)
    guard isFinal else { return }
    self.head = head
    resumption.received(head, redirectedTo: redirectPath)
    if resumption.verdict == .startAgain {
      throw Failure(.cannotResume, "The server does not continue the same version of the file")
    }
    // A request for a login is followed by the response that names the file.
    guard head.status != 401, head.status != 407 else { return }
    try headers.writeWaitingLines()
    try checkRun?.chooseDigest(forFile: output.path, from: url)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    guard resumption.takesBody else { return }
    if refusesBinary, resumption.received < Self.binaryWindow, body.contains(0) {
      throw Failure(
        .writeError,
        "Binary output can mess up your terminal. Use --output FILE, or '--output -' to show it anyway"
      )
    }
    if !hasBodyBegun { try beginBody(withPieceOf: body.count) }
    try resumption.admitBody(count: body.count)
    try checkRun?.received(body: body)
    try sink.write(body, isBody: true)
    resumption.wroteBody(count: body.count)
    guard awaitsChecks, checkRun?.awaitsBody == false else { return }
    awaitsChecks = false
    try sink.release()
  }

  private func beginBody(withPieceOf count: Int) throws(Failure) {
    hasBodyBegun = true
    try headers.writeWaitingLines()
    switch holding {
    case .none: break
    case .whileChecksAreOpen:
      awaitsChecks = true
      sink.hold()
    case .untilTheEnd: sink.hold()
    }
    // Most bodies come in one piece, and their files are never unfinished.
    guard output.path != nil, output.kind == .file,
      isErrorPage || head?.bodyLength != count
        || resumption.verdict != .unchecked
    else { return }
    sink.markUnfinished(resumption.version.map { .start(of: $0) } ?? .unusable)
  }

  /// The body is not the one that the URL names, also where the status is no failure.
  private var isErrorPage: Bool { head?.status ?? 200 >= 300 && head?.status != 304 }

  private var holding: BodyHolding {
    let rules = resumption.rules
    guard retriableTry != nil || rules.hasDigest else { return .none }
    var state = BodyHolding.ChecksState.passed
    if let checkRun, let retriableTry {
      let isRefused = retriableTry().map(checkRun.refusesHead) ?? true
      state = isRefused ? .failed : checkRun.awaitsBody ? .open : .passed
    }
    return BodyHolding(
      status: head?.status ?? 200, checks: state, mayBeRetried: retriableTry != nil,
      body: bodyState)
  }

  // MARK: After a try

  /// Applies the flags and the checks to the transfer's record.
  func judge(_ finished: TransferRecord) -> (ended: EndedTry, checks: [CheckResult]) {
    var record = finished
    record.failure = resumption.failure(given: record.failure ?? sink.lateFailure)
    applyFail(to: &record)
    describeWholeBody(in: &record)
    let results = checkRun?.results(for: record) ?? []
    let summary = checkRun?.summary(of: results, for: record)
    return (EndedTry(record, checks: summary, body: bodyState), results)
  }

  var bodyState: EndedTry.Body {
    var state = EndedTry.Body()
    state.isGiven = sink.isGiven
    state.goesToFile = output.path != nil && output.kind == .file
    state.growsInPlace = output.growsInPlace
    state.isInFile = output.isChanged || (output.growsInPlace && resumption.usesKeptBytes)
    state.hasGrown = resumption.received > 0
    state.continuation = retriableTry == nil ? nil : resumption.continued?.offset
    state.start = resumption.firstOffset
    state.isOutdated = resumption.verdict == .startAgain
    state.firstCut = firstCut
    state.rules = resumption.rules
    state.isRemovedOnError = batch.operation.output.removesOnError
    return state
  }

  /// Carries out the fate of the body before another try.
  func prepareNextTry(after outcome: TryOutcome) throws(Failure) {
    let kept = outcome.body == .keep ? resumption.continued : nil
    let next = kept ?? resumption.restarted
    if outcome.body == .remove { sink.removeFile() }
    try kept == nil ? sink.discard(downTo: next.offset) : sink.keep(upTo: next.offset)
    let joinsBytes = next.offset > resumption.firstOffset
    firstHead = joinsBytes ? firstHead ?? head : nil
    firstCut = joinsBytes ? firstCut ?? outcome.failure : nil
    // A file is read again, because a failed write may have left out what the checks have seen.
    if !joinsBytes || output.growsInPlace { checkRun = nil }
    resumption = next
    headers.dropWaitingLines()
    head = nil
    redirectPath = nil
    hasBodyBegun = false
    awaitsChecks = false
  }

  /// Call before the sink publishes what it holds.
  func writeWaitingHeaders() throws(Failure) { try headers.writeWaitingLines() }

  /// For a whole body that has been published.
  func finishFile(_ record: TransferRecord, warn: (String) -> Void) throws(Failure) {
    guard output.path != nil else { return }
    let mark: UnfinishedMark? = isErrorPage && resumption.verdict != .complete ? .unusable : nil
    try output.finish(record.hops.last, mark: mark, warn: warn)
  }

  /// Applies `--fail` and `--fail-with-body`.
  private func applyFail(to record: inout TransferRecord) {
    guard resumption.verdict != .complete, let status = record.status, status >= 400,
      record.failure?.code == .httpError
        || (record.failure == nil && batch.operation.output.failsWithBody)
    else { return }
    record.failure = .errorStatus(status)
  }

  /// Without `-C` nobody has asked for a range, so the checks and `-w` get the response that began
  /// the body, and all its bytes.
  private func describeWholeBody(in record: inout TransferRecord) {
    guard let firstHead, resumption.usesKeptBytes, batch.operation.output.resume == nil,
      let last = record.hops.indices.last
    else { return }
    record.hops[last].response = firstHead
    record.hops[last].info.downloaded += resumption.offset
    record.hops[last].info.announcedSize = firstHead.bodyLength
  }
}
