import Base
import Connect
import HTTPDNS

/// Sends one query as its `QueryPlan` says, and again for as long as the plan has a next step.
/// Whoever starts it owns it.
final class QueryRun<Value: Sendable> {
  /// Makes the query for a plan. The time is in seconds since 1970.
  typealias Builder = (QueryPlan, _ time: Int) throws(LookupError) -> Query<Value>
  /// Gets the plan of the last try too.
  typealias Completion = (Result<Value, LookupError>, QueryPlan) -> Void

  /// A server may close a connection on which ipcurl was silent for longer than this.
  private static var harmlessDelay: Seconds { 0.5 }

  private unowned let channel: ResolverChannel
  private let ticket: QueryQueue.Ticket?
  private let log: Log
  private let build: Builder
  private var plan: QueryPlan
  private var exchange: (any ResolverExchange)?
  private var completion: Completion?
  /// A failure that may be no fault of the resolver's gets one more try.
  private var hasRepeated = false

  init(
    _ plan: QueryPlan, on channel: ResolverChannel, ticket: QueryQueue.Ticket?, log: Log,
    build: @escaping Builder
  ) {
    self.plan = plan
    self.channel = channel
    self.ticket = ticket
    self.log = log
    self.build = build
  }

  func start(completion: @escaping Completion) {
    self.completion = completion
    send()
  }

  func cancel() {
    exchange?.cancel()
    exchange = nil
    completion = nil
  }

  private func send() {
    let query: Query<Value>
    do throws(LookupError) {
      if let error = channel.pauseError {
        log.note("\(channel.resolver.label) gets no query until its Retry-After has passed")
        throw error
      }
      query = try build(plan, Int(Clock.wall) + plan.clockOffset)
    } catch {
      return channel.loop.post { [weak self] in self?.finish(.failure(error)) }
    }
    let lostBefore = channel.loop.lostTime
    exchange = channel.send(query, to: plan.endpoint, ticket: ticket) { [weak self] result in
      self?.exchangeEnded(result, of: query, lostBefore: lostBefore)
    }
  }

  private func exchangeEnded(_ result: ExchangeResult, of query: Query<Value>, lostBefore: Seconds)
  {
    let reply = try? result.reply.get()
    let lostTime = channel.loop.lostTime - lostBefore
    if reply == nil, lostTime > Self.harmlessDelay || result.failedOnOldConnection, !hasRepeated {
      hasRepeated = true
      return send()
    }
    do {
      finish(.success(try query.read(try result.reply.get())))
    } catch {
      let skew = result.serverTime.map { $0 - Int(Clock.wall) } ?? 0
      let next = plan.next(after: error, reply: reply, server: result.server, clockSkew: skew)
      guard let next else { return finish(.failure(error)) }
      note(next, after: error)
      plan = next
      send()
    }
  }

  private func note(_ next: QueryPlan, after error: LookupError) {
    let label = channel.resolver.label
    if next.clockOffset != plan.clockOffset {
      log.note("Our clock is \(abs(next.clockOffset)) s off that of \(label): signing again")
    } else {
      log.note("Asking \(label) in another way, after: \(error)")
    }
  }

  private func finish(_ result: Result<Value, LookupError>) {
    let completion = completion
    cancel()
    completion?(result, plan)
  }
}
