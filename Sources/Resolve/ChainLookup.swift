import Base
import Connect
import Curl
import HTTPDNS

/// Carries out one name's `ChainState`: it starts and cancels the calls to resolvers, sets the
/// timer, writes to the caches and tells the listeners. It makes no decision of its own.
///
/// The `NameService` owns it until it has finished, and all who ask for the name meanwhile join it.
/// A second opinion is a lookup too, in a chain of one resolver.
final class ChainLookup {
  /// What is done with the actions that change the cached answers.
  enum Caching {
    case atOnce
    /// They are held back, because the answer may only replace another once it has connected.
    case ifPreferred
    /// A second opinion has replaced this answer.
    case never
  }

  let question: Question
  /// For a refresh under `--allow-expired`: until when the command waits for it before it ends.
  var awaitedUntil: Seconds = 0
  var wakeUp: EventLoop.Timer?

  private unowned let names: NameService
  /// In the order in which they are asked. The state's indices point into it.
  private let resolvers: [Resolver]
  private let log: Log
  private var state: ChainState
  private var caching: Caching
  private var heldActions: [ChainState.Action] = []
  private var calls: [Int: ResolverCall] = [:]
  /// For each resolver that has been asked, on `Clock.now`.
  private var times: [(asked: Seconds, ended: Seconds?)] = []
  private var listeners: [(ChainUpdate) -> Void] = []
  private var latestUpdate: ChainUpdate?
  private var timer: EventLoop.Timer?
  private var notification: EventLoop.Timer?

  private var loop: EventLoop { names.loop }
  private var name: Hostname { question.name }

  init(
    _ question: Question, at resolvers: [Resolver], caching: Caching, names: NameService, log: Log
  ) {
    self.question = question
    self.resolvers = resolvers
    self.caching = caching
    self.names = names
    self.log = log
    state = ChainState(
      question, chain: resolvers.map(names.link(for:)), timeout: names.options.timeout,
      asksAllAtOnce: names.recentOutage(limit: nil) != nil,
      isDenialFinal: names.options.isDenialFinal, at: names.loop.time)
    setTimer()
  }

  /// One for each resolver that has been asked. One that has not ended shows as cancelled.
  var records: [LookupRecord] {
    times.enumerated().map { index, time in
      LookupRecord(
        resolver: resolvers[index].label, time: (time.ended ?? Clock.now) - time.asked,
        ending: state.endings[index] ?? .cancelled)
    }
  }

  /// The only one of a second opinion.
  var firstResolver: Resolver { resolvers[0] }

  /// Whether the resolver has answered or failed in this lookup.
  func hasHeard(_ resolver: Resolver) -> Bool {
    state.endings.contains { resolvers[$0.key] == resolver && $0.value != .cancelled }
  }

  /// `listener` runs from the loop, first with what has been found already.
  func join(_ listener: @escaping (ChainUpdate) -> Void) {
    listeners.append(listener)
    if latestUpdate != nil { notifySoon() }
  }

  /// Caches this second opinion in place of the other resolvers' answers. Returns its addresses
  /// the first time.
  func prefer() -> Resolution? {
    guard caching == .ifPreferred, case .addresses(let resolution, _, _) = latestUpdate else {
      return nil
    }
    caching = .atOnce
    heldActions.forEach(perform)
    heldActions = []
    return resolution
  }

  func stopCaching() { caching = .never }

  /// Ends the lookup without telling the listeners.
  func abandon() {
    handle(.abandoned)
    end()
  }

  private func handle(_ event: ChainState.Event) {
    let now = loop.time
    for (index, call) in calls {
      guard let wait = call.wait else { continue }
      _ = state.handle(.waitedItsTurn(index, until: wait.until, lastReply: wait.lastReply), at: now)
    }
    let actions = state.handle(event, at: now)
    for index in state.endings.keys where times[index].ended == nil {
      times[index].ended = Clock.now
    }
    setTimer()
    for action in actions { perform(action) }
  }

  private func setTimer() {
    timer = state.timer.map { loop.at($0) { [weak self] in self?.handle(.timerFired) } }
  }

  private func perform(_ action: ChainState.Action) {
    switch action {
    case .ask(let index, let question): ask(index, question)
    case .cancel(let index): calls.removeValue(forKey: index)?.cancel()
    case .store, .removeAnswers, .forget, .remember:
      if caching == .atOnce { changeCache(by: action) }
      if caching == .ifPreferred { heldActions.append(action) }
    case .recordHealth(let index, let health, let latency):
      names.resolverHealth.record(health, after: latency, for: resolvers[index])
    case .report(let update): report(update)
    case .log(let text): log.note(text)
    }
  }

  private func changeCache(by action: ChainState.Action) {
    let known = names.answers
    switch action {
    case .store(let answers, let index): known.store(answers, for: name, from: resolvers[index])
    case .removeAnswers(let question, let index):
      known.removeAnswers(to: question, except: resolvers[index])
    case .forget(let question, let index): known.removeAnswers(to: question, from: resolvers[index])
    case .remember(let resolution): known.remember(resolution, for: name, at: Clock.now)
    case .ask, .cancel, .recordHealth, .report, .log: break
    }
  }

  private func ask(_ index: Int, _ question: Question) {
    let call = ResolverCall(to: resolvers[index], question: question, names: names, log: log)
    calls[index] = call
    times.append((Clock.now, nil))
    call.start(
      answered: { [weak self] in self?.handle(.answered(index, $0)) },
      ended: { [weak self] in self?.handle(.ended(index, $0)) })
  }

  private func report(_ update: ChainUpdate) {
    latestUpdate = update
    if case .failed(let causes) = update, caching == .atOnce {
      names.answers.remember(causes, for: name, at: Clock.now)
    }
    guard update.isLast else { return notifySoon() }
    let listeners = listeners
    end()
    for listener in listeners { listener(update) }
  }

  /// Waits for the end of this turn of the loop, in which the other family has often arrived too.
  private func notifySoon() {
    notification = loop.soon { [weak self] in
      guard let self, let latestUpdate else { return }
      for listener in listeners { listener(latestUpdate) }
    }
  }

  private func end() {
    notification = nil
    for call in calls.values { call.cancel() }
    calls = [:]
    listeners = []
    names.lookupEnded(self)
  }
}
