import Base
import Connect
import Curl
import HTTPDNS

/// Carries out one name's `ChainState`: it starts and cancels the calls to resolvers, sets the
/// timer, writes to the caches and tells the listeners. It makes no decision of its own.
///
/// The `NameService` owns it until it has finished, and all who ask for the name meanwhile join it.
final class ChainLookup {
  /// For a refresh under `--allow-expired`: until when the command waits for it before it ends.
  var awaitedUntil: Seconds = 0

  private unowned let names: NameService
  private let name: Hostname
  /// In the order in which they are asked. The state's indices point into it.
  private let resolvers: [Resolver]
  private let log: Log
  private var state: ChainState
  private var calls: [Int: ResolverCall] = [:]
  private var listeners: [(ChainUpdate) -> Void] = []
  private var latestUpdate: ChainUpdate?
  private var timer: EventLoop.Token?
  private var notification: EventLoop.Token?

  private var loop: EventLoop { names.loop }

  init(_ question: Question, names: NameService, log: Log) {
    self.names = names
    self.log = log
    name = question.name
    resolvers = names.resolverHealth.order(
      names.options.resolvers, fastestFirst: names.options.isDefaultChain)
    state = ChainState(
      question, chain: resolvers.map(names.link(for:)), timeout: names.options.timeout,
      asksAllAtOnce: names.recentOutage(limit: nil) != nil, at: Clock.now)
    setTimer()
  }

  /// `listener` runs from the loop, first with what has been found already.
  func join(_ listener: @escaping (ChainUpdate) -> Void) {
    listeners.append(listener)
    if latestUpdate != nil { notifySoon() }
  }

  /// Ends the lookup without telling the listeners.
  func abandon() {
    handle(.abandoned)
    end()
  }

  private func handle(_ event: ChainState.Event) {
    let actions = state.handle(event, at: Clock.now)
    setTimer()
    for action in actions { perform(action) }
  }

  private func setTimer() {
    loop.cancel(timer)
    timer = state.timer.map { loop.at($0) { [weak self] in self?.handle(.timerFired) } }
  }

  private func perform(_ action: ChainState.Action) {
    switch action {
    case .ask(let index, let question): ask(index, question)
    case .cancel(let index): calls.removeValue(forKey: index)?.cancel()
    case .store(let answers, let index):
      names.answers.store(answers, for: name, from: resolvers[index])
    case .removeAnswers(let question, let index):
      names.answers.removeAnswers(to: question, except: resolvers[index])
    case .remember(let resolution): names.answers.remember(resolution, for: name, at: Clock.now)
    case .recordHealth(let index, let health, let latency):
      names.resolverHealth.record(health, after: latency, for: resolvers[index])
    case .report(let update): report(update)
    case .log(let text): log.note(text)
    }
  }

  /// A hosts file answers before this returns. `ask` is always the last action, so that is safe.
  private func ask(_ index: Int, _ question: Question) {
    let call = names.makeCall(to: resolvers[index], question: question, log: log)
    calls[index] = call
    call.start(
      answered: { [weak self] in self?.handle(.answered(index, $0)) },
      ended: { [weak self] in self?.handle(.ended(index, $0)) })
  }

  private func report(_ update: ChainUpdate) {
    latestUpdate = update
    guard update.isLast else { return notifySoon() }
    let listeners = listeners
    end()
    for listener in listeners { listener(update) }
  }

  /// Waits for the end of this turn of the loop, in which the other family has often arrived too.
  private func notifySoon() {
    loop.cancel(notification)
    notification = loop.soon { [weak self] in
      guard let self, let latestUpdate else { return }
      for listener in listeners { listener(latestUpdate) }
    }
  }

  private func end() {
    loop.cancel(notification)
    for call in calls.values { call.cancel() }
    calls = [:]
    listeners = []
    names.lookupEnded(for: name)
  }
}
