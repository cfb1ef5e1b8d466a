import Base
import HTTPDNS
import Testing

/// Plays up to four resolvers against one `ChainState`. Each query gets a random reply or none, at
/// a random time. Resolver N gives addresses that end in N.
private struct Simulation {
  private struct Reply {
    let time: Seconds
    let resolver: Int
    let event: ChainState.Event
  }

  static let timeout: Seconds = 3

  private(set) var updates: [ChainUpdate] = []
  private(set) var brokenRules: [String] = []

  private var generator: SeededGenerator
  private let length: Int
  private var state: ChainState
  private var now: Seconds = 0
  private var replies: [Reply] = []
  private var asked = 0
  private var running: Set<Int> = []
  private var received: [IPAddress] = []
  private var repliers: Set<Int> = []
  private let isDenialFinal: Bool

  init(seed: UInt64) {
    generator = SeededGenerator(seed: seed)
    length = .random(in: 1...4, using: &generator)
    isDenialFinal = .random(using: &generator)
    state = ChainState(
      Given.question(), chain: (0..<length).map { .init(label: "\($0)", kind: .network) },
      timeout: Self.timeout, asksAllAtOnce: .random(using: &generator),
      isDenialFinal: isDenialFinal, at: 0)
  }

  mutating func run() {
    for _ in 0..<50 {
      guard let timer = state.timer?.earliest else {
        require(running.isEmpty, "every query has ended or is cancelled")
        require(now <= Self.timeout, "it ends within the timeout")
        return
      }
      guard let next = replies.indices.min(by: { replies[$0].time < replies[$1].time }),
        replies[next].time < timer
      else {
        now = timer
        send(.timerFired)
        continue
      }
      deliver(replies.remove(at: next))
    }
    brokenRules.append("the run ends")
  }

  /// The replies of cancelled resolvers are delivered too, and must change nothing.
  private mutating func deliver(_ reply: Reply) {
    now = reply.time
    guard running.contains(reply.resolver) else {
      return require(
        state.handle(reply.event, at: LoopTime(now)).isEmpty, "a cancelled resolver is ignored")
    }
    if case .answered(_, let answers) = reply.event {
      received += answers.flatMap(\.addresses)
      repliers.insert(reply.resolver)
    } else {
      running.remove(reply.resolver)
    }
    send(reply.event)
  }

  private mutating func send(_ event: ChainState.Event) {
    for action in state.handle(event, at: LoopTime(now)) {
      switch action {
      case .ask(let index, let question):
        require(index == asked, "the resolvers are asked in order, once each")
        asked += 1
        running.insert(index)
        planReplies(of: index, to: question)
      case .cancel(let index): running.remove(index)
      case .report(let update): check(update)
      case .recordHealth(let index, let health, _):
        require(
          health == .answered || health == .lagged || !repliers.contains(index),
          "a resolver that replied is not marked as down")
      case .store, .removeAnswers, .forget, .remember, .log: break
      }
    }
  }

  private mutating func check(_ update: ChainUpdate) {
    require(updates.last?.isLast != true, "nothing follows the last update")
    updates.append(update)
    switch update {
    case .addresses(let resolution, _, _):
      require(Set(resolution.addresses) == Set(received), "the addresses are those received")
      require(Set(received.map(\.family)).count == received.count, "one resolver gives each family")
    case .failed(let causes):
      require(received.isEmpty, "it fails only without an address")
      require(!causes.isEmpty, "a failure has a cause")
      require(
        asked == length || (isDenialFinal && causes.includeDenial),
        "only a final denial leaves a resolver unasked")
    }
  }

  private mutating func planReplies(of index: Int, to question: Question) {
    var firstError: LookupError?
    var last: Seconds? = now
    for family in question.families {
      let time = now + .random(in: 0..<0.6, using: &generator)
      let address = family == .v4 ? Given.v4(UInt8(index)) : Given.v6(UInt8(index))
      let outcomes: [Answer.Outcome] = [.nxdomain, .nodata, .empty, .blocked]
      var answer: Answer?
      switch Int.random(in: 0..<6, using: &generator) {
      case 0: answer = Given.answer(address)
      case 1: answer = Given.answer(outcomes.randomElement(using: &generator)!, family)
      case 2: last = nil
      default: firstError = [.refused, .responseCode(2)].randomElement(using: &generator)
      }
      if let answer {
        replies.append(Reply(time: time, resolver: index, event: .answered(index, [answer])))
      }
      last = last.map { max($0, time) }
    }
    if let last {
      replies.append(Reply(time: last, resolver: index, event: .ended(index, firstError)))
    }
  }

  private mutating func require(_ holds: Bool, _ rule: String) {
    if !holds { brokenRules.append(rule) }
  }
}

struct ChainStateRandomTests {
  @Test func everyOrderOfRepliesEndsAndKeepsTheRules() throws {
    var endings: Set<String> = []
    for seed in 0..<3000 as Range<UInt64> {
      var simulation = Simulation(seed: seed)
      simulation.run()
      try #require(simulation.brokenRules == [], "seed \(seed): \(simulation.updates)")
      switch try #require(simulation.updates.last, "seed \(seed)") {
      case .addresses(_, _, let isComplete): endings.insert(isComplete ? "addresses" : "unfinished")
      case .failed(let causes):
        endings.insert(causes.includeBlock ? "block" : causes.includeDenial ? "denial" : "outage")
      }
    }
    #expect(endings == ["addresses", "outage", "denial", "block"])
  }
}
