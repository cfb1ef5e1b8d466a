import Base
import Connect
import HTTPDNS

/// The servers that a resolver's scheduling service names. It fetches the list in the background,
/// and no lookup has to wait for it. A `ResolverChannel` owns it.
final class ServerList {
  /// A call that has failed or is still silent is not repeated for this long.
  private static let retryDelay: Seconds = 60

  private unowned let channel: ResolverChannel
  private let cache: ScheduleCache
  private var call: QueryRun<[Endpoint.Server]>?
  private var nextCall: Seconds = 0
  private var listeners: [([Endpoint.Server]?) -> Void] = []

  init(on channel: ResolverChannel, cache: ScheduleCache) {
    self.channel = channel
    self.cache = cache
  }

  /// `nil` if the resolver has no scheduling service, or no list has come from it lately.
  var servers: [Endpoint.Server]? {
    channel.provider.schedulingService.flatMap {
      cache.servers(of: channel.resolver, lifetime: $0.lifetime)
    }
  }

  /// `listener` gets the list when it has come, or `nil` if none will.
  func fetch(log: Log, listener: @escaping ([Endpoint.Server]?) -> Void) {
    guard let service = channel.provider.schedulingService, Clock.now >= nextCall else {
      return call == nil ? channel.loop.post { listener(nil) } : listeners.append(listener)
    }
    listeners.append(listener)
    nextCall = Clock.now + Self.retryDelay
    call?.cancel()
    let plan = QueryPlan(service, of: channel.provider)
    call = QueryRun(plan, on: channel, ticket: nil, log: log) { _, _ in service.query }
    call?.start { [weak self] result, _ in self?.callEnded(result, log: log) }
  }

  /// For a list whose servers have failed.
  func forget() {
    cache.forget(channel.resolver)
    if call == nil { nextCall = 0 }
  }

  func cancel() {
    call?.cancel()
    call = nil
    listeners = []
  }

  private func callEnded(_ result: Result<[Endpoint.Server], LookupError>, log: Log) {
    switch result {
    case .success(let servers): cache.store(servers, of: channel.resolver)
    case .failure(let error):
      log.note("No list of servers from \(channel.resolver.label): \(error)")
    }
    let listeners = listeners
    cancel()
    for listener in listeners { listener(try? result.get()) }
  }
}
