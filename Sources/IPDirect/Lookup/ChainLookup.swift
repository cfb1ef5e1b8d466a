import Base
import Curl
import HTTPDNS

/// One name's way down the chain: the next resolver starts when one fails or is slow, and the first
/// good answer wins.
final class ChainLookup {
  /// For a refresh: how long the process waits for it after the last transfer.
  var awaitedUntil: Seconds = 0

  private unowned let names: NameService
  private let started = Clock.now
  private var question: Question
  /// What a resolver gave for one family before it failed on the other.
  private var partial: (answers: [Answer], resolver: Resolver)?
  private var remaining: [Resolver]
  private let delay: Seconds
  private var running: [ResolverCall] = []
  private var winner: ResolverCall?
  private var causes: [String] = []
  private var hadError = false
  private var listeners: [(ChainUpdate) -> Void] = []
  private var nextStart: EventLoop.Token?
  private var deadline: EventLoop.Token?
  private var announcement: EventLoop.Token?

  private var loop: EventLoop { names.engine.loop }

  /// NXDOMAIN holds for every family. The other is awaited only in case the server is confused.
  private var denying: ResolverCall? {
    running.first { Answer.denial(in: $0.answers, of: question) != nil }
  }

  init(_ question: Question, names: NameService) {
    self.question = question
    self.names = names
    remaining = names.resolverHealth.order(
      names.options.resolvers, fastestFirst: names.options.isDefaultChain)
    // A short limit must still leave every resolver its turn.
    let share = names.options.timeout / Seconds(max(1, remaining.count))
    delay = names.outageWait() != nil ? 0 : min(ResolverHealth.hedgeDelay, share)
    deadline = loop.after(names.options.timeout) { [weak self] in self?.timeOut() }
    nextStart = loop.soon { [weak self] in self?.startNext() }
  }

  func join(_ listener: @escaping (ChainUpdate) -> Void) {
    listeners.append(listener)
    if winner != nil || partial != nil { announceSoon() }
  }

  /// The process is ending. A resolver that has been silent this long would be again.
  func abandon() {
    for call in running
    where winner == nil && partial == nil && call.elapsed > 2 * ResolverHealth.hedgeDelay {
      names.resolverHealth.record(.silent, after: Clock.now - started, for: call.resolver)
    }
    end()
  }

  private func startNext() {
    loop.cancel(nextStart)

    if let denying { return ended(denying, error: nil) }
    guard !remaining.isEmpty else {
      if running.isEmpty { finish(.none(ChainFailure(causes: causes, isOutage: hadError))) }
      return
    }
    let call = ResolverCall(remaining.removeFirst(), question: question, names: names)
    running.append(call)
    names.engine.log.note("Asking \(call.resolver.label) for \(question.name)")
    nextStart = loop.after(delay) { [weak self] in self?.startNext() }
    call.start(
      answered: { [weak self] call, answers in self?.received(answers, from: call) },
      ended: { [weak self] call, error in self?.ended(call, error: error) })
  }

  private func received(_ answers: [Answer], from call: ResolverCall) {
    if winner === call {
      names.store(answers, for: question.name, from: call.resolver)
    } else if answers.contains(where: { !$0.addresses.isEmpty }) {
      setWinner(call)
    }
    if winner === call { announceSoon() }
  }

  private func setWinner(_ call: ResolverCall) {
    winner = call
    loop.cancel(nextStart)
    for other in running where other !== call {
      if other.elapsed > max(call.elapsed, delay), delay > 0 {
        names.engine.log.note(
          "\(other.resolver.label) is slow: no answer after \(other.elapsed.inMilliseconds)")
        names.resolverHealth.record(.lagged, after: other.elapsed, for: other.resolver)
      }
      other.cancel()
    }
    running = [call]
    names.engine.log.note("\(call.resolver.label) answered after \(call.elapsed.inMilliseconds)")
    names.resolverHealth.record(.answered, after: call.elapsed, for: call.resolver)
    names.store(call.answers, for: question.name, from: call.resolver)
    names.forgetAnswers(to: question, except: call.resolver)
  }

  private func ended(_ call: ResolverCall, error: LookupError?) {
    if winner === call {
      let missing = question.families.filter { family in
        !call.answers.contains { $0.family == family }
      }
      guard error != .timedOut, !missing.isEmpty, !remaining.isEmpty else {
        return announce(isComplete: true)
      }
      // The family that it gave may be the one that this machine cannot reach.
      partial = (call.answers, call.resolver)
      question.families = missing
      winner = nil
      running = []
      note(error, of: call)
      return startNext()
    }
    if let denial = Answer.denial(in: call.answers, of: question) {
      setWinner(call)
      if partial == nil { names.remember(nil, for: question.name) }
      return finish(
        .none(ChainFailure(causes: ["\(call.resolver.label): \(denial.meaning)"], isOutage: false)))
    }
    running.removeAll { $0 === call }
    if error == nil { names.store(call.answers, for: question.name, from: call.resolver) }
    note(error, of: call)
    startNext()
  }

  private func note(_ error: LookupError?, of call: ResolverCall) {
    let cause =
      "\(call.resolver.label)\(error == nil ? "" : names.proxySuffix(to: call.resolver)): \(error?.description ?? Answer.Outcome.empty.meaning)"
    names.engine.log.note("No address for \(question.name) from \(cause)")
    causes.append(cause)
    hadError = hadError || error != nil
    // A resolver that answered for one family is there, whatever became of the other.
    guard let error, error.countsAgainstResolver, call.answers.isEmpty else { return }
    names.resolverHealth.record(
      error == .timedOut ? .silent : .failed, after: Clock.now - started, for: call.resolver)
  }

  private func timeOut() {
    if let winner { return ended(winner, error: .timedOut) }
    if let denying { return ended(denying, error: nil) }
    for call in running { note(.timedOut, of: call) }
    finish(.none(ChainFailure(causes: causes, isOutage: true)))
  }

  /// Waits for the end of this turn of the loop, in which the other family has often arrived too.
  private func announceSoon() {
    loop.cancel(announcement)
    announcement = loop.soon { [weak self] in self?.announce(isComplete: false) }
  }

  private func announce(isComplete: Bool) {
    let latest = winner.flatMap { $0.answers.contains { !$0.addresses.isEmpty } ? $0 : nil }
    guard let resolver = latest?.resolver ?? partial?.resolver,
      let resolution = Resolution(
        (partial?.answers ?? []) + (latest?.answers ?? []), resolver: resolver.label)
    else { return }
    if case .network = resolver.kind { names.remember(resolution, for: question.name) }
    let source: AddressSource = resolver.isSystem ? .system : .httpdns
    let update = ChainUpdate.addresses(resolution, source, isComplete: isComplete)
    if isComplete { return finish(update) }
    for listener in listeners { listener(update) }
  }

  private func finish(_ update: ChainUpdate) {
    if case .none = update, partial != nil { return announce(isComplete: true) }
    let listeners = listeners
    end()
    for listener in listeners { listener(update) }
  }

  private func end() {
    for token in [nextStart, deadline, announcement] { loop.cancel(token) }
    for call in running { call.cancel() }
    running = []
    listeners = []
    names.lookupEnded(for: question.name)
  }
}
