import Base

/// Decides which resolver of the chain to ask next about one name, and whose answer counts.
///
/// The resolvers are asked in order. The next one starts when one has failed, has replied without
/// an address, or has been silent for the hedge delay. The first to give an address wins, and the
/// others are cancelled. If the winner fails for one family, the remaining resolvers are asked for
/// that family. A denial ends the lookup only if it is final, which it is not before a fallback.
///
/// The next resolver starts by the running clock. All other times are on the listening clock, and
/// `waitedItsTurn` takes out the time that a query spent behind others. So no delay of ipcurl's own
/// counts against a resolver.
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
    /// If it was down in a recent lookup: how long to wait for it once another has denied the name.
    let shortWait: Seconds?

    package init(label: String, kind: Kind, proxy: String? = nil, shortWait: Seconds? = nil) {
      self.label = label
      self.kind = kind
      self.proxy = proxy
      self.shortWait = shortWait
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
    /// The resolver's query was behind other queries until that time. Meanwhile the resolver last
    /// replied to one of those at `lastReply`.
    case waitedItsTurn(Int, until: Seconds, lastReply: Seconds)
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
    /// Remove this resolver's answers from the cache on disk.
    case forget(Question, from: Int)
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
    /// When the resolver's silence began.
    var started: Seconds
    var answers: [Answer] = []
  }

  package private(set) var stage = Stage.asking
  /// How each resolver that was asked has ended. One that is missing here may still answer.
  package private(set) var endings: [Int: LookupRecord.Ending] = [:]

  private let chain: [Link]
  private let started: Seconds
  private let timeout: Seconds
  private let hedgeDelay: Seconds
  private let isDenialFinal: Bool
  private var deadline: Seconds
  /// After a winner has answered for only one family, this asks for the other alone.
  private var question: Question
  private var nextIndex = 0
  private var nextStart: LoopTime?
  /// That of the event that is being handled.
  private var time: LoopTime
  private var calls: [Call] = []
  /// A winner that answered for one family and failed for the other.
  private var earlierWinner: Call?
  private var causes: [LookupCause] = []

  /// - Parameter asksAllAtOnce: For a chain whose resolvers were all down in a recent lookup.
  package init(
    _ question: Question, chain: [Link], timeout: Seconds, asksAllAtOnce: Bool,
    isDenialFinal: Bool, at time: LoopTime
  ) {
    self.question = question
    self.chain = chain
    self.timeout = timeout
    self.isDenialFinal = isDenialFinal
    self.time = time
    started = time.listening
    deadline = started + timeout
    nextStart = time
    // Under a short timeout the delay shrinks, so that every resolver is still asked.
    let share = timeout / Seconds(max(1, chain.count))
    hedgeDelay = asksAllAtOnce ? 0 : min(ResolverHealth.hedgeDelay, share)
  }

  /// When to send `timerFired`; `nil` once the lookup has finished.
  package var timer: LoopTime? {
    guard stage != .finished else { return nil }
    var timer = nextStart ?? LoopTime()
    timer.listening = min(timer.listening, endOfShortWait ?? deadline, deadline)
    return timer
  }

  package mutating func handle(_ event: Event, at time: LoopTime) -> [Action] {
    guard stage != .finished else { return [] }
    self.time = time
    let now = time.listening
    switch event {
    case .timerFired:
      if let nextStart, nextStart.isReached(at: time), min(nextStart.listening, now) <= deadline {
        return askNext(at: now)
      }
      if now >= deadline { return timeOut(at: now) }
      guard let endOfShortWait, now >= endOfShortWait else { return [] }
      causes.append(.stillDown(resolvers: calls.map { chain[$0.index].label }))
      return finish()
    case .answered(let index, let answers): return receive(answers, from: index, at: now)
    case .ended(let index, let error):
      guard let call = calls.first(where: { $0.index == index }) else { return [] }
      return end(call, error: error, at: now)
    case .waitedItsTurn(let index, let until, let lastReply):
      excuseWait(of: index, until: until, lastReply: lastReply)
      return []
    case .abandoned: return abandon(at: now)
    }
  }

  // MARK: Events

  private mutating func askNext(at now: Seconds) -> [Action] {
    nextStart = nil
    let actions = endDeniers(at: now)
    guard stage == .asking else { return actions }
    guard nextIndex < chain.count else { return calls.isEmpty ? actions + finish() : actions }
    let index = nextIndex
    nextIndex += 1
    // System DNS may be the hijacker's, so our own delay must not bring it in.
    let isSafeToStart = nextIndex < chain.count && chain[nextIndex].kind != .system
    nextStart = isSafeToStart ? time + hedgeDelay : LoopTime(listening: now + hedgeDelay)
    calls.append(Call(index: index, started: now))
    return actions + [
      .log("Asking \(chain[index].label) for \(question.name)"), .ask(index, question),
    ]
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
    let actions = close(call, error: error, at: now)
    return stage == .asking ? actions + askNext(at: now) : actions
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
    var actions = endDeniers(at: now)
    guard stage == .asking else { return actions }
    for call in calls { actions += close(call, error: .timedOut, at: now) + [.cancel(call.index)] }
    return actions + finish()
  }

  /// A query that waited gets the whole timeout once it is sent. While it waits, the next resolver
  /// starts if this one replies to nobody. System DNS does not, because it may be the hijacker's.
  private mutating func excuseWait(of index: Int, until: Seconds, lastReply: Seconds) {
    guard let position = calls.firstIndex(where: { $0.index == index }) else { return }
    let silentSince = max(calls[position].started, lastReply)
    calls[position].started = silentSince
    deadline = max(deadline, until + timeout)
    if nextIndex < chain.count, chain[nextIndex].kind == .system {
      delayNextStart(until: until + hedgeDelay)
    } else if index == nextIndex - 1 {
      delayNextStart(until: silentSince + hedgeDelay)
    }
  }

  private mutating func delayNextStart(until time: Seconds) {
    if let planned = nextStart, planned.listening < time { nextStart = LoopTime(listening: time) }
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
      // By the start of the next resolver, we may have listened for less than the hedge delay.
      if hedgeDelay > 0, silence > max(latency, hedgeDelay / 2) {
        actions += [
          .log("\(chain[call.index].label) is slow: no answer after \(silence.inMilliseconds)"),
          .recordHealth(call.index, .lagged, after: silence),
        ]
      }
      endings[call.index] = .cancelled
      actions.append(.cancel(call.index))
    }
    endings[winner.index] = .answered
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
  private mutating func endDeniers(at now: Seconds) -> [Action] {
    var actions: [Action] = []
    for call in calls where stage == .asking && verdict(of: call)?.outcome.isDenial == true {
      actions += close(call, error: nil, at: now)
      if stage == .asking { actions.append(.cancel(call.index)) }
    }
    return actions
  }

  /// Ends a call that gave no address. A final denial ends the lookup too.
  private mutating func close(_ call: Call, error: LookupError?, at now: Seconds) -> [Action] {
    let verdict = verdict(of: call)
    let forgetsMemory: [Action] = earlierWinner == nil ? [.remember(nil)] : []
    if let verdict, verdict.outcome.isDenial, isDenialFinal || earlierWinner != nil {
      let actions = setWinner(call, at: now) + forgetsMemory
      return actions + [note(verdict, from: call)] + finish()
    }
    calls.removeAll { $0.index == call.index }
    guard let verdict else { return recordFailure(of: call, error: error, at: now) }
    var actions: [Action] = [.store(call.answers, from: call.index)]
    if verdict.outcome == .blocked {
      // Nothing is stored, so that lifting the block takes effect at once.
      actions = [.forget(question, from: call.index)] + forgetsMemory
    } else if verdict.outcome.isDenial {
      actions.append(.recordHealth(call.index, .answered, after: now - call.started))
      if !causes.includeDenial {
        actions += [.removeAnswers(to: question, except: call.index)] + forgetsMemory
      }
    }
    return actions + [note(verdict, from: call)]
  }

  private mutating func recordFailure(of call: Call, error: LookupError?, at now: Seconds)
    -> [Action]
  {
    let link = chain[call.index]
    let cause: LookupCause =
      error.map { .failed(resolver: link.label, proxy: link.proxy, $0) }
      ?? .noAddress(resolver: link.label, .empty, isCached: false)
    let log = note(cause, from: call)
    // A resolver that answered for one family is up, even if the other query failed.
    guard let error, error.countsAgainstResolver, call.answers.isEmpty else { return [log] }
    let health: ResolverHealth.State = error == .timedOut ? .silent : .failed
    return [log, .recordHealth(call.index, health, after: now - started)]
  }

  private mutating func note(_ verdict: Answer, from call: Call) -> Action {
    note(LookupCause(verdict, from: chain[call.index].label), from: call)
  }

  private mutating func note(_ cause: LookupCause, from call: Call) -> Action {
    causes.append(cause)
    if call.index != earlierWinner?.index { endings[call.index] = .failed(cause) }
    return .log("No address for \(question.name) from \(cause)")
  }

  /// Reports the addresses if there are any, and otherwise the causes.
  private mutating func finish() -> [Action] {
    var reports = report(isComplete: true)
    if reports.isEmpty { reports = [.report(.failed(causes))] }
    stage = .finished
    return calls.map { .cancel($0.index) } + reports
  }

  private func verdict(of call: Call) -> Answer? { Answer.verdict(of: call.answers, to: question) }

  /// Set after a denial, once the only resolvers left are those that were down in a recent lookup.
  private var endOfShortWait: Seconds? {
    guard stage == .asking, nextIndex == chain.count, causes.includeDenial else { return nil }
    let ends = calls.compactMap { call in chain[call.index].shortWait.map { call.started + $0 } }
    return ends.count == calls.count ? ends.max() : nil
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
    guard let link = winners.last.map({ chain[$0.index] }),
      var resolution = Resolution(winners.flatMap(\.answers), resolver: link.label)
    else { return nil }
    resolution.isFromHostsFile = link.kind == .hostsFile
    return (resolution, link)
  }
}
