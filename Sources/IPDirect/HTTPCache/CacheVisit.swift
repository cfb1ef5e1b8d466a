import Base
import Curl
import HTTPDNS

/// What the HTTP cache did for a hop: `%{http_cache}`.
package enum CacheUse: String, Sendable {
  case hit, revalidated, miss, bypass
}

/// One hop's dealings with the HTTP cache. It stands between the exchange and the observer, to copy
/// a reply that can be kept, and to hide a 304 that the user did not ask for.
final class CacheVisit: TransferObserver {
  /// What is left to do when the exchange has ended.
  enum NextStep {
    case nothing
    case replay(Replay.Script)
    /// The 304 was cut off, or about another version than ours.
    case askAgain
  }

  private(set) var use = CacheUse.bypass
  /// The answer, if the server need not be asked.
  private(set) var answer: Replay.Script?
  /// Header lines to add to the request.
  private(set) var conditions: [Bytes] = []

  private let hop: Hop
  private let request: Request
  private let engine: Engine
  private let observer: any TransferObserver
  private let started = Clock.now
  private var store: ResponseStore?
  private var key: CacheKey?
  private var stored: StoredResponse?
  private var statusLine = Bytes()
  /// The lines of a reply that may turn out to be our 304.
  private var heldLines: [Bytes] = []
  private var latest: CacheEntry?
  private var pendingEntry: PendingEntry?

  init(
    _ hop: Hop, of request: Request, directory: Bytes, engine: Engine,
    observer: any TransferObserver, usesStored: Bool
  ) {
    self.hop = hop
    self.request = request
    self.engine = engine
    self.observer = observer
    do {
      store = try ResponseStore(directory)
    } catch {
      engine.log.warnOnce("the HTTP cache is off, because \(error.reason)")
      return
    }
    do {
      key = try CacheKey(hop, of: request, engine: engine)
    } catch {
      note("bypass, because \(error.reason)")
      return
    }
    // The exchange refuses a forbidden hop, and no stored reply gets round that.
    guard (try? hop.checkAllowed(request, engine: engine)) != nil else { return }
    use = .miss
    if usesStored { stored = key.flatMap { store?.find($0) } }
    decide()
  }

  // MARK: Before the exchange

  private func decide() {
    let requestControl = CacheControl(requestLines: request.options.headers)
    let now = CacheEntry.ClockReading()
    if let stored, isComplete(stored.entry) {
      var entry = stored.entry
      let isFresh = !request.options.alwaysRevalidates && entry.satisfies(requestControl, at: now)
      if isFresh, let age = entry.age(at: now), stored.verify() {
        entry.headers.removeAll { $0.name.equalsIgnoringCase("Age") }
        entry.headers.append(
          Header(name: entry.httpVersion.hasPrefix("1") ? "Age" : "age", value: "\(Int(age))"))
        use = .hit
        answer = Replay.Script(entry: entry, body: stored)
        stored.noteUse()
        markResolveEntryUsed()
        return note("hit, \(Int(age)) s old with a lifetime of \(Int(entry.lifetime)) s")
      }
      if !isFresh, !entry.conditions.isEmpty, stored.verify() { conditions = entry.conditions }
    }
    // RFC 9111, 5.2.1.7.
    if requestControl.has("only-if-cached") {
      answer = CacheEntry(
        statusLine: "HTTP/1.1 504 Gateway Timeout",
        headers: [Header(name: "Content-Length", value: "0")], received: now
      ).map { Replay.Script(entry: $0, body: nil) }
      markResolveEntryUsed()
    }
    note(
      conditions.isEmpty || answer != nil ? "miss" : "asking whether the stored reply still holds")
  }

  /// Whether the entry tells all that this request would learn from the server.
  private func isComplete(_ entry: CacheEntry) -> Bool {
    // libcurl's versions disagree on a body that outgrows --max-filesize unannounced.
    (entry.hasBody || request.options.redirects.follows)
      && (entry.announcedSize != nil || !request.options.refusesBody(ofSize: entry.wireSize))
  }

  /// A `--resolve` entry for this host is no mistake to warn of, although nothing connects.
  private func markResolveEntryUsed() {
    let destination = hop.destination(request, proxies: engine.proxyVariables)
    _ = destination.resolveTable.addresses(of: destination.host, port: destination.port)
  }

  // MARK: During the exchange

  func received(headerLine: Bytes) throws(Failure) {
    if headerLine.taking(5).equalsIgnoringCase("HTTP/") {
      try releaseLines()
      statusLine = headerLine
    }
    heldLines.append(headerLine)
    if conditions.isEmpty || statusLine.words.dropFirst().first != "304" { try releaseLines() }
  }

  /// A hop has several heads if the server asks for a login, and the last one counts.
  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    latest = CacheEntry(
      statusLine: statusLine, headers: head.headers, received: .init(), delay: Clock.now - started)
    if !heldLines.isEmpty { return }
    latest?.hasBody = isFinal || head.headers.values("Content-Length") == ["0"]
    pendingEntry = latest.flatMap(makePendingEntry)
    try observer.received(head: head, isFinal: isFinal)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    try observer.received(body: body)
    pendingEntry?.append(body)
  }

  private func releaseLines() throws(Failure) {
    defer { heldLines = [] }
    for line in heldLines { try observer.received(headerLine: line) }
  }

  private func makePendingEntry(_ entry: CacheEntry) -> PendingEntry? {
    guard let key else { return nil }
    guard let violation = entry.reasonNotToStore else {
      return store?.pendingEntry(entry, for: key)
    }
    note("the reply is not stored, because \(violation)")
    return nil
  }

  // MARK: After the exchange

  func exchangeEnded(_ record: HopRecord, failure: Failure?) -> NextStep {
    if let response = record.response { invalidate(after: response) }
    if heldLines.isEmpty {
      guard failure == nil || failure?.code == .httpError else { return .nothing }
      if latest?.isTransientError == false { stored?.remove() }
      if failure == nil { keep(record) }
      return .nothing
    }
    guard failure == nil, let stored else { return .nothing }
    guard let latest, latest.status == 304, let renewed = stored.entry.updated(by: latest) else {
      note("the 304 does not confirm the stored reply")
      stored.remove()
      return .askAgain
    }
    note("revalidated")
    use = .revalidated
    pendingEntry = makePendingEntry(renewed)
    if pendingEntry == nil { stored.remove() }
    return .replay(Replay.Script(entry: renewed, body: stored, pendingEntry: pendingEntry))
  }

  /// Stores the reply, whose body has come to its end.
  func keep(_ record: HopRecord) {
    guard let pendingEntry, let key else { return }
    self.pendingEntry = nil
    let isVerified = hop.url.isHTTPS && request.trust.options.verifies
    guard isVerified || record.candidate?.source != .fallback else {
      return note("the reply is not stored, because only system DNS vouches for its server")
    }
    // This reply or a parallel one may have set a cookie. A hit would then skip a login, or it is
    // not certain whose reply this is.
    guard !request.options.usesCookies || (try? CacheKey(hop, of: request, engine: engine)) == key
    else { return note("the reply is not stored, because the cookies have changed") }
    do throws(SystemError) {
      try store?.commit(pendingEntry, for: key, wireSize: record.info.downloaded)
      note("stored")
    } catch {
      guard error != .tooLarge else { return note("the reply is not stored, because of its size") }
      engine.log.warnOnce("cannot write to the HTTP cache: \(error)")
    }
  }

  /// RFC 9111, 4.4.
  private func invalidate(after response: ResponseHead) {
    let safe: [Bytes] = ["GET", "HEAD", "OPTIONS", "TRACE"]
    guard !safe.contains(hop.method), (200...399).contains(response.status) else { return }
    let named = (response.headers.values("Location") + response.headers.values("Content-Location"))
      .compactMap { try? hop.url.following($0, keepingDots: false) }
    let urls = [hop.url] + named.filter { $0.origin == hop.url.origin }
    store?.invalidate(resources: urls.map(CacheKey.resource))
  }

  private func note(_ text: @autoclosure () -> String) { engine.log.note("HTTP cache: \(text())") }
}
