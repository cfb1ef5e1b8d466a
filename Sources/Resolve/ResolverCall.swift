import Base
import Connect
import HTTPDNS

/// One question to one resolver, which may take several exchanges.
///
/// It first asks the provider's scheduling service for servers, if there is one, and then sends the
/// provider's queries. A query is repeated over TCP if its reply was truncated, with the server's
/// clock if its signature was refused, and at the next server after other errors. A `ChainLookup`
/// owns it.
final class ResolverCall {
  /// If our clock is within this many seconds of the server's, it is not why a signature was
  /// refused.
  private static let clockTolerance = 20

  private let resolver: Resolver

  private let context: ExchangeContext
  private let schedules: ScheduleCache
  private let question: Question
  private let log: Log
  private var exchanges: [any ResolverExchange] = []
  private var pendingQueries = 0
  private var firstError: LookupError?
  private var answered: (([Answer]) -> Void)?
  private var ended: ((LookupError?) -> Void)?

  init(
    _ resolver: Resolver, question: Question, context: ExchangeContext, schedules: ScheduleCache,
    log: Log
  ) {
    self.log = log
    self.resolver = resolver
    self.question = question
    self.context = context
    self.schedules = schedules
  }

  /// `answered` runs for each query that succeeds, and `ended` once after the last query.
  func start(
    answered: @escaping ([Answer]) -> Void,
    ended: @escaping (LookupError?) -> Void
  ) {
    self.answered = answered
    self.ended = ended
    pendingQueries = 1
    switch resolver.kind {
    case .hosts(let file):
      queryEnded(.success(question.answers(from: file.addresses(of: question.name))))
    case .system:
      context.system.lookUp(question.name.bytes, family: context.access.family) {
        [weak self, question] in
        self?.queryEnded(.success(question.answers(from: (try? $0.get()) ?? [])))
      }
    case .network(let provider): schedule(provider)
    }
  }

  func cancel() {
    for exchange in exchanges { exchange.cancel() }
    exchanges = []
    answered = nil
    ended = nil
  }

  private func schedule(_ provider: any Provider) {
    guard let schedulingService = provider.schedulingService else {
      return ask(provider, at: provider.endpoint.servers)
    }
    if let servers = schedules.servers(of: resolver, lifetime: schedulingService.lifetime) {
      return ask(provider, at: servers)
    }
    send(
      schedulingService.query, to: schedulingService.endpoint, signsWithTime: provider.signsWithTime
    ) {
      call, result in
      switch result {
      case .success(let servers):
        call.schedules.store(servers, of: call.resolver)
        call.ask(provider, at: servers)
      // The bootstrap servers can answer queries too, so they are asked if no list arrives.
      case .failure(let error) where error.triesNextServer:
        call.ask(provider, at: provider.endpoint.servers)
      case .failure(let error): call.queryEnded(.failure(error))
      }
    }
  }

  private func ask(_ provider: any Provider, at servers: [Endpoint.Server]) {
    var endpoint = provider.endpoint
    endpoint.servers = servers
    let question = question
    let time = Int(Clock.wall)
    let queries: [Query<[Answer]>]
    do {
      queries = try provider.queries(for: question, time: time)
    } catch {
      return queryEnded(.failure(error))
    }
    pendingQueries = queries.count
    for (index, query) in queries.enumerated() {
      func build(at moment: Int) throws(LookupError) -> Query<[Answer]> {
        abs(moment - time) < 2 ? query : try provider.queries(for: question, time: moment)[index]
      }
      send(build, to: endpoint, signsWithTime: provider.signsWithTime) { call, result in
        if case .failure(let error) = result, error.triesNextServer, error.countsAgainstResolver,
          provider.schedulingService != nil
        {
          call.schedules.forget(call.resolver)
        }
        call.queryEnded(result)
      }
    }
  }

  private func send<Value>(
    _ build: @escaping (Int) throws(LookupError) -> Query<Value>, to endpoint: Endpoint,
    signsWithTime: Bool, clockOffset: Int = 0,
    done: @escaping (ResolverCall, Result<Value, LookupError>) -> Void
  ) {
    guard ended != nil else { return }
    let query: Query<Value>
    do {
      query = try build(Int(Clock.wall) + clockOffset)
    } catch {
      return done(self, .failure(error))
    }
    let completion: (ExchangeResult) -> Void = { [weak self] delivery in
      guard let self else { return }
      let result = delivery.reply.flatMap { reply in
        Result { () throws(LookupError) in try query.read(reply) }
      }
      guard case .failure(let error) = result else { return done(self, result) }
      var next = endpoint
      let skew = delivery.serverTime.map { $0 - Int(Clock.wall) } ?? 0
      if error == .truncated, endpoint.scheme == .udp {
        next.scheme = .tcp
        send(build, to: next, signsWithTime: false, done: done)
      } else if signsWithTime, !error.triesNextServer, error != .httpStatus(429),
        abs(skew) > Self.clockTolerance
      {
        log.note(
          "Our clock is \(abs(skew)) s off that of \(resolver.label): signing again")
        send(build, to: next, signsWithTime: false, clockOffset: skew, done: done)
      } else if error.triesNextServer, let used = delivery.server, endpoint.servers.count > 1,
        endpoint.servers.contains(where: { $0.address == used })
      {
        next.servers.removeAll { $0.address == used }
        guard !next.servers.isEmpty else { return done(self, result) }
        send(build, to: next, signsWithTime: signsWithTime, clockOffset: clockOffset, done: done)
      } else {
        done(self, result)
      }
    }
    if endpoint.scheme == .udp {
      exchanges.append(
        DatagramExchange(
          message: query.message, to: endpoint, context: context, completion: completion)
      )
    } else {
      exchanges.append(
        ConnectedExchange(
          message: query.message, headers: query.headers, to: endpoint, resolver: resolver,
          context: context,
          completion: completion))
    }
  }

  private func queryEnded(_ result: Result<[Answer], LookupError>) {
    pendingQueries -= 1
    switch result {
    case .success(let new):

      answered?(new)
    case .failure(let error): firstError = firstError ?? error
    }
    if pendingQueries == 0 { ended?(firstError) }
  }
}
