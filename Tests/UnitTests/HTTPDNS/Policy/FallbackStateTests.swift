import Base
import Testing

@testable import HTTPDNS

private typealias Row = Scenario<FallbackState.Rules, FallbackState.Event, FallbackState.Action>

extension FallbackState.Rules {
  fileprivate static var verified: Self { Self(isVerified: true, fallsBack: true) }
  fileprivate static var plain: Self { Self(isVerified: false, fallsBack: true) }
  fileprivate static var noFallback: Self { Self(isVerified: true, fallsBack: false) }

  fileprivate static var defaultChain: Self {
    var rules = verified
    rules.isDefaultChain = true
    return rules
  }

  fileprivate var holding: Self {
    var rules = self
    rules.holdsHandshake = true
    return rules
  }

  fileprivate var repeatable: Self {
    var rules = self
    rules.isRepeatable = true
    return rules
  }

  fileprivate static var lookup: Self {
    var rules = verified
    rules.waitsForAllFamilies = true
    return rules
  }
}

extension FallbackState.Event {
  fileprivate static var cacheMiss: Self { .routedToHTTPDNS(.nothing, nil) }
  fileprivate static var cacheHit: Self {
    .routedToHTTPDNS(.addresses(Given.resolution(cached), .cache), nil)
  }
  fileprivate static var staleHit: Self { .routedToHTTPDNS(staleAnswer, nil) }
  fileprivate static var outage: Self { .chain(.failed([timeout])) }
  fileprivate static var denial: Self { .chain(.failed([nxdomain])) }

  fileprivate static func wrongCertificate(_ address: IPAddress, _ source: AddressSource) -> Self {
    .wrongCertificate(Candidate(address: address, source: source, resolver: "A"))
  }

  fileprivate static func answer(_ address: IPAddress, isComplete: Bool = true) -> Self {
    .chain(.addresses(Given.resolution(address), .httpdns, isComplete: isComplete))
  }
}

extension FallbackState.Action {
  fileprivate static func race(_ address: IPAddress, _ source: AddressSource) -> Self {
    source == .fallback || source == .system
      ? .race([Candidate(address: address, source: source, resolver: "system")])
      : .race([Candidate(address: address, source: source, resolver: "A", timeToLive: 60)])
  }
}

private let cached = Given.v4(1)
private let fresh = Given.v4(2)
private let fromSystem = Given.v4(66)
private let timeout = Given.failure(of: "A", .timedOut)
private let nxdomain = LookupCause.noAddress(resolver: "A", .nxdomain, isCached: false)
private let block = LookupCause.noAddress(resolver: "A", .blocked, isCached: false)
private let stillDown = LookupCause.stillDown(resolvers: ["A"])
private var staleAnswer: CachedAnswer { .stale(Given.resolution(cached), expiredFor: 9) }
private var recentOutage: FallbackState.RecentOutage { (resolvers: ["A"], wait: 0.25) }

private var routes: [Row] {
  [
    Row(
      "pinned addresses have no other source", .verified,
      [
        (
          0, .routedToKnown([fresh], .pinned), [.race([Candidate(address: fresh, source: .pinned)])]
        ),
        (1, .allAttemptsFailed, [.giveUp([])]),
      ]),
    Row(
      "a pin of the wrong family is not replaced by DNS",
      .init(isVerified: true, fallsBack: true, family: .v6),
      [
        (0, .routedToKnown([fresh], .pinned), [.giveUp([.wrongFamily([fresh])])])
      ]),
    Row(
      "a proxy gets no address", .verified,
      [
        (0, .routedToKnown([], .proxy), [.race([Candidate(address: nil, source: .proxy)])]),
        (1, .allAttemptsFailed, [.giveUp([])]),
      ]),
    Row(
      "a name routed to the system goes there under --no-fallback too", .noFallback,
      [
        (0, .routedToSystem, [.askSystem]),
        (1, .systemAnswered([fromSystem]), [.race(fromSystem, .system)]),
        (2, .allAttemptsFailed, [.giveUp([])]),
      ]),
  ]
}

private var fallbacks: [Row] {
  [
    Row(
      "a failed fallback gives both causes and no warning", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .outage, [.askSystem]),
        (2, .systemFailed("no"), [.giveUp([timeout, .system("no")])]),
      ]),
    Row(
      "--no-fallback gives up", .noFallback,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]), (1, .outage, [.giveUp([timeout])]),
      ]),
    Row(
      "a denial from a moment ago skips the chain", .verified,
      [
        (0, .routedToHTTPDNS(.denied([nxdomain]), nil), [.askSystem])
      ]),
    Row(
      "unreachable addresses fall back for verified HTTPS", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .allAttemptsFailed, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), [.warn(.fallbackFromUnreachable([fresh])), .askSystem]),
        (3, .systemAnswered([fresh, fromSystem]), [.race(fromSystem, .fallback)]),
      ]),
    Row(
      "unreachable addresses do not fall back for plain HTTP", .plain,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (3, .timerFired, []),
        (4, .allAttemptsFailed, [.giveUp([])]),
      ]),
    Row(
      "so does a handshake that is cut, if the request is verified", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .handshakeCut, []),
        (2, .allAttemptsFailed, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), [.warn(.fallbackFromUnreachable([fresh])), .askSystem]),
      ]),
    Row(
      "a failed handshake does not fall back", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .handshakeFailed, []),
        (2, .allAttemptsFailed, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), [.giveUp([])]),
      ]),
    Row(
      "nor does a wrong certificate", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .wrongCertificate(fresh, .httpdns), []),
        (2, .allAttemptsFailed, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), [.giveUp([])]),
      ]),
    Row(
      "nor does a proxy's refusal", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .proxyRefused, []),
        (2, .allAttemptsFailed, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), [.giveUp([])]),
      ]),
    Row(
      "nor does a block by a chosen resolver, which also overrules the stale answer", .verified,
      [
        (0, .staleHit, [.askChain(.cacheMiss)]),
        (1, .chain(.failed([block])), [.giveUp([block])]),
      ]),
    Row(
      "a block by the default chain falls back", .defaultChain,
      [
        (0, .staleHit, [.askChain(.cacheMiss)]), (1, .chain(.failed([block])), [.askSystem]),
      ]),
    Row(
      "a handshake that fails while the system is asked discards its answer", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
        (2, .timerFired, [.askOtherResolvers]),
        (2, .secondOpinionsEnded([]), []),
        (3, .timerFired, [.warn(.fallbackFromUnreachable([fresh])), .askSystem]),
        (4, .handshakeFailed, []),
        (4, .allAttemptsFailed, []),
        (5, .systemAnswered([fromSystem]), [.giveUp([])]),
      ]),
    Row(
      "the other family is awaited before the fallback", .verified,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(Given.v6(1), isComplete: false), [.race(Given.v6(1), .httpdns)]),
        (1, .allAttemptsFailed, []),
        (2, .answer(fresh), [.race(fresh, .httpdns)]),
      ]),
    Row(
      "--lookup waits for the complete answer", .lookup,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]),
        (1, .answer(fresh, isComplete: false), []),
        (2, .answer(fresh), [.race(fresh, .httpdns)]),
      ]),
  ]
}

private var proofs: [Row] {
  let asked: [(LoopTime, FallbackState.Event, [FallbackState.Action])] = [
    (0, .cacheMiss, [.askChain(.cacheMiss)]), (1, .outage, [.askSystem]),
    (2, .systemAnswered([fromSystem, cached]), [.prove([fromSystem, cached], wasDenied: false)]),
  ]
  let overdue: [(LoopTime, FallbackState.Event, [FallbackState.Action])] = [
    (0, .routedToHTTPDNS(.nothing, recentOutage), [.askChain(.cacheMiss)]),
    (0.25, .timerFired, [.askSystem]),
    (1, .systemAnswered([fromSystem]), [.prove([fromSystem], wasDenied: false)]),
  ]
  let nodata = LookupCause.noAddress(resolver: "A", .nodata, isCached: false)
  var believing = FallbackState.Rules.plain
  believing.believesSystem = true
  return [
    Row(
      "plain HTTP falls back only to the addresses that have proof", .plain,
      asked + [
        (
          3, .proofEnded([cached]),
          [.warn(.fallbackWithoutAddress([timeout])), .race(cached, .fallback)]
        )
      ]),
    Row(
      "without proof it gives up, and no warning says that it fell back", .plain,
      asked + [(3, .proofEnded([]), [.giveUp([timeout, .unproven([fromSystem, cached])])])]),
    Row(
      "a denial is evidence", .plain,
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]), (1, .denial, [.askSystem]),
        (2, .systemAnswered([fromSystem]), [.prove([fromSystem], wasDenied: true)]),
      ]),
    Row(
      "no data for one family does not deny the name",
      .init(isVerified: false, fallsBack: true, family: .v4),
      [
        (0, .cacheMiss, [.askChain(.cacheMiss)]), (1, .chain(.failed([nodata])), [.askSystem]),
        (2, .systemAnswered([fromSystem]), [.prove([fromSystem], wasDenied: false)]),
      ]),
    Row(
      "--fallback takes system DNS's word", believing,
      asked.dropLast() + [
        (
          2, .systemAnswered([fromSystem]),
          [.warn(.fallbackWithoutAddress([timeout])), .race(fromSystem, .fallback)]
        )
      ]),
    Row(
      "a name that is routed to the system needs none", .plain,
      [
        (0, .routedToSystem, [.askSystem]),
        (1, .systemAnswered([fromSystem]), [.race(fromSystem, .system)]),
      ]),
    Row(
      "without proof, a resolver that was down gets its whole time", .plain,
      overdue + [(1, .proofEnded([]), []), (2, .answer(fresh), [.race(fresh, .httpdns)])]),
    Row(
      "an answer that comes during the proof takes its place", .plain,
      overdue + [
        (1, .answer(fresh), [.race(fresh, .httpdns)]), (2, .proofEnded([fromSystem]), []),
        (3, .allAttemptsFailed, [.giveUp([stillDown])]),
      ]),
  ]
}

private var cachedAnswers: [Row] {
  [
    Row(
      "cached addresses that fail are looked up once more", .plain,
      [
        (0, .cacheHit, [.race(cached, .cache)]),
        (1, .allAttemptsFailed, [.askChain(.cachedAddressesFailed)]),
        (2, .answer(fresh), [.race(fresh, .httpdns)]),
        (3, .allAttemptsFailed, [.giveUp([])]),
      ]),
    Row(
      "stalled addresses get no second wait if every resolver gives the same", .verified,
      [
        (0, .cacheHit, [.race(cached, .cache)]),
        (1, .timerFired, [.askOtherResolvers]),
        (1, .secondOpinion(0, Given.resolution(cached), .httpdns), []),
        (1, .secondOpinionsEnded([]), []),
        (2, .timerFired, [.warn(.fallbackFromUnreachable([cached])), .askSystem]),
      ]),
    Row(
      "in an outage, verified HTTPS takes the stale answer", .verified,
      [
        (0, .staleHit, [.askChain(.cacheMiss)]),
        (3, .outage, [.warn(.staleInOutage(expiredFor: 9, [timeout])), .race(cached, .stale)]),
      ]),
    Row(
      "in an outage, plain HTTP does not", .plain,
      [
        (0, .staleHit, [.askChain(.cacheMiss)]), (3, .outage, [.askSystem]),
      ]),
    Row(
      "a denial overrules the stale answer", .noFallback,
      [
        (0, .staleHit, [.askChain(.cacheMiss)]), (1, .denial, [.giveUp([nxdomain])]),
      ]),
    Row(
      "--allow-expired starts with the stale answer",
      .init(isVerified: true, fallsBack: true, allowsExpired: true),
      [
        (
          0, .staleHit,
          [.askChain(.refresh), .warn(.staleAllowed(expiredFor: 9)), .race(cached, .stale)]
        ),
        (1, .answer(fresh), [.race(fresh, .httpdns)]),
      ]),
    Row(
      "--allow-expired does nothing for plain HTTP",
      .init(isVerified: false, fallsBack: true, allowsExpired: true),
      [
        (0, .staleHit, [.askChain(.cacheMiss)])
      ]),
    Row(
      "after a recent outage the wait is short", .verified,
      [
        (0, .routedToHTTPDNS(staleAnswer, recentOutage), [.askChain(.cacheMiss)]),
        (
          0.25, .timerFired,
          [.warn(.staleInOutage(expiredFor: 9, [stillDown])), .race(cached, .stale)]
        ),
      ]),
  ]
}

private var secondOpinions: [Row] {
  let other = Given.v4(3)
  var candidate = Candidate(address: other, source: .httpdns, resolver: "B", timeToLive: 60)
  candidate.isSecondOpinion = true
  var listed = Given.resolution(fresh)
  listed.isFromHostsFile = true
  let asked: [(LoopTime, FallbackState.Event, [FallbackState.Action])] = [
    (0, .cacheMiss, [.askChain(.cacheMiss)]), (0, .answer(fresh), [.race(fresh, .httpdns)]),
  ]
  let joined =
    asked + [
      (1, .timerFired, [.askOtherResolvers]),
      (
        1, .secondOpinion(4, Given.resolution(fresh, other, from: "B"), .httpdns),
        [.race([candidate])]
      ),
    ]
  return [
    Row(
      "after a second the others are asked, and the answer that connects is preferred", .noFallback,
      joined + [(1, .connected(other), [.prefer(4)])]),
    Row(
      "each resolver that gave an address with a wrong certificate is then distrusted", .verified,
      joined + [
        (1, .wrongCertificate(fresh, .httpdns), []),
        (1, .connected(other), [.prefer(4, distrusting: ["A", "B"])]),
      ]),
    Row(
      "but not for a stale address", .verified,
      joined + [(1, .wrongCertificate(cached, .stale), []), (1, .connected(other), [.prefer(4)])]),
    Row(
      "a busy process asks the others and then system DNS in time", .verified,
      asked + [
        (.busy(1), .timerFired, [.askOtherResolvers]), (.busy(1), .secondOpinionsEnded([]), []),
        (.busy(2), .timerFired, [.warn(.fallbackFromUnreachable([fresh])), .askSystem]),
      ]),
    Row(
      "but it gives up on an address only once it has listened", .noFallback,
      asked + [
        (0, .allAttemptsFailed, [.askOtherResolvers]),
        (0, .secondOpinion(0, Given.resolution(other, from: "B"), .httpdns), [.race([candidate])]),
        (0, .secondOpinionsEnded([]), []), (.busy(50), .timerFired, [.giveUp([])]),
      ]),
    Row(
      "if the first address connects after all, its answer stays", .verified,
      joined + [(1, .connected(fresh), [])]),
    Row(
      "system DNS waits for the second opinion, even past the stall", .verified,
      asked + [
        (1, .timerFired, [.askOtherResolvers]), (2, .timerFired, []),
        (
          4, .secondOpinionsEnded([timeout]),
          [.warn(.fallbackFromUnreachable([fresh])), .askSystem]
        ),
      ]),
    Row(
      "a silent second opinion holds back a known failure for five seconds only", .noFallback,
      asked + [
        (0, .allAttemptsFailed, [.askOtherResolvers]),
        (0, .secondOpinion(0, Given.resolution(other, from: "B"), .httpdns), [.race([candidate])]),
        (0, .secondOpinionsEnded([]), []), (5, .timerFired, [.giveUp([])]),
      ]),
    Row(
      "addresses that failed lately get a shorter head start", .verified,
      asked + [(0, .addressesFailedLately, []), (0.1, .timerFired, [.askOtherResolvers])]),
    Row(
      "plain HTTP gets no second opinion", .plain,
      asked + [(0, .addressesFailedLately, []), (1, .allAttemptsFailed, [.giveUp([])])]),
    Row(
      "under --no-fallback a hosts file's answer is final", .noFallback,
      [
        (0, .routedToHTTPDNS(.addresses(listed, .httpdns), nil), [.race(fresh, .httpdns)]),
        (1, .allAttemptsFailed, [.giveUp([])]),
      ]),
  ]
}

private var searchDomains: [Row] {
  let hit: [(LoopTime, FallbackState.Event, [FallbackState.Action])] = [
    (0, .routedToSearchDomains, [.askSearchDomains]),
    (0, .searchDomainsAnswered([fromSystem]), [.race(fromSystem, .system)]),
  ]
  return [
    Row(
      "a name that no search domain has goes to HTTPDNS", .verified,
      [hit[0], (0, .searchDomainsAnswered([]), [.routeToHTTPDNS])]),
    Row("a hit that is down is final", .verified, hit + [(1, .allAttemptsFailed, [.giveUp([])])]),
    Row(
      "a hit that fails verification is not", .verified,
      hit + [(1, .handshakeFailed, []), (1, .allAttemptsFailed, [.routeToHTTPDNS])]),
    Row(
      "nor is one that cuts the handshake", .verified,
      hit + [(1, .handshakeCut, []), (1, .allAttemptsFailed, [.routeToHTTPDNS])]),
  ]
}

private var heldHandshakes: [Row] {
  let held: [(LoopTime, FallbackState.Event, [FallbackState.Action])] = [
    (0, .staleHit, [.askChain(.cacheMiss)]), (0.001, .timerFired, [.holdHandshake([cached])]),
    (0.001, .handshakeHeld(cached), []),
  ]
  let rules = FallbackState.Rules.verified.holding
  return [
    Row(
      "an address that is confirmed enters the race as a new one", rules,
      held + [(0.1, .answer(cached), [.race(cached, .httpdns)]), (0.2, .connected(cached), [])]),
    Row(
      "a withdrawn address's handshake is dropped", rules,
      held + [(0.1, .answer(fresh), [.dropHandshake, .race(fresh, .httpdns)])]),
    Row(
      "half an answer does not withdraw it", rules,
      held + [
        (0.1, .answer(Given.v6(1), isComplete: false), [.race(Given.v6(1), .httpdns)]),
        (0.2, .answer(cached), [.race(cached, .httpdns)]),
      ]),
    Row("a denial drops it", rules, held + [(0.1, .denial, [.dropHandshake, .askSystem])]),
    Row(
      "a block ends the search", rules,
      held + [(0.1, .chain(.failed([block])), [.giveUp([block])])]),
    Row(
      "it serves the stale answer in an outage", rules,
      held + [
        (0.1, .outage, [.warn(.staleInOutage(expiredFor: 9, [timeout])), .race(cached, .stale)])
      ]),
    Row(
      "it is held only briefly for a request that may not be repeated", rules,
      held + [(0.601, .timerFired, [.dropHandshake])]),
    Row(
      "and not for long for any other", rules.repeatable,
      held + [
        (2.001, .timerFired, [.dropHandshake]), (3, .answer(cached), [.race(cached, .httpdns)]),
      ]),
    Row(
      "nothing is dropped if none could be held", rules,
      [held[0], held[1], (0.1, .answer(fresh), [.race(fresh, .httpdns)])]),
    Row(
      "none starts once the chain has answered", rules,
      [held[0], (0.1, .answer(cached), [.race(cached, .httpdns)])]),
  ]
}

struct FallbackStateTests {
  @Test(
    arguments: routes + fallbacks + proofs + cachedAnswers + secondOpinions + searchDomains
      + heldHandshakes)
  fileprivate func decides(row: Row) {
    var state = FallbackState(row.setup)
    for (number, step) in row.steps.enumerated() {
      if case .timerFired = step.event {
        #expect(state.timer?.isDue(exactlyAt: step.time) == true, "step \(number)")
      }
      #expect(state.handle(step.event, at: step.time) == step.actions, "step \(number)")
    }
  }

  @Test func denialEndsTheShortWaitSoThatNoStaleAnswerFollowsIt() {
    var state = FallbackState(.verified)
    _ = state.handle(.routedToHTTPDNS(staleAnswer, recentOutage), at: 0)
    #expect(state.handle(.denial, at: 0.1) == [.askSystem])
    #expect(state.timer == nil)
  }

  @Test(arguments: [
    (FallbackState.Rules.verified.holding, true), (.verified, false), (.plain.holding, false),
    (FallbackState.Rules(isVerified: true, fallsBack: true, family: .v6).holding, false),
    (FallbackState.Rules(isVerified: true, fallsBack: true, allowsExpired: true).holding, false),
  ])
  func handshakeIsHeldOnlyWithAStaleAddressThatCouldServe(rules: FallbackState.Rules, isHeld: Bool)
  {
    var state = FallbackState(rules)
    _ = state.handle(.staleHit, at: 0)
    #expect(state.handle(.timerFired, at: 0.1) == (isHeld ? [.holdHandshake([cached])] : []))
  }

  @Test func withoutAnotherSourceTheChainGetsItsWholeTimeout() {
    var state = FallbackState(.noFallback)
    _ = state.handle(.routedToHTTPDNS(.nothing, recentOutage), at: 0)
    #expect(state.timer == nil)
  }
}
