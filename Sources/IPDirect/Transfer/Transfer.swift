import Base
import Connect
import Curl

/// A request and the redirects that follow it.
///
/// It runs one `HopStage` at a time, collects each hop's record, and applies `--max-time` to them
/// all. Each hop is routed afresh. Its `Client` owns it from `start` until its completion has run.
package final class Transfer {
  private let context: TransferContext
  private let observer: any TransferObserver
  private var record: TransferRecord
  /// `nil` after the last hop.
  private var stage: (any HopStage)?
  /// The latest that has begun.
  package private(set) var hop: Hop?
  private var timeout: EventLoop.Timer?
  /// `nil` once the transfer is over.
  private var completion: ((TransferRecord) -> Void)?

  private var client: Client { context.client }

  fileprivate init(
    _ request: Request, client: Client, observer: any TransferObserver,
    completion: @escaping (TransferRecord) -> Void
  ) {
    context = TransferContext(request, client: client)
    self.observer = observer
    self.completion = completion
    record = TransferRecord(url: request.url)
  }

  package var progress: Progress { stage?.progress ?? Progress() }

  /// The record as if the transfer had ended now. `nil` after the last hop.
  package var recordSoFar: TransferRecord? {
    guard let hop = stage?.recordSoFar else { return nil }
    var soFar = record
    soFar.hops.append(hop)
    return soFar
  }

  /// Ends the transfer now. Its completion runs before this returns.
  package func cancel(_ failure: Failure) {
    stage?.cancel(failure)
    record.failure = failure
    complete()
  }

  fileprivate func start() {
    client.transfers[ObjectIdentifier(self)] = cancel
    timeout = context.deadline.map { client.loop.at($0) { [weak self] in self?.stage?.timeOut() } }
    let first = context.request.firstHop ?? secured(Hop(first: context.request))
    begin(first, at: context.started, inheriting: nil)
  }

  private func begin(_ hop: Hop, at time: Seconds, inheriting handle: ConfiguredHandle?) {
    let next: any HopStage
    // Past the deadline nothing is served from the cache, and `NetworkStage` reports the timeout.
    if let directory = context.options.httpCache, !context.isPastDeadline {
      next = CachingStage(
        hop, context: context, observer: observer, directory: directory, started: time,
        inheriting: handle)
    } else {
      next = ReconnectingStage(
        hop, context: context, observer: observer, started: time, inheriting: handle)
    }
    self.hop = hop
    stage = next
    next.start { [self] in hopEnded(hop, result: $0) }
  }

  private func hopEnded(_ hop: Hop, result: HopResult) {
    stage = nil
    if let again = repeatedAsHTTPS(hop, after: result) {
      return begin(again, at: result.record.timestamps.started, inheriting: nil)
    }
    if result.record.response != nil { dropHeadersOfLastHop() }
    record.hops.append(result.record)
    record.failure = result.failure
    do {
      if let next = try redirect(from: hop, after: result) {
        return follow(next, from: hop, after: result)
      }
    } catch {
      record.failure = error
    }
    client.loop.post { [self] in complete() }
  }

  /// Only the last response's headers are read, so a long chain of redirects does not hold them all.
  private func dropHeadersOfLastHop() {
    guard let last = record.hops.indices.last else { return }
    let wanted = context.options.headersOfEveryHop
    let kept = record.hops[last].response?.headers.filter {
      wanted.contains(where: $0.name.equalsIgnoringCase)
    }
    record.hops[last].response?.headers = kept ?? []
  }

  /// Another transfer can learn of HSTS while this one is looking its host up. The hop then fails
  /// with nothing sent, and is made again by HTTPS.
  private func repeatedAsHTTPS(_ hop: Hop, after result: HopResult) -> Hop? {
    guard let failure = result.failure,
      ![.interrupted, .aborted, .timedOut].contains(failure.code),
      result.record.timestamps.ready == nil || result.wasNotSent
    else { return nil }
    return upgradedByHSTS(hop)
  }

  /// The next hop, if the response is a redirect to follow.
  private func redirect(from hop: Hop, after result: HopResult) throws(Failure) -> Hop? {
    let policy = context.options.redirects
    guard result.failure == nil, policy.follows, let response = result.record.response,
      let location = RedirectPolicy.location(in: response)
    else { return nil }
    return secured(try policy.hop(after: hop, status: response.status, location: location))
  }

  private func follow(_ next: Hop, from hop: Hop, after result: HopResult) {
    client.log.note("Issue another request to this URL: '\(next.url)'")
    observer.redirected(to: next.url)
    let handle = reusesHandle(from: hop, to: next) ? result.handle : nil
    begin(next, at: result.record.timestamps.ended, inheriting: handle)
  }

  /// A handle holds the state of a login, so it passes only to a hop that may use that login. It
  /// also remembers a `Host` header, as the host whose cookies it sends.
  private func reusesHandle(from hop: Hop, to next: Hop) -> Bool {
    let options = context.options
    // Under netrc, the login depends on the host and on the user in the URL.
    if options.usesNetrc, next.url.origin != hop.url.origin || next.url.user != hop.url.user {
      return false
    }
    if options.redirects.trustsEveryOrigin, options.headers.headerValue("host") == nil {
      return true
    }
    return next.url.origin == hop.url.origin && next.url.hasCredentials == hop.url.hasCredentials
  }

  private func secured(_ hop: Hop) -> Hop { upgradedByHSTS(hop) ?? hop }

  private func upgradedByHSTS(_ hop: Hop) -> Hop? {
    guard let secure = client.hsts?.upgrade(hop.url) else { return nil }
    client.log.note("Switched from HTTP to HTTPS due to HSTS => \(secure)")
    var upgraded = hop
    upgraded.url = secure
    if hop.count == 0 { upgraded.firstOrigin = secure.origin }
    return upgraded
  }

  private func complete() {
    guard let completion = completion.take() else { return }
    timeout = nil
    client.transfers[ObjectIdentifier(self)] = nil
    completion(record)
  }
}

extension Client {
  /// Begins a transfer. `completion` runs once, from the loop.
  @discardableResult
  package func start(
    _ request: Request, observer: any TransferObserver,
    completion: @escaping (TransferRecord) -> Void
  ) -> Transfer {
    let transfer = Transfer(request, client: self, observer: observer, completion: completion)
    transfer.start()
    return transfer
  }
}
