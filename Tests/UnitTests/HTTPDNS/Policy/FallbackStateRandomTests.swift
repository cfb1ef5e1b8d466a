import Base
import HTTPDNS
import Testing

/// Plays the chain, the other resolvers, system DNS and the race against one `FallbackState`, in a random order. No
/// address ever connects, so every run has to end by giving up.
private struct Simulation {
  private(set) var actions: [FallbackState.Action] = []
  private(set) var brokenRules: [String] = []

  private var generator: SeededGenerator
  private let rules: FallbackState.Rules
  private var state: FallbackState
  /// The same search without a held handshake, which must decide all else alike.
  private var twin: FallbackState
  private var now: Seconds = 0
  private var chainUpdatesLeft = 0
  private var areOthersPending = false
  private var isSystemPending = false
  private var unproven: [IPAddress]?
  private var proven: [IPAddress] = []
  private var isRacing = false
  private var offered: [IPAddress] = []
  private var hasFailedHandshake = false
  private var wasDenied = false
  private var wasBlocked = false

  init(seed: UInt64) {
    generator = SeededGenerator(seed: seed)
    var rules = FallbackState.Rules(
      isVerified: .random(using: &generator), fallsBack: .random(using: &generator),
      allowsExpired: .random(using: &generator),
      family: [nil, nil, .v4, .v6].randomElement(using: &generator)!)
    rules.believesSystem = .random(using: &generator)
    twin = FallbackState(rules)
    rules.holdsHandshake = true
    self.rules = rules
    state = FallbackState(rules)
  }

  var hasGivenUp: Bool { actions.contains { if case .giveUp = $0 { true } else { false } } }

  mutating func run() {
    let cached: [CachedAnswer] = [
      .nothing, .addresses(resolution(), .cache), .addresses(resolution(), .httpdns),
      .stale(resolution(), expiredFor: 5), .denied([Self.cause(.nxdomain)]),
    ]
    let outage = FallbackState.RecentOutage(resolvers: ["A"], wait: 0.25)
    send(.routedToHTTPDNS(pick(cached), pick([nil, outage])))
    for _ in 0..<50 {
      guard let event = nextEvent() else { return }
      send(event)
    }
    brokenRules.append("the run ends")
  }

  /// One of the things that can happen next; `nil` if nothing is under way.
  private mutating func nextEvent() -> FallbackState.Event? {
    enum Source { case chain, others, system, proof, race, timer }
    var sources: [Source] = []
    if chainUpdatesLeft > 0 { sources.append(.chain) }
    if areOthersPending { sources.append(.others) }
    if isSystemPending { sources.append(.system) }
    if unproven != nil { sources.append(.proof) }
    if isRacing { sources.append(.race) }
    if state.timer != nil { sources.append(.timer) }
    switch sources.randomElement(using: &generator) {
    case nil: return nil
    case .chain: return .chain(chainUpdate())
    case .others:
      areOthersPending = pick([true, false])
      return areOthersPending ? .secondOpinion(0, resolution(), .httpdns) : .secondOpinionsEnded([])
    case .system:
      isSystemPending = false
      return pick([.systemAnswered(resolution().addresses), .systemFailed("no")])
    case .proof:
      proven = Array((unproven.take() ?? []).prefix(pick([0, 1, 2])))
      return .proofEnded(proven)
    case .race:
      if !hasFailedHandshake, pick([true, false, false]) {
        hasFailedHandshake = true
        return .handshakeFailed
      }
      if pick([true, false, false]) { return .handshakeCut }
      isRacing = false
      return .allAttemptsFailed
    case .timer:
      now = state.timer?.earliest ?? now
      return .timerFired
    }
  }

  private mutating func chainUpdate() -> ChainUpdate {
    chainUpdatesLeft -= 1
    if chainUpdatesLeft > 0 { return .addresses(resolution(), .httpdns, isComplete: false) }
    let update: ChainUpdate = pick([
      .addresses(resolution(), .httpdns, isComplete: true), .failed([]),
      .failed([Self.cause(.nxdomain)]), .failed([Self.cause(.blocked)]),
    ])
    if case .failed(let causes) = update {
      wasDenied = causes.includeDenial
      wasBlocked = causes.includeBlock
    }
    return update
  }

  private static func cause(_ outcome: Answer.Outcome) -> LookupCause {
    .noAddress(resolver: "A", outcome, isCached: false)
  }

  private mutating func send(_ event: FallbackState.Event) {
    let decided = state.handle(event, at: LoopTime(now))
    let withoutHolding = twin.handle(event, at: LoopTime(now))
    require(decided.filter { !$0.isAboutHandshake } == withoutHolding, "holding changes nothing")
    for action in decided {
      require(!hasGivenUp, "nothing follows giving up")
      switch action {
      case .askChain:
        require(!actions.contains(where: \.asksChain), "the chain is asked once")
        chainUpdatesLeft = pick([1, 2])
      case .askOtherResolvers:
        require(rules.isVerified, "only verified HTTPS gets a second opinion")
        require(!actions.contains(.askOtherResolvers), "the others are asked once")
        areOthersPending = true
      case .askSystem:
        require(!areOthersPending, "the second opinion comes before system DNS")
        require(rules.fallsBack, "--no-fallback keeps system DNS out")
        require(!actions.contains(.askSystem), "system DNS is asked once")
        isSystemPending = true
      case .prove(let addresses, _):
        require(!rules.isVerified && !rules.believesSystem, "only an unverified hop needs proof")
        unproven = addresses
      case .race(let candidates): race(candidates)
      case .giveUp:
        require(
          !isSystemPending && !areOthersPending && unproven == nil, "it waits for the sources")
        require(!isRacing || now >= FallbackState.secondOpinionLimit, "it waits for the race")
        isRacing = false
      case .askSearchDomains, .routeToHTTPDNS, .prefer:
        require(false, "nothing calls for \(action)")
      case .holdHandshake(let addresses):
        require(rules.isVerified && offered.isEmpty, "only verified HTTPS holds a handshake")
        _ = state.handle(.handshakeHeld(addresses[0]), at: LoopTime(now))
      case .dropHandshake: require(!actions.contains(.dropHandshake), "it is dropped once")
      case .warn: break
      }
      actions.append(action)
    }
  }

  private mutating func race(_ candidates: [Candidate]) {
    let addresses = candidates.compactMap(\.address)
    require(!addresses.isEmpty && !addresses.contains(where: offered.contains), "addresses are new")
    require(addresses.allSatisfy { rules.family ?? $0.family == $0.family }, "-4 and -6 hold")
    switch candidates[0].source {
    case .stale:
      require(rules.isVerified, "a stale answer never serves unverified HTTP")
      require(!wasDenied && !wasBlocked, "a stale answer never follows a denial or a block")
      require(actions.contains(where: \.warnsOfStale), "a stale answer is warned of")
    case .fallback:
      require(offered.isEmpty || rules.isVerified, "unverified HTTP keeps HTTPDNS's addresses")
      require(
        rules.isVerified || rules.believesSystem || addresses.allSatisfy(proven.contains),
        "an unverified fallback has proof")
      require(!wasBlocked, "a chosen resolver's block never falls back")
      require(!hasFailedHandshake, "a failed handshake never falls back")
      require(actions.contains(where: \.warnsOfFallback), "a fallback is warned of")
    default: break
    }
    offered += addresses
    isRacing = true
  }

  /// From a small pool, so that answers overlap.
  private mutating func resolution() -> Resolution {
    let pool = [Given.v4(1), Given.v4(2), Given.v4(3), Given.v6(1), Given.v6(2)]
    let addresses = pool.shuffled(using: &generator).prefix(pick([1, 2]))
    return Resolution(addresses: Array(addresses), resolver: "A", timeToLive: 60)
  }

  private mutating func pick<Value>(_ values: [Value]) -> Value {
    values.randomElement(using: &generator)!
  }

  private mutating func require(_ holds: Bool, _ rule: String) {
    if !holds { brokenRules.append(rule) }
  }
}

extension FallbackState.Action {
  fileprivate var asksChain: Bool { if case .askChain = self { true } else { false } }

  fileprivate var isAboutHandshake: Bool {
    switch self {
    case .holdHandshake, .dropHandshake: true
    default: false
    }
  }

  fileprivate var warnsOfStale: Bool {
    switch self {
    case .warn(.staleAllowed), .warn(.staleInOutage): true
    default: false
    }
  }

  fileprivate var warnsOfFallback: Bool {
    switch self {
    case .warn(.fallbackWithoutAddress), .warn(.fallbackFromUnreachable): true
    default: false
    }
  }
}

struct FallbackStateRandomTests {
  @Test func everyOrderOfEventsEndsAndKeepsTheRules() throws {
    var sources: Set<AddressSource> = []
    var drops = 0
    for seed in 0..<3000 as Range<UInt64> {
      var simulation = Simulation(seed: seed)
      simulation.run()
      try #require(simulation.brokenRules == [], "seed \(seed): \(simulation.actions)")
      try #require(simulation.hasGivenUp, "seed \(seed): \(simulation.actions)")
      for case .race(let candidates) in simulation.actions { sources.insert(candidates[0].source) }
      drops += simulation.actions.count { $0 == .dropHandshake }
    }
    #expect(sources == [.cache, .httpdns, .stale, .fallback] && drops > 0)
  }
}
