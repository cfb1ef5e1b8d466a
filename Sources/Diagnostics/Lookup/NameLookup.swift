import Base
import Curl
import HTTPDNS
import IPDirect
import TLS

/// Asks about names without making a request. Completions may run before the call returns.
struct NameLookup {
  let engine: Engine
  let options: RequestOptions
  let baseline: Resolver
  private let trust: TrustPolicy

  init(engine: Engine, options: RequestOptions, trust: TrustPolicy, baseline: Resolver?)
    throws(Failure)
  {
    self.engine = engine
    self.options = options
    self.trust = trust
    self.baseline = try Resolver.baseline(baseline)
  }

  /// The addresses that a verified HTTPS request would be given first.
  func resolve(_ route: Route, completion: @escaping (LookupAnswer) -> Void) {
    switch route {
    case .known(let addresses, let source):
      let usable = addresses.filter { options.network.family ?? $0.family == $0.family }
      completion(
        LookupAnswer(
          source: source, addresses: usable,
          error: usable.isEmpty ? "no address of the family asked for" : nil))
    case .system(let host, _): search(for: host, route: route, completion: timed(completion))
    case .httpdns(let name): search(for: name.bytes, route: route, completion: timed(completion))
    }
  }

  /// One answer from each resolver and, last, the baseline's. A name that requests keep from the
  /// resolvers is kept from them here too.
  func askEveryone(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    let host: Bytes
    switch route {
    case .httpdns(let name): host = name.bytes
    case .system(let spelled, .chosenByUser): host = spelled
    default: return resolve(route) { completion([$0]) }
    }
    let resolvers = options.dns.resolvers.filter { $0 != baseline } + [baseline]
    var answers = [LookupAnswer?](repeating: nil, count: resolvers.count)
    for (index, resolver) in resolvers.enumerated() {
      ask(resolver, about: host) { answer in
        answers[index] = answer
        if !answers.contains(where: { $0 == nil }) { completion(answers.compactMap { $0 }) }
      }
    }
  }

  /// Asks that resolver alone, whatever the caches hold.
  func ask(_ resolver: Resolver, about host: Bytes, completion: @escaping (LookupAnswer) -> Void) {
    let isBaseline = resolver == baseline
    let completion = timed { answer in
      var answer = answer
      answer.resolver = resolver.label
      answer.isBaseline = isBaseline
      completion(answer)
    }
    guard !resolver.isSystem, let name = try? Hostname(host) else {
      let route = Route.system(host: host, reason: .chosenByUser)
      return search(for: host, route: route, completion: completion)
    }
    var single = options
    if isBaseline { single.dns = options.dns.asBaseline(resolver) }
    single.dns.resolvers = [resolver]
    single.dns.isDefaultChain = false
    engine.names(for: single, trust: trust).lookUp(name, log: engine.log) { update in
      switch update {
      case .addresses(let resolution, let source, isComplete: true):
        completion(
          LookupAnswer(
            source: source, addresses: resolution.addresses, timeToLive: resolution.timeToLive))
      case .addresses: break
      case .failed(let causes, _): completion(LookupAnswer(error: causes.first?.reason))
      }
    }
  }

  /// Runs the search that a transfer runs, and stops at its first addresses.
  private func search(for host: Bytes, route: Route, completion: @escaping (LookupAnswer) -> Void) {
    // Nothing is sent to the addresses, so a stale answer may be shown. `--allow-expired` and the
    // short wait after an outage are left out, because the purpose is to get a new answer.
    var rules = FallbackState.Rules(
      isVerified: true, fallsBack: options.dns.fallsBack, family: options.network.family)
    rules.waitsForAllFamilies = true
    let search = AddressSearch(
      for: host, route: route, rules: rules,
      limits: .init(system: options.dns.timeout, shortensWaitAfterOutage: false),
      names: engine.names(for: options, trust: trust), log: engine.log, started: Clock.now)
    search.start { [unowned search] update in
      search.stop()
      completion(LookupAnswer(update, route: route))
    }
  }

  private func timed(_ completion: @escaping (LookupAnswer) -> Void) -> (LookupAnswer) -> Void {
    let started = Clock.now
    return { answer in
      var answer = answer
      answer.time = Clock.now - started
      completion(answer)
    }
  }
}
