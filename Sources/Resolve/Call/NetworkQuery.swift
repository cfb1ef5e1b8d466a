import Connect
import Curl
import HTTPDNS

/// One of the queries that a provider makes of a question. A `ResolverCall` owns it.
///
/// With a scheduling service there are two sets of servers: the listed ones, and the provider's own.
/// The listed ones are asked first if the list is at hand, and otherwise it is fetched meanwhile.
/// The other set is asked as well once the first has failed or has been silent for the hedge delay.
final class NetworkQuery {
  typealias Completion = (Result<[Answer], LookupError>) -> Void

  private enum Reserve {
    /// There is no other set of servers, or it has been asked.
    case none
    case awaited
    /// `nil` is the provider's own servers.
    case ready([Endpoint.Server]?)
  }

  private unowned let channel: ResolverChannel
  private let index: Int
  private let question: Question
  private let ticket: QueryQueue.Ticket
  private let log: Log
  private var reserve = Reserve.none
  private var isReserveDue = false
  private var startedWithList = false
  private var runs: [QueryRun<[Answer]>] = []
  private var errors: [LookupError] = []
  private var timer: EventLoop.Timer?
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

  func start(completion: @escaping Completion) {
    self.completion = completion
    guard channel.provider.schedulingService != nil else { return ask(nil) }
    timer = channel.loop.afterRunning(ResolverHealth.hedgeDelay) { [weak self] in
      self?.isReserveDue = true
      self?.advance()
    }
    let listed = channel.serverList.servers
    startedWithList = listed != nil
    reserve = startedWithList ? .ready(nil) : .awaited
    ask(listed)
    guard !startedWithList else { return }
    channel.serverList.fetch(log: log) { [weak self] servers in
      self?.reserve = servers.map(Reserve.ready) ?? .none
      self?.advance()
    }
  }

  func cancel() {
    timer = nil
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
      case .success(let answers):
        self?.succeed(with: answers, by: plan, atListedServers: listed != nil)
      case .failure(let error): self?.runFailed(error, atListedServers: listed != nil)
      }
    }
  }

  private func succeed(with answers: [Answer], by plan: QueryPlan, atListedServers: Bool) {
    if startedWithList, !atListedServers { channel.serverList.forget() }
    guard plan.omitsClientSubnet else {
      // An alternative without EDNS would drop the subnet unseen, so it is kept only here.
      if plan.alternatives > 0 { channel.provider = plan.provider }
      // Many resolvers repeat the subnet only beside addresses.
      if answers.contains(where: { $0.lacksClientSubnet && !$0.addresses.isEmpty }) {
        log.warnOnce(
          "\(channel.resolver.label) ignores --client-subnet, so its answers are for no region")
      }
      return finish(.success(answers))
    }
    log.warnOnce("\(channel.resolver.label) refuses --client-subnet, and was asked without it")
    var marked = answers
    for index in marked.indices { marked[index].lacksClientSubnet = true }
    finish(.success(marked))
  }

  private func runFailed(_ error: LookupError, atListedServers: Bool) {
    guard error.triesNextServer else { return finish(.failure(error)) }
    if atListedServers, error.countsAgainstResolver { channel.serverList.forget() }
    errors.append(error)
    isReserveDue = true
    advance()
  }

  private func advance() {
    guard completion != nil else { return }
    switch reserve {
    case .ready(let servers) where isReserveDue:
      reserve = .none
      ask(servers)
    case .none where errors.count == runs.count:
      if let error = errors.last { finish(.failure(error)) }
    case .none, .awaited, .ready: break
    }
  }

  private func finish(_ result: Result<[Answer], LookupError>) {
    let completion = completion
    cancel()
    completion?(result)
  }
}
