import Base
import Curl

/// Takes a transfer's replies as they arrive. To throw ends the transfer with that failure.
package protocol TransferObserver: AnyObject {
  /// Every line of every reply, redirects included, with its line end.
  func received(headerLine: Bytes) throws(Failure)
  /// A reply's headers are complete. `isFinal` is false for a redirect that will be followed.
  func received(head: ResponseHead, isFinal: Bool) throws(Failure)
  /// The final reply's body, piece by piece. The buffer is valid only during the call.
  func received(body: UnsafeRawBufferPointer) throws(Failure)
}

/// How far a transfer has come, in bytes.
package struct Progress {
  package var downloaded = 0
  package var downloadSize: Int?
  package var uploaded = 0
  package var uploadSize: Int?

  package init() {}
}

/// What carries a hop: an exchange with a server, or a replay from the HTTP cache.
protocol HopStage: AnyObject {
  var progress: Progress? { get }
  func timeOut()
  func finish(_ failure: Failure?)
}

extension HopExchange: HopStage {}

/// A request and the redirects that follow it, each routed afresh.
package final class Transfer {
  /// While the HTTP cache revalidates a hop, its headers end with the cache's conditions.
  private(set) var request: Request
  let engine: Engine
  let started = Clock.now

  private let userObserver: any TransferObserver
  /// The HTTP cache's part in the exchange that is under way.
  private var visit: CacheVisit?
  private var completion: ((TransferRecord) -> Void)?
  private var record: TransferRecord
  private var current: (any HopStage)?
  private var timeout: EventLoop.Token?
  /// The loop knows a transfer only through weak references, so it holds itself until it ends.
  private var retained: Transfer?

  init(
    _ request: Request, engine: Engine, observer: any TransferObserver,
    completion: @escaping (TransferRecord) -> Void
  ) {
    self.request = request
    self.engine = engine
    userObserver = observer
    self.completion = completion
    record = TransferRecord(url: request.url)
  }

  var observer: any TransferObserver { visit ?? userObserver }

  var deadline: Seconds? { request.options.maxTime.map { started + $0 } }

  package var progress: Progress { current?.progress ?? Progress() }

  func start() {
    retained = self
    timeout = deadline.map { engine.loop.at($0) { [weak self] in self?.current?.timeOut() } }
    var first = request
    first.url = upgraded(request.url)
    begin(Hop(first: first), at: started, inheriting: nil)
  }

  /// Ends the transfer now. Its completion runs before this returns.
  package func cancel(_ failure: Failure) {
    current?.finish(failure)
    record.failure = failure
    complete()
  }

  private func upgraded(_ url: URL) -> URL {
    guard let secure = engine.hsts?.upgrade(url) else { return url }
    engine.log.note("Switched from HTTP to HTTPS due to HSTS => \(secure)")
    return secure
  }

  private func begin(
    _ hop: Hop, at time: Seconds, inheriting handle: EasyHandle?, usesStored: Bool = true
  ) {
    // The exchange reports a deadline that has passed.
    if let directory = request.options.httpCache, Clock.now < deadline ?? .infinity {
      let visit = CacheVisit(
        hop, of: request, directory: directory, engine: engine, observer: userObserver,
        usesStored: usesStored)
      if let script = visit.answer {
        var record = HopRecord(
          url: hop.url, method: hop.method, referer: hop.referer,
          timestamps: Timestamps(instant: time))
        record.cacheUse = visit.use
        return play(script, for: hop, record: record, handle: nil, visit: visit)
      }
      self.visit = visit
      request.options.headers += visit.conditions
    }
    let exchange = HopExchange(hop, of: self, started: time, inheriting: handle)
    current = exchange
    exchange.start()
  }

  private func play(
    _ script: Replay.Script, for hop: Hop, record: HopRecord, handle: EasyHandle?, visit: CacheVisit
  ) {
    let replay = Replay(script, record: record, of: self) { [self] record, failure in
      if failure == nil { visit.keep(record) }
      advance(from: hop, record: record, handle: handle, failure: failure)
    }
    current = replay
    replay.start()
  }

  func hopEnded(_ hop: Hop, record: HopRecord, handle: EasyHandle?, failure: Failure?) {
    guard let visit else {
      return advance(from: hop, record: record, handle: handle, failure: failure)
    }
    self.visit = nil
    request.options.headers.removeLast(visit.conditions.count)
    let sequel = visit.exchangeEnded(record, failure: failure)
    var record = record
    record.cacheUse = visit.use
    switch sequel {
    case .nothing: advance(from: hop, record: record, handle: handle, failure: failure)
    case .replay(let script): play(script, for: hop, record: record, handle: handle, visit: visit)
    case .askAgain: begin(hop, at: record.timestamps.started, inheriting: nil, usesStored: false)
    }
  }

  /// `handle` holds the state of authentication, which only an origin that is as trusted inherits.
  private func advance(
    from hop: Hop, record hopRecord: HopRecord, handle: EasyHandle?, failure: Failure?
  ) {
    current = nil
    // Another transfer can learn of HSTS while this one looks its host up.
    if let failure, ![.interrupted, .aborted, .timedOut].contains(failure.code),
      hopRecord.timestamps.ready == nil,
      case let secure = upgraded(hop.url), secure.scheme != hop.url.scheme
    {
      var again = hop
      again.url = secure
      if hop.count == 0 { again.firstOrigin = secure.origin }
      return begin(again, at: hopRecord.timestamps.started, inheriting: nil)
    }
    record.hops.append(hopRecord)
    record.failure = failure
    let policy = request.options.redirects
    if failure == nil, policy.follows, let response = hopRecord.response,
      let location = RedirectPolicy.location(in: response)
    {
      do {
        var next = try policy.hop(after: hop, status: response.status, location: location)
        next.url = upgraded(next.url)
        engine.log.note("Issue another request to this URL: '\(next.url)'")
        // A handle also remembers a Host header, as the host whose cookies it sends.
        let reusesHandle =
          (policy.trustsEveryOrigin && request.options.headers.headerValue("host") == nil)
          || (next.url.origin == hop.url.origin
            && next.url.hasCredentials == hop.url.hasCredentials)
        // Through the loop, so that a chain of replies from the HTTP cache cannot fill the stack.
        engine.loop.soon { [self] in
          guard completion != nil else { return }
          begin(next, at: hopRecord.timestamps.ended, inheriting: reusesHandle ? handle : nil)
        }
        return
      } catch {
        record.failure = error
      }
    }
    engine.loop.soon { [self] in complete() }
  }

  private func complete() {
    engine.loop.cancel(timeout)
    let completion = completion
    self.completion = nil
    retained = nil
    completion?(record)
  }
}
