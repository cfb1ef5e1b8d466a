import Base

/// Decides which resolver of the chain to ask next about one name, and whose answer counts.
///
/// The resolvers are asked in order. The next one starts when one fails, or has been silent for the
/// hedge delay. The first to give an address, or to deny the name, wins, and the others are
/// cancelled. If the winner fails for one family, the remaining resolvers are asked for that
/// family.
///
/// It does no I/O and reads no clock. The `ChainLookup` that owns it passes it each `Event` with
/// the time, carries out the `Action`s that it returns, and sends `timerFired` at the time in
/// `timer`. Events and actions name a resolver by its index in the chain. Its states are those of
/// `Stage`.
package struct ChainState {
  /// What the decisions need to know of a resolver.
  package struct Link {
    package enum Kind { case network, hostsFile, system }

    let label: String
    let kind: Kind
    /// The proxy through which it is asked, for messages.
    let proxy: String?

    package init(label: String, kind: Kind, proxy: String? = nil) {
      self.label = label
      self.kind = kind
      self.proxy = proxy
    }
  }

  package enum Stage: Equatable {
    /// No resolver that is being asked has given an address. Leads to `completing` or `finished`.
    case asking
    /// The winner has given addresses, and its answer for the other family is awaited. Leads to
    /// `finished`, or back to `asking` if that answer fails and resolvers remain.
    case completing(winner: Int)
    case finished
  }

  package enum Event {
    case timerFired
    /// The resolver answered for one family or for both.
    case answered(Int, [Answer])
    /// All the resolver's queries are over. The error is the first that any of them had.
    case ended(Int, LookupError?)
    /// The command is ending, and nobody waits for the answer.
    case abandoned
  }

  package enum Action: Equatable {
    case ask(Int, Question)
    case cancel(Int)
    /// Write the answers to the cache on disk.
    case store([Answer], from: Int)
    /// Remove the other resolvers' answers from the cache on disk.
    case removeAnswers(to: Question, except: Int)
    /// Keep the answer in memory; `nil` removes it.
    case remember(Resolution?)
    case recordHealth(Int, ResolverHealth.State, after: Seconds)
    /// Tell those who wait for the lookup.
    case report(ChainUpdate)
    /// A line for `-v`.
    case log(String)
  }

  /// A resolver that has been asked and has not ended.
  private struct Call {
    let index: Int
    let started: Seconds
    var answers: [Answer] = []
  }

  package private(set) var stage = Stage.asking

  private let chain: [Link]
  private let started: Seconds
  private let deadline: Seconds
  private let hedgeDelay: Seconds
  /// After a winner has answered for only one family, this asks for the other alone.
  private var question: Question
  private var nextIndex = 0
  private var nextStart: Seconds?
  private var calls: [Call] = []
  /// A winner that answered for one family and failed for the other.
  private var earlierWinner: Call?
  private var causes: [LookupCause] = []

  /// - Parameter asksAllAtOnce: For a chain whose resolvers were all down in a recent lookup.
  package init(
    _ question: Question, chain: [Link], timeout: Seconds, asksAllAtOnce: Bool, at now: Seconds
  ) {
    self.question = question
    self.chain = chain
    started = now
    deadline = now + timeout
    nextStart = now
    // Under a short timeout the delay shrinks, so that every resolver is still asked.
    let share = timeout / Seconds(max(1, chain.count))
    hedgeDelay = asksAllAtOnce ? 0 : min(ResolverHealth.hedgeDelay, share)
  }

  /// When to send `timerFired`; `nil` once the lookup has finished.
  package var timer: Seconds? { stage == .finished ? nil : min(nextStart ?? deadline, deadline) }

  package mutating func handle(_ event: Event, at now: Seconds) -> [Action] {
    guard stage != .finished else { return [] }
    switch event {
    case .timerFired:
      if let nextStart, nextStart <= min(now, deadline) { return askNext(at: now) }
      return now >= deadline ? timeOut(at: now) : []
    case .answered(let index, let answers): return receive(answers, from: index, at: now)
    case .ended(let index, let error):
      guard let call = calls.first(where: { $0.index == index }) else { return [] }
      return end(call, error: error, at: now)
    case .abandoned: return abandon(at: now)
    }
  }

  // MARK: Events

  private mutating func askNext(at now: Seconds) -> [Action] {
    nextStart = nil
    if let actions = acceptDenial(at: now) { return actions }
    guard nextIndex < chain.count else {
      return calls.isEmpty ? finish(orFail: .failed(causes, isOutage: hadError)) : []
    }
    let index = nextIndex
    nextIndex += 1
    nextStart = now + hedgeDelay
    calls.append(Call(index: index, started: now))
    return [.log("Asking \(chain[index].label) for \(question.name)"), .ask(index, question)]
  }

  private mutating func receive(_ answers: [Answer], from index: Int, at now: Seconds) -> [Action] {
    guard let position = calls.firstIndex(where: { $0.index == index }) else { return [] }
    calls[position].answers += answers
    if stage == .completing(winner: index) {
      return [.store(answers, from: index)] + report(isComplete: false)
    }
    guard answers.contains(where: { !$0.addresses.isEmpty }) else { return [] }
    let actions = setWinner(calls[position], at: now)
    return actions + report(isComplete: false)
  }

  private mutating func end(_ call: Call, error: LookupError?, at now: Seconds) -> [Action] {
    if stage == .completing(winner: call.index) { return endWinner(call, error: error, at: now) }
    if let denial = Answer.denial(in: call.answers, of: question) {
      return accept(denial, from: call, at: now)
    }
    calls.removeAll { $0.index == call.index }
    var actions: [Action] = error == nil ? [.store(call.answers, from: call.index)] : []
    actions += recordFailure(of: call, error: error, at: now)
    return actions + askNext(at: now)
  }

  private mutating func endWinner(_ call: Call, error: LookupError?, at now: Seconds) -> [Action] {
    let missing = question.families.filter { family in
      !call.answers.contains { $0.family == family }
    }
    guard error != .timedOut, !missing.isEmpty, nextIndex < chain.count else { return finish() }
    // This machine may have no route for the family that was answered, so the other is still
    // needed.
    earlierWinner = call
    question.families = missing
    stage = .asking
    calls = []
    let actions = recordFailure(of: call, error: error, at: now)
    return actions + askNext(at: now)
  }

  private mutating func timeOut(at now: Seconds) -> [Action] {
    guard stage == .asking else { return finish() }
    if let actions = acceptDenial(at: now) { return actions }
    var actions: [Action] = []
    for call in calls { actions += recordFailure(of: call, error: .timedOut, at: now) }
    return actions + finish(orFail: .failed(causes, isOutage: true))
  }

  /// Resolvers that have been silent for long are recorded as such, so that the next run avoids
  /// them.
  private mutating func abandon(at now: Seconds) -> [Action] {
    var actions: [Action] = []
    if resolution == nil {
      for call in calls where now - call.started > 2 * ResolverHealth.hedgeDelay {
        actions.append(.recordHealth(call.index, .silent, after: now - started))
      }
    }
    stage = .finished
    return actions + calls.map { .cancel($0.index) }
  }

  // MARK: Steps

  private mutating func setWinner(_ winner: Call, at now: Seconds) -> [Action] {
    let latency = now - winner.started
    var actions: [Action] = []
    for call in calls where call.index != winner.index {
      let silence = now - call.started
      if hedgeDelay > 0, silence > max(latency, hedgeDelay) {
        actions += [
          .log("\(chain[call.index].label) is slow: no answer after \(silence.inMilliseconds)"),
          .recordHealth(call.index, .lagged, after: silence),
        ]
      }
      actions.append(.cancel(call.index))
    }
    stage = .completing(winner: winner.index)
    calls = [winner]
    nextStart = nil
    return actions + [
      .log("\(chain[winner.index].label) answered after \(latency.inMilliseconds)"),
      .recordHealth(winner.index, .answered, after: latency),
      .store(winner.answers, from: winner.index),
      .removeAnswers(to: question, except: winner.index),
    ]
  }

  /// NXDOMAIN for one family holds for both. The other family's answer is still awaited until the
  /// next timer, because some servers say NXDOMAIN for a family that the name merely lacks.
  private mutating func acceptDenial(at now: Seconds) -> [Action]? {
    for call in calls {
      if let denial = Answer.denial(in: call.answers, of: question) {
        return accept(denial, from: call, at: now)
      }
    }
    return nil
  }

  private mutating func accept(_ denial: Answer.Outcome, from call: Call, at now: Seconds)
    -> [Action]
  {
    var actions = setWinner(call, at: now)
    if earlierWinner == nil { actions.append(.remember(nil)) }
    let cause = LookupCause.noAddress(resolver: chain[call.index].label, denial, isCached: false)
    return actions + finish(orFail: .failed([cause], isOutage: false))
  }

  /// `error` is `nil` for a resolver that replied without an address and without a denial.
  private mutating func recordFailure(of call: Call, error: LookupError?, at now: Seconds)
    -> [Action]
  {
    let link = chain[call.index]
    let cause: LookupCause =
      error.map { .failed(resolver: link.label, proxy: link.proxy, $0) }
      ?? .noAddress(resolver: link.label, .empty, isCached: false)
    causes.append(cause)
    let log = Action.log("No address for \(question.name) from \(cause)")
    // A resolver that answered for one family is up, even if the other query failed.
    guard let error, error.countsAgainstResolver, call.answers.isEmpty else { return [log] }
    let health: ResolverHealth.State = error == .timedOut ? .silent : .failed
    return [log, .recordHealth(call.index, health, after: now - started)]
  }

  /// Reports the addresses if there are any, and otherwise `failure`.
  private mutating func finish(orFail failure: ChainUpdate? = nil) -> [Action] {
    var reports = report(isComplete: true)
    if reports.isEmpty, let failure { reports = [.report(failure)] }
    stage = .finished
    return calls.map { .cancel($0.index) } + reports
  }

  private func report(isComplete: Bool) -> [Action] {
    guard let (addresses, link) = resolution else { return [] }
    let source: AddressSource = link.kind == .system ? .system : .httpdns
    let report = Action.report(.addresses(addresses, source, isComplete: isComplete))
    return link.kind == .network ? [.remember(addresses), report] : [report]
  }

  /// The winners' addresses so far, under the name of the later winner.
  private var resolution: (addresses: Resolution, link: Link)? {
    let winners = [earlierWinner, stage == .asking ? nil : calls.first].compactMap { $0 }
      .filter { $0.answers.contains { !$0.addresses.isEmpty } }
    guard let link = winners.last.map({ chain[$0.index] }) else { return nil }
    return Resolution(winners.flatMap(\.answers), resolver: link.label).map { ($0, link) }
  }

  private var hadError: Bool { causes.contains { if case .failed = $0 { true } else { false } } }
}
