import Base
import Curl
import HTTPDNS

/// One question to one resolver: scheduling, its servers in turn, and a second try with its clock.
final class ResolverCall {
  /// A clock that is nearer than this to the server's is not why a signature was refused.
  private static let clockTolerance = 20

  private let resolver: Resolver

  private unowned let names: NameService
  private let question: Question
  private let log: Log
  private var exchanges: [any ResolverExchange] = []
  private var open = 0
  private var firstError: LookupError?
  private var answered: (([Answer]) -> Void)?
  private var ended: ((LookupError?) -> Void)?

  init(_ resolver: Resolver, question: Question, names: NameService, log: Log) {
    self.log = log
    self.resolver = resolver
    self.question = question
    self.names = names
  }

  func start(
    answered: @escaping ([Answer]) -> Void,
    ended: @escaping (LookupError?) -> Void
  ) {
    self.answered = answered
    self.ended = ended
    open = 1
    switch resolver.kind {
    case .hosts(let file):
      settle(.success(question.answers(from: file.addresses(of: question.name))))
    case .system:
      names.engine.system.lookUp(question.name.bytes, family: names.family) {
        [weak self, question] in
        self?.settle(.success(question.answers(from: (try? $0.get()) ?? [])))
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
    guard let scheduler = provider.scheduler else {
      return ask(provider, at: provider.endpoint.servers)
    }
    if let servers = names.schedules.servers(of: resolver, lifetime: scheduler.lifetime) {
      return ask(provider, at: servers)
    }
    send(scheduler.query, to: scheduler.endpoint, signsWithTime: provider.signsWithTime) {
      call, result in
      switch result {
      case .success(let servers):
        call.names.schedules.store(servers, of: call.resolver)
        call.ask(provider, at: servers)
      // The bootstrap servers resolve too, until a list arrives.
      case .failure(let error) where error.triesNextServer:
        call.ask(provider, at: provider.endpoint.servers)
      case .failure(let error): call.settle(.failure(error))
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
      return settle(.failure(error))
    }
    open = queries.count
    for (index, query) in queries.enumerated() {
      func build(at moment: Int) throws(LookupError) -> Query<[Answer]> {
        abs(moment - time) < 2 ? query : try provider.queries(for: question, time: moment)[index]
      }
      send(build, to: endpoint, signsWithTime: provider.signsWithTime) { call, result in
        if case .failure(let error) = result, error.triesNextServer, error.countsAgainstResolver,
          provider.scheduler != nil
        {
          call.names.schedules.forget(call.resolver)
        }
        call.settle(result)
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
      if error == .truncated, endpoint.transport == .udp {
        next.transport = .tcp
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
    if endpoint.transport == .udp {
      exchanges.append(
        DatagramExchange(message: query.message, to: endpoint, names: names, completion: completion)
      )
    } else {
      exchanges.append(
        ConnectedExchange(
          message: query.message, headers: query.headers, to: endpoint, resolver: resolver,
          names: names,
          completion: completion))
    }
  }

  private func settle(_ result: Result<[Answer], LookupError>) {
    open -= 1
    switch result {
    case .success(let new):

      answered?(new)
    case .failure(let error): firstError = firstError ?? error
    }
    if open == 0 { ended?(firstError) }
  }
}
