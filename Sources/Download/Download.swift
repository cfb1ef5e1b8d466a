import Base
import Curl
import IPDirect

/// Fetches one file into a `DownloadOutput`. It carries out a `DownloadState`: it starts and cancels
/// transfers, writes their bytes, and applies `--max-time`, `--limit-rate` and `--max-filesize` to them all.
///
/// Whoever starts it owns it.
package final class Download {
  private static let tick: Seconds = 0.05

  let output: any DownloadOutput
  /// When the bytes so far will have taken as long as `--limit-rate` demands.
  private(set) var pauseEnd: Seconds?

  private var request: Request
  private let client: Client
  private let policy: RetryPolicy
  private var joinRules: Resumption.Rules
  private var state: DownloadState
  private var requests: [Int: RangeRequest] = [:]
  private var finalURL: FinalURL?
  private var summary: DownloadSummary
  private var checkpoints = Checkpoints(at: Clock.now)
  private var written = 0
  private var timer: EventLoop.Timer?
  /// Set if the output has failed inside a callback of libcurl's.
  private var outputFailure: Failure?
  /// `nil` unless it is under way.
  private var completion: ((TransferRecord) -> Void)?

  private var loop: EventLoop { client.loop }

  package init(
    _ request: Request, into output: any DownloadOutput, rules: DownloadRules,
    joinRules: Resumption.Rules, policy: RetryPolicy, client: Client
  ) {
    self.request = request
    self.output = output
    self.joinRules = joinRules
    self.policy = policy
    self.client = client
    state = DownloadState(rules)
    summary = DownloadSummary(url: request.url, started: Clock.now)
  }

  package var retries: Int { state.tries.retries }

  /// Whether a whole file with the wrong digest could be right when it comes from one address.
  package var hasOtherVersion: Bool { state.hasOtherVersion }

  /// False after a success in which the server has said that the file is unchanged.
  package var isWhole: Bool { state.hasResponse && state.held.count == state.size }

  package var progress: Progress {
    var progress = Progress()
    progress.downloaded = state.held.count
    progress.kept = max(0, progress.downloaded - written)
    progress.downloadSize = state.size
    let running = state.connections.filter(\.isAccepted)
    progress.addresses = running.compactMap(\.address).uniqued
    if running.isEmpty { progress.wait = requests.values.first?.transfer?.progress.wait ?? .retry }
    return progress
  }

  /// `completion` runs once: from the loop, or from `cancel`.
  package func start(completion: @escaping (TransferRecord) -> Void) throws(Failure) {
    if let record = try output.open(namedBy: nil) {
      try found(record)
      // A 304 would leave the unfinished file as it is.
      dropConditions()
    }
    self.completion = completion
    timer = loop.soon { [weak self] in self?.timerFired() }
  }

  /// Fetches the file again, after it has turned out to have the wrong digest.
  package func tryOtherVersion(completion: @escaping (TransferRecord) -> Void) {
    self.completion = completion
    try? ending { () throws(Failure) in try handle(.digestFailed) }
    timer = loop.soon { [weak self] in self?.timerFired() }
  }

  package func forbidRetries() { state.tries.isStopped = true }

  package func cancel(_ failure: Failure) { complete(failure) }

  // MARK: From the requests

  func connection(_ number: Int) -> DownloadConnection? { state.connection(number) }

  /// Runs `work`, and ends the download if that throws.
  func ending(_ work: () throws(Failure) -> Void) throws(Failure) {
    do throws(Failure) {
      if let outputFailure { throw outputFailure }
      try work()
    } catch {
      if outputFailure == nil { loop.post { [weak self] in self?.complete(error) } }
      outputFailure = error
      throw error
    }
  }

  func received(_ response: DownloadState.Response, with head: ResponseHead, on asker: RangeRequest)
    throws(Failure)
  {
    try ending { () throws(Failure) in
      guard state.connection(asker.number) != nil else { return }
      try checkSize(response.size ?? 0)
      if !state.hasResponse, let record = try output.open(namedBy: head) { try found(record) }
      try noteAddress(of: asker)
      let describesFile = !state.hasResponse || state.connection(asker.number)?.asked == nil
      try handle(.responded(asker.number, response))
      if describesFile, state.hasResponse { summary.describe(by: asker.number) }
    }
  }

  func received(_ body: UnsafeRawBufferPointer, on connection: DownloadConnection) throws(Failure) {
    try ending { () throws(Failure) in
      let wanted = connection.wanted(ofNext: body.count)
      if !wanted.isEmpty {
        try checkSize(wanted.upperBound)
        let piece = body.dropFirst(wanted.lowerBound - connection.position).prefix(wanted.count)
        try output.write(UnsafeRawBufferPointer(rebasing: piece), at: wanted.lowerBound)
        written += wanted.count
      }
      if let rate = state.rules.rateLimit {
        // Time that went unused is made up for only briefly, so that no burst follows a break.
        pauseEnd = max(pauseEnd ?? Clock.now, Clock.now - 0.5) + Seconds(body.count) / Seconds(rate)
      }
      try handle(.received(connection.number, count: body.count))
    }
  }

  private func found(_ record: PartRecord) throws(Failure) {
    client.log.note("An earlier run has left \(record.bytes.count) bytes of the file")
    try handle(.found(record))
  }

  private var hasConditions: Bool { request.isConditional || request.options.timeCondition != nil }

  private func dropConditions() {
    request.dropConditions()
    request.options.timeCondition = nil
  }

  private func checkSize(_ size: Int) throws(Failure) {
    if request.options.refusesBody(ofSize: size) { throw .tooLarge }
  }

  private func noteAddress(of asker: RangeRequest) throws(Failure) {
    if case .address = asker.place { return }
    guard let reached = asker.transfer.flatMap(FinalURL.init),
      reached.hop.count != asker.reached?.hop.count
    else { return }
    asker.reached = reached
    try handle(.reached(asker.number, reached.address, peers: reached.candidates.map(\.address)))
  }

  private func transferEnded(_ asker: RangeRequest, record: TransferRecord) {
    requests[asker.number] = nil
    summary.add(record, of: asker.number)
    guard completion != nil, let connection = state.connection(asker.number) else { return }
    let isUnchanged = record.status == 304 || record.hops.last?.info.conditionUnmet == true
    if isUnchanged, record.failure == nil, hasConditions, state.held.count == 0 {
      return complete(nil)
    }
    if record.failure?.code == .fileTooLarge { return complete(record.failure) }
    if isPastDeadline, let failure = record.failure {
      return complete(state.hasResponse ? timeoutFailure : failure)
    }
    try? ending { () throws(Failure) in
      if !connection.isPinned, !connection.isAccepted, let hop = record.hops.last,
        case let peers = hop.peers.map(\.address), let address = peers.first
      {
        try handle(.reached(asker.number, address, peers: peers))
      }
      let ending = asker.ending(of: record) { isTransient($0, in: record) }
      try handle(.ended(asker.number, ending))
      if case .overran = ending { try saveRecord() }
    }
  }

  private func isTransient(_ failure: Failure, in record: TransferRecord) -> Bool {
    if failure.code == .httpError, record.status ?? 0 >= 500 { return true }
    let isUnreachable = [.couldNotResolveHost, .couldNotResolveProxy, .couldNotConnect]
      .contains(failure.code)
    // Before the first response it is more likely a mistyped URL than a network that is down for a moment.
    if isUnreachable, state.hasResponse || state.rules.retries == nil { return state.hasResponse }
    return policy.covers(EndedTry(record), failure: failure)
  }

  // MARK: The state

  private func timerFired() {
    timer = loop.after(Self.tick) { [weak self] in self?.timerFired() }
    // A transfer that is connecting times out by itself, and can say why.
    if isPastDeadline, state.hasResponse || requests.isEmpty { return complete(timeoutFailure) }
    try? ending { () throws(Failure) in
      for connection in state.connections where !connection.isAccepted {
        if let asker = requests[connection.number] { try noteAddress(of: asker) }
      }
      let isHeldBack = output.writer?.isDrained == false || pauseEnd ?? 0 > Clock.now
      try handle(.timerFired(isHeldBack: isHeldBack))
      let timeLeft = state.timeLeft(at: loop.time)
      guard !state.isOver, checkpoints.isDue(written: written, timeLeft: timeLeft, at: Clock.now)
      else { return }
      try saveRecord()
    }
  }

  /// Notes the bytes so far for a later run, if any could be joined to them.
  package func saveRecord() throws(Failure) {
    guard let record = state.record else { return }
    let start = Clock.now
    try output.save(record)
    checkpoints.noteSaved(written: written, from: start, to: Clock.now)
  }

  /// What adds or removes a transfer waits for the loop, because the event may come from a callback.
  private func handle(_ event: DownloadState.Event) throws(Failure) {
    for action in state.handle(event, at: loop.time) {
      switch action {
      case .ask(let number, let place, let range):
        loop.post { [weak self] in self?.ask(number, at: place, for: range) }
      case .drop(let number):
        loop.post { [weak self] in self?.requests[number]?.transfer?.cancel(.dropped) }
      case .adoptURL(let number): finalURL = requests[number]?.reached ?? finalURL
      case .discardBytes: try output.discardBytes()
      case .warn(let failure, let address, let wait): warn(of: failure, at: address, wait: wait)
      case .finish: timer = loop.at(pauseEnd ?? 0) { [weak self] in self?.complete(nil) }
      case .fail(let failure): loop.post { [weak self] in self?.complete(failure) }
      }
    }
  }

  private func ask(_ number: Int, at place: DownloadState.Place, for range: Range<Int>?) {
    guard completion != nil, state.connection(number) != nil else { return }
    if state.hasResponse { dropConditions() }
    var next = request.asking(place, for: range, at: finalURL)
    if number > 0 { next.useOwnConnection() }
    if let limit = request.options.maxTime, number > 0 {
      next.options.maxTime = max(0, summary.started + limit - Clock.now)
    }
    joinRules.hasDigest = state.rules.joinsBySize
    let asker = RangeRequest(
      number, of: next, to: place, for: range, joining: state.version, rules: joinRules,
      download: self)
    requests[number] = asker
    asker.transfer = client.start(next, observer: asker) { [self] record in
      transferEnded(asker, record: record)
    }
  }

  private func warn(of failure: Failure, at address: IPAddress?, wait: Seconds) {
    let next = wait > 0 ? ". Will retry in \(wait.inSeconds)" : ""
    client.log.warn((address.map { "\($0): " } ?? "") + failure.message + next)
  }

  // MARK: The end

  private var isPastDeadline: Bool {
    Clock.now >= summary.started + (request.options.maxTime ?? .infinity)
  }

  private var timeoutFailure: Failure {
    .timedOut(after: Clock.now - summary.started, received: state.held.count)
  }

  private func complete(_ result: Failure?) {
    guard let completion = completion.take() else { return }
    let failure = outputFailure ?? result
    timer = nil
    _ = state.stop(with: .finish, at: loop.time)
    for asker in requests.values { asker.transfer?.cancel(.dropped) }
    // The failure that has ended the download is the one to report.
    if failure != nil { try? saveRecord() }
    completion(
      summary.record(
        failure: failure, held: state.held.count, size: state.size, sources: state.sources.records))
  }
}

extension Failure {
  /// For a transfer whose bytes are no longer needed. It is never reported.
  fileprivate static var dropped: Failure { Failure(.aborted, "Dropped") }
}
