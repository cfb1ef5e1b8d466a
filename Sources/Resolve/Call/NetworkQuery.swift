import Base
import Connect
import Curl
import HTTPDNS

/// One of the queries that a provider makes of a question. A `ResolverCall` owns it.
///
/// It goes to the servers that the resolver's scheduling service has listed, or else to the
/// provider's own. While that list is being fetched, the provider's own are asked at once, and the
/// listed ones as well if those have failed or have been silent for the hedge delay.
final class NetworkQuery {
  typealias Completion = (Result<[Answer], LookupError>) -> Void

  private enum List {
    /// None will come, or its servers have been asked.
    case unneeded
    case awaited
    case ready([Endpoint.Server])
  }

  private unowned let channel: ResolverChannel
  private let index: Int
  private let question: Question
  private let ticket: QueryQueue.Ticket
  private let log: Log
  private var list = List.unneeded
  private var isListDue = false
  private var runs: [QueryRun<[Answer]>] = []
  private var errors: [LookupError] = []
  private var timer: EventLoop.Token?
  private var completion: Completion?

  /// `index` is its place among the provider's queries.
  init(
    _ index: Int, of question: Question, on channel: ResolverChannel, ticket: QueryQueue.Ticket,
    log: Log
  ) {
    self.index = index
    self.question = question
    self.channel = channel
    self.ticket = ticket
    self.log = log
  }

  /// `completion` may run before this returns.
  func start(completion: @escaping Completion) {
    self.completion = completion
    if let listed = channel.serverList.servers { return ask(listed) }
    guard channel.provider.schedulingService != nil else { return ask(nil) }
    list = .awaited
    timer = channel.loop.afterWaiting(ResolverHealth.hedgeDelay) { [weak self] in
      self?.isListDue = true
      self?.advance()
    }
    ask(nil)
    channel.serverList.fetch(log: log) { [weak self] servers in
      self?.list = servers.map(List.ready) ?? .unneeded
      self?.advance()
    }
  }

  func cancel() {
    channel.loop.cancel(timer)
    for run in runs { run.cancel() }
    completion = nil
  }

  /// `nil` is the provider's own servers.
  private func ask(_ listed: [Endpoint.Server]?) {
    let plan = QueryPlan(question, provider: channel.provider, servers: listed)
    let run = QueryRun(plan, on: channel, ticket: ticket, log: log) {
      [index, question] plan, time throws(LookupError) in
      try plan.provider.queries(for: plan.question ?? question, time: time)[index]
    }
    runs.append(run)
    run.start { [weak self] result, plan in
      switch result {
      case .success(let answers): self?.succeed(with: answers, by: plan)
      case .failure(let error): self?.runFailed(error, atListedServers: listed != nil)
      }
    }
  }

  private func succeed(with answers: [Answer], by plan: QueryPlan) {
    if plan.alternatives > 0 { channel.provider = plan.provider }
    guard plan.omitsClientSubnet else { return finish(.success(answers)) }
    log.warnOnce("\(channel.resolver.label) refuses --client-subnet, and was asked without it")
    var marked = answers
    for index in marked.indices { marked[index].lacksClientSubnet = true }
    finish(.success(marked))
  }

  private func runFailed(_ error: LookupError, atListedServers: Bool) {
    guard error.triesNextServer else { return finish(.failure(error)) }
    if atListedServers, error.countsAgainstResolver { channel.serverList.forget() }
    errors.append(error)
    isListDue = true
    advance()
  }

  private func advance() {
    guard completion != nil else { return }
    switch list {
    case .ready(let servers) where isListDue:
      list = .unneeded
      ask(servers)
    case .unneeded where errors.count == runs.count:
      if let error = errors.last { finish(.failure(error)) }
    case .unneeded, .awaited, .ready: break
    }
  }

  private func finish(_ result: Result<[Answer], LookupError>) {
    let completion = completion
    cancel()
    completion?(result)
  }
}
