import Base
import Connect
import Curl
import HTTPCache

/// Carries out one hop under `--http-cache`, by wrapping a `NetworkStage` and a `ReplayStage`.
///
/// - A fresh stored response is replayed, with no lookup and no connection.
/// - Otherwise the request is sent, with conditions if the stored response can be revalidated.
/// - After a 304 the stored response is replayed. If the 304 was about another version, the request
///   is sent again without conditions.
/// - Any other response is passed on, and stored if it may be.
///
/// A `Transfer` owns it, and it owns the stage that is running.
final class CachingStage: HopStage {
  private let hop: Hop
  private let context: TransferContext
  private let observer: any TransferObserver
  private let directory: Bytes
  private let started: Seconds
  /// The handle of the hop before, until the request takes it, and then the one that the request
  /// used.
  private var handle: ConfiguredHandle?
  private var store: ResponseStore?
  /// `nil` if the hop bypasses the cache.
  private var key: CacheKey?
  private var stored: StoredResponse?
  private var use = CacheUse.bypass
  private var current: (any HopStage)?
  private var completion: ((HopResult) -> Void)?

  private var options: RequestOptions { context.options }
  private var log: Log { context.client.log }

  init(
    _ hop: Hop, context: TransferContext, observer: any TransferObserver, directory: Bytes,
    started: Seconds, inheriting handle: ConfiguredHandle?
  ) {
    self.hop = hop
    self.context = context
    self.observer = observer
    self.directory = directory
    self.started = started
    self.handle = handle
  }

  var progress: Progress? { current?.progress }

  func start(completion: @escaping (HopResult) -> Void) {
    self.completion = completion
    guard let (store, key) = open() else { return send(conditions: []) }
    use = .miss
    stored = store.find(key)
    let control = CacheControl(requestLines: options.headers)
    let now = CacheEntry.ClockReading()
    let decision = decide(for: control, at: now)
    if case .serve(let age) = decision, let stored {
      use = .hit
      stored.noteUse()
      note("hit, \(Int(age)) s old with a lifetime of \(Int(stored.entry.lifetime)) s")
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
      log.warnOnce("the HTTP cache is off, because \(error.reason)")
      return nil
    }
    do {
      key = try CacheKey(hop, in: context)
    } catch {
      note("bypass, because \(error.reason)")
      return nil
    }
    // A forbidden hop is not served from the cache. `NetworkStage` reports the error.
    guard (try? hop.checkAllowed(context.request, log: log)) != nil, let store, let key else {
      return nil
    }
    return (store, key)
  }

  private func decide(for control: CacheControl, at now: CacheEntry.ClockReading)
    -> CacheEntry.Decision
  {
    guard let stored, isSufficient(stored.entry) else { return .fetch }
    let decision = stored.entry.decision(
      for: control, alwaysRevalidates: options.alwaysRevalidates, at: now)
    return decision == .fetch || stored.verify() ? decision : .fetch
  }

  /// Whether the entry holds all that this request would get from the server.
  private func isSufficient(_ entry: CacheEntry) -> Bool {
    // libcurl's versions disagree on a body that exceeds --max-filesize without announcing its
    // size.
    (entry.hasBody || options.redirects.follows)
      && (entry.announcedSize != nil || !options.refusesBody(ofSize: entry.wireSize))
  }

  private func replayWithoutRequest(_ entry: CacheEntry, body: StoredResponse?) {
    // This marks a `--resolve` entry for the host as used, so that it is not warned of.
    let destination = hop.destination(for: context.prepared)
    _ = options.resolveTable.addresses(of: destination.host, port: destination.port)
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
    let recorder = ResponseRecorder(observer: observer, isRevalidating: !conditions.isEmpty) {
      [weak self] in self?.makePendingEntry($0)
    }
    let stage = NetworkStage(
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
    let completion = completion
    self.completion = nil
    current = nil
    completion?(result)
  }

  // MARK: After the request

  private func requestEnded(_ result: HopResult, recorder: ResponseRecorder) {
    handle = result.handle
    if let response = result.record.response { invalidate(after: response) }
    if recorder.isHolding304, result.failure == nil, let stored {
      return revalidated(stored, by: recorder.latest, record: result.record)
    }
    if !recorder.isHolding304, result.failure == nil || result.failure?.code == .httpError {
      // The server has answered for the resource, so the stored response is out of date.
      if recorder.latest?.isTransientError == false { stored?.remove() }
      if result.failure == nil { commit(recorder.pendingEntry, record: result.record) }
    }
    finish(result)
  }

  private func revalidated(_ stored: StoredResponse, by head: CacheEntry?, record: HopRecord) {
    guard let head, head.status == 304, let renewed = stored.entry.updated(by: head) else {
      note("the 304 does not confirm the stored reply")
      stored.remove()
      self.stored = nil
      handle = nil
      // The 304 may have set a cookie, which is part of the key.
      key = try? CacheKey(hop, in: context)
      note("miss")
      return send(conditions: [])
    }
    note("revalidated")
    use = .revalidated
    let copy = makePendingEntry(renewed)
    if copy == nil { stored.remove() }
    replay(renewed, body: stored, copyingTo: copy, record: record)
  }

  private func makePendingEntry(_ entry: CacheEntry) -> PendingEntry? {
    guard let key else { return nil }
    guard let reason = entry.reasonNotToStore else { return store?.pendingEntry(entry, for: key) }
    note("the reply is not stored, because \(reason)")
    return nil
  }

  /// Stores a response whose body is complete.
  private func commit(_ entry: PendingEntry?, record: HopRecord) {
    guard let entry, let key else { return }
    let isVerified = hop.url.isHTTPS && context.request.trust.options.verifies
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
