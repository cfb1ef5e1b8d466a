import Base
import Connect
import Curl
import HTTPDNS

/// What all the lookups at one network resolver share: the queue that limits them, the open
/// streams, the way of asking that the server has been found to take, and its list of servers.
///
/// A `NameService` owns one for each resolver that has been asked.
final class ResolverChannel {
  /// Each query over UDP takes a socket.
  private static let datagramLimit = 64
  /// How often to look for room while lookups wait and nothing happens.
  private static let admissionInterval: Seconds = 0.05

  let resolver: Resolver
  /// The resolver's own, or the alternative that last got an answer.
  var provider: any Provider
  private(set) lazy var serverList = ServerList(on: self, cache: schedules)

  private let context: ExchangeContext
  private let schedules: ScheduleCache
  private let health: ResolverHealth
  private var queue: QueryQueue
  private var admissions: [QueryQueue.Ticket: () -> Void] = [:]
  private var nextAdmission: EventLoop.Timer?
  private var pools: [Endpoint: StreamPool] = [:]

  var loop: EventLoop { context.loop }

  init(
    _ resolver: Resolver, provider: any Provider, context: ExchangeContext,
    schedules: ScheduleCache,
    health: ResolverHealth
  ) {
    self.health = health
    self.resolver = resolver
    self.provider = provider
    self.context = context
    self.schedules = schedules
    switch provider.endpoint.scheme {
    case .http, .https: queue = QueryQueue(limit: nil)
    case .tcp, .tls: queue = QueryQueue(limit: StreamPool.streamLimit * StreamPool.pipelineLimit)
    case .udp: queue = QueryQueue(limit: Self.datagramLimit)
    }
  }

  /// Set while the resolver has asked not to be asked.
  var pauseError: LookupError? { health.pauseError(of: resolver) }

  /// Ends what no lookup is waiting for.
  func abandon() {
    serverList.cancel()
    for pool in pools.values { pool.stopConnecting() }
  }

  func closeStreams() { for pool in pools.values { pool.closeStreams() } }

  // MARK: The queue

  /// Takes a place in the queue. Unless the lookup is admitted at once, `admitted` runs from the
  /// loop when its turn has come.
  func enter(queries: Int, admitted: @escaping () -> Void)
    -> (ticket: QueryQueue.Ticket, isAdmitted: Bool)
  {
    let place = queue.enter(queries: queries, at: loop.listeningTime)
    if !place.isAdmitted {
      admissions[place.ticket] = admitted
      admitSoon()
    }
    return place
  }

  func queryEnded(of ticket: QueryQueue.Ticket) {
    queue.queryEnded(of: ticket, at: loop.listeningTime)
    admitSoon()
  }

  func leave(_ ticket: QueryQueue.Ticket) {
    queue.leave(ticket)
    admissions[ticket] = nil
    admitSoon()
  }

  func wait(of ticket: QueryQueue.Ticket) -> QueryQueue.Wait? {
    queue.wait(of: ticket, at: loop.listeningTime)
  }

  private func admitSoon() {
    if queue.hasWaiting { nextAdmission = loop.soon { [weak self] in self?.admit() } }
  }

  private func admit() {
    while let ticket = queue.admitNext(at: loop.listeningTime) {
      admissions.removeValue(forKey: ticket)?()
    }
    guard queue.hasWaiting else { return }
    nextAdmission = loop.afterRunning(Self.admissionInterval) { [weak self] in self?.admit() }
  }

  // MARK: Exchanges

  /// `completion` runs from the loop. A call without a ticket goes beside the lookups, and neither
  /// waits for the other.
  func send<Value>(
    _ query: Query<Value>, to endpoint: Endpoint, ticket: QueryQueue.Ticket?,
    completion: @escaping (ExchangeResult) -> Void
  ) -> any ResolverExchange {
    let ended: (ExchangeResult) -> Void = { [weak self] result in
      if let self, let ticket, case .success(let reply) = result.reply {
        if let wait = result.retryAfter { health.pause(resolver, for: wait, after: reply.status) }
        queue.replied(to: ticket, overHTTP2: result.usedHTTP2, at: loop.listeningTime)
        admitSoon()
      }
      completion(result)
    }
    switch endpoint.scheme {
    case .udp:
      let messages = [query.message] + (query.plainMessage.map { [$0] } ?? [])
      return DatagramExchange(
        messages: messages, to: endpoint, context: context, completion: ended)
    case .tcp, .tls: return pool(for: endpoint).send(query.message, completion: ended)
    case .http, .https:
      let connected: (Bool) -> Void = { [weak self] isNew in
        guard let self, let ticket else { return }
        queue.connected(ticket, isNewConnection: isNew, at: loop.listeningTime)
        admitSoon()
      }
      return HTTPExchange(
        query, to: endpoint, of: resolver, context: context, sharesConnection: ticket != nil,
        onConnect: connected, completion: ended)
    }
  }

  /// A query that goes on to the next server has an endpoint without the first, and so a new pool.
  private func pool(for endpoint: Endpoint) -> StreamPool {
    let pool = pools[endpoint] ?? StreamPool(to: endpoint, of: resolver, context: context)
    pools[endpoint] = pool
    return pool
  }
}
