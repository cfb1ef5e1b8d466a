import Base
import Connect
import HTTPCache
import HTTPDNS

/// Carries out one hop under `--http-cache`, by wrapping a `ReconnectingStage` and a `ReplayStage`.
///
/// - A fresh stored response is replayed, with no lookup and no connection.
/// - So is a stale one under `stale-while-revalidate`, while another stage asks the server.
/// - Otherwise the request is sent, with conditions if the stored response can be revalidated.
/// - After a 304 the stored response is replayed. If the 304 was about another version, the request
///   is sent again without conditions.
/// - After an error, a stale response under `stale-if-error` is replayed.
/// - Any other response is passed on, and stored if it may be.
///
/// A `Transfer` owns it, and it owns the stage that is running.
final class CachingStage: HopStage {
  /// The errors of RFC 5861, 4.
  private static let errorStatuses = [500, 502, 503, 504]
  /// A certificate that is refused is not among them, because the user must see that.
  private static let outages: [Failure.Code] = [
    .couldNotResolveProxy, .couldNotResolveHost, .couldNotConnect, .timedOut, .emptyResponse,
    .sendError, .receiveError, .http2,
  ]

  /// The most that a revalidation in the background may add to a run.
  private static let revalidationLimit: Seconds = 10

  private let hop: Hop
  private let context: TransferContext
  private let observer: any TransferObserver
  private let directory: Bytes
  private let started: Seconds
  /// No stored response is served without the server's word.
  private let alwaysRevalidates: Bool
  /// The handle of the hop before, until the request takes it, and then the one that the request
  /// used.
  private var handle: ConfiguredHandle?
  private var store: ResponseStore?
  /// `nil` if the hop bypasses the cache.
  private var key: CacheKey?
  private var stored: StoredResponse?
  /// Set if the stored response may be served in place of an error.
  private var ageOnError: Seconds?
  private var use = CacheUse.bypass
  private var current: (any HopStage)?
  private var completion: ((HopResult) -> Void)?

  private var options: RequestOptions { context.options }
  private var log: Log { context.client.log }

  init(
    _ hop: Hop, context: TransferContext, observer: any TransferObserver, directory: Bytes,
    started: Seconds, inheriting handle: ConfiguredHandle?, alwaysRevalidates: Bool = false
  ) {
    self.alwaysRevalidates = alwaysRevalidates || context.options.alwaysRevalidates
    self.hop = hop
    self.context = context
    self.observer = observer
    self.directory = directory
    self.started = started
    self.handle = handle
  }

  var progress: Progress? { current?.progress }

  var recordSoFar: HopRecord? { current?.recordSoFar }

  func start(completion: @escaping (HopResult) -> Void) {
    self.completion = completion
    guard let (store, key) = open() else { return send(conditions: []) }
    use = .miss
    stored = store.find(key)
    if stored?.entry.restsOnSystemDNS == true, !isLeftToSystemDNS {
      note(
        "the stored reply came from an address of system DNS, which this request would not go to")
      stored = nil
    }
    let control = CacheControl(requestLines: options.headers)
    let now = ClockReading()
    let decision = decide(for: control, at: now)
    if case .serve(let age) = decision, let stored {
      use = .hit
      stored.noteUse()
      note("hit, \(Int(age)) s old with a lifetime of \(Int(stored.entry.lifetime)) s")
      replayWithoutRequest(stored.entry.with(age: age), body: stored)
    } else if case .serveWhileRevalidating(let age) = decision, let stored {
      use = .stale
      note("stale, \(Int(age)) s old, and served while the server is asked")
      if !control.has("only-if-cached") { revalidateInBackground(key) }
      replayWithoutRequest(stored.entry.with(age: age), body: stored)
    } else if control.has("only-if-cached"), let timeout = CacheEntry.gatewayTimeout(at: now) {
      note("miss")
      replayWithoutRequest(timeout, body: nil)
    } else if case .revalidate(let conditions) = decision {
      note("asking whether the stored reply still holds")
      send(conditions: conditions)
    } else {
      note("miss")
      send(conditions: [])
    }
  }

  func timeOut() { current?.timeOut() }

  func cancel(_ failure: Failure) { current?.cancel(failure) }

  // MARK: Before the request

  /// `nil` if the hop bypasses the cache.
  private func open() -> (ResponseStore, CacheKey)? {
    do {
      store = try ResponseStore(directory)
    } catch {
      log.warnOnce("the HTTP cache is off, because \(error.message)")
      return nil
    }
    do {
      key = try CacheKey(hop, in: context)
    } catch {
      note("bypass, because \(error.message)")
      return nil
    }
    // A forbidden hop is not served from the cache. `NetworkStage` reports the error.
    guard (try? hop.checkAllowed(context.request, log: log)) != nil, let store, let key else {
      return nil
    }
    return (store, key)
  }

  private var isVerified: Bool { hop.url.isHTTPS && context.request.trust.options.verifies }

  private var isLeftToSystemDNS: Bool {
    let route = try? context.client.router.route(
      to: hop.destination(for: context.prepared), options: options, isFirstHost: hop.isOnFirstHost)
    return if case .system = route { true } else { false }
  }

  private func decide(for control: CacheControl, at now: ClockReading)
    -> CacheEntry.Decision
  {
    guard let stored, isSufficient(stored.entry) else { return .fetch }
    let decision = stored.entry.decision(
      for: control, alwaysRevalidates: alwaysRevalidates, at: now)
    let age = alwaysRevalidates ? nil : stored.entry.ageIfUsableOnError(for: control, at: now)
    guard decision != .fetch || age != nil, stored.verify() else { return .fetch }
    ageOnError = age
    return decision
  }

  /// So that the cache holds a fresh response for later. Nothing of it is output, and the client waits for
  /// it at the end.
  private func revalidateInBackground(_ key: CacheKey) {
    final class Discarding: TransferObserver {}
    let client = context.client
    guard client.revalidations[key.whole] == nil else { return }
    let stage = CachingStage(
      hop, context: context, observer: Discarding(), directory: directory, started: Clock.now,
      inheriting: nil,
      alwaysRevalidates: true)
    let deadline = min(Clock.now + Self.revalidationLimit, context.deadline ?? .infinity)
    let timeout = client.loop.at(deadline, stage.timeOut)
    client.revalidations[key.whole] = stage.cancel
    stage.start { _ in withExtendedLifetime(timeout) { client.revalidations[key.whole] = nil } }
  }

  /// Whether the entry holds all that this request would get from the server.
  private func isSufficient(_ entry: CacheEntry) -> Bool {
    // A body that passes --max-filesize without announcing that is output up to the limit, which a
    // replay does not do.
    let isRefusedAtOnce = options.refusesBody(ofSize: entry.announcedSize ?? 0)
    return (entry.hasBody || options.redirects.follows)
      && (isRefusedAtOnce || !options.refusesBody(ofSize: max(entry.wireSize, entry.bodySize)))
  }

  private func replayWithoutRequest(_ entry: CacheEntry, body: StoredResponse?) {
    var record = HopRecord(hop, started: started)
    record.timestamps.resolved = started
    record.timestamps.connected = started
    record.timestamps.ready = started
    record.timestamps.firstByte = started
    handle = nil
    replay(entry, body: body, copyingTo: nil, record: record)
  }

  // MARK: The stages

  private func send(conditions: [Bytes]) {
    let held = (conditions.isEmpty ? [] : [304]) + (ageOnError == nil ? [] : Self.errorStatuses)
    let recorder = ResponseRecorder(observer: observer, holding: held) {
      [weak self] in self?.makePendingEntry($0, from: self?.recordSoFar?.candidate?.source)
    }
    let stage = ReconnectingStage(
      hop, context: context, observer: recorder, started: started, inheriting: handle,
      conditions: conditions)
    handle = nil
    current = stage
    stage.start { [self] in requestEnded($0, recorder: recorder) }
  }

  private func replay(
    _ entry: CacheEntry, body: StoredResponse?, copyingTo copy: PendingEntry?, record: HopRecord
  ) {
    let stage = ReplayStage(
      entry, body: body, copyingTo: copy, record: record, context: context, observer: observer)
    current = stage
    stage.start { [self] result in
      if result.failure == nil { commit(copy, record: result.record) }
      finish(result)
    }
  }

  private func finish(_ result: HopResult) {
    var result = result
    result.record.cacheUse = use
    result.handle = handle
    current = nil
    completion.take()?(result)
  }

  // MARK: After the request

  private func requestEnded(_ result: HopResult, recorder: ResponseRecorder) {
    handle = result.handle
    if let response = result.record.response { invalidate(after: response) }
    if let age = ageOnError, let stored, let cause = outage(in: result, seenBy: recorder) {
      use = .stale
      log.warnOnce(
        "using a stale reply for \(hop.url), \(Int(age)) s old (\(cause))",
        topic: "stale \(hop.url.host) reply")
      return replayWithoutRequest(stored.entry.with(age: age), body: stored)
    }
    if recorder.heldStatus == 304, result.failure == nil, let stored {
      return revalidated(stored, by: recorder.latest, record: result.record)
    }
    if recorder.heldStatus == nil, result.failure == nil || result.failure?.code == .httpError {
      // The server has answered for the resource, so the stored response is out of date.
      if recorder.latest?.isTransientError == false { stored?.remove() }
      if result.failure == nil { commit(recorder.pendingEntry, record: result.record) }
    }
    finish(result)
  }

  /// Why the server gave no response, if nothing of one has been passed on.
  private func outage(in result: HopResult, seenBy recorder: ResponseRecorder) -> String? {
    if let failure = result.failure, [.interrupted, .aborted].contains(failure.code) { return nil }
    if let status = recorder.heldStatus, status != 304 { return "HTTP \(status)" }
    guard let failure = result.failure, Self.outages.contains(failure.code),
      result.record.response == nil || recorder.heldStatus != nil
    else { return nil }
    return failure.message
  }

  private func revalidated(_ stored: StoredResponse, by head: CacheEntry?, record: HopRecord) {
    guard let head, head.status == 304, let renewed = stored.entry.updated(by: head) else {
      note("the 304 does not confirm the stored reply")
      stored.remove()
      self.stored = nil
      ageOnError = nil
      handle = nil
      // The 304 may have set a cookie, which is part of the key.
      key = try? CacheKey(hop, in: context)
      note("miss")
      return send(conditions: [])
    }
    note("revalidated")
    use = .revalidated
    let copy = makePendingEntry(renewed, from: record.candidate?.source)
    if copy == nil { stored.remove() }
    replay(renewed, body: stored, copyingTo: copy, record: record)
  }

  private func makePendingEntry(_ received: CacheEntry, from source: AddressSource?)
    -> PendingEntry?
  {
    guard let key else { return nil }
    var entry = received
    entry.restsOnSystemDNS = !isVerified && source == .system
    guard let reason = entry.reasonNotToStore else { return store?.pendingEntry(entry, for: key) }
    note("the reply is not stored, because \(reason)")
    return nil
  }

  /// Stores a response whose body is complete.
  private func commit(_ entry: PendingEntry?, record: HopRecord) {
    guard let entry, let key else { return }
    guard isVerified || record.candidate?.source != .fallback else {
      return note("the reply is not stored, because only system DNS vouches for its server")
    }
    // If this response set a cookie, a hit would skip that. If a parallel one did, it is not
    // certain which cookies this request was sent with.
    guard !options.usesCookies || (try? CacheKey(hop, in: context)) == key else {
      return note("the reply is not stored, because the cookies have changed")
    }
    do throws(SystemError) {
      try store?.commit(entry, for: key, wireSize: record.info.downloaded)
      note("stored")
    } catch {
      guard error != .tooLarge else { return note("the reply is not stored, because of its size") }
      log.warnOnce("cannot write to the HTTP cache: \(error)")
    }
  }

  /// RFC 9111, 4.4: an unsafe method that succeeds invalidates the stored responses for its URL.
  private func invalidate(after response: ResponseHead) {
    let safe: [Bytes] = ["GET", "HEAD", "OPTIONS", "TRACE"]
    guard !safe.contains(hop.method), (200...399).contains(response.status) else { return }
    let named = (response.headers.values("Location") + response.headers.values("Content-Location"))
      .compactMap { try? hop.url.following($0, keepingDots: false) }
    let urls = [hop.url] + named.filter { $0.origin == hop.url.origin }
    store?.invalidate(resources: urls.map(CacheKey.resource))
  }

  private func note(_ text: @autoclosure () -> String) { log.note("HTTP cache: \(text())") }
}
