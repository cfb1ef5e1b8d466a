import Base
import Connect
import HTTPDNS
import IPDirect
import Resolve
import TLS

/// Asks about names without making a request, for `--lookup` and `--probe`. Its completions may run
/// before the call returns.
struct NameLookup {
  /// One resolver, to be asked alone.
  private struct Source {
    let resolver: Resolver
    let isBaseline: Bool
    let service: NameService
  }

  let client: Client
  private let options: RequestOptions
  private let chain: NameService
  private let resolvers: [Source]
  private let baseline: Source

  init(client: Client, options: RequestOptions, trust: TrustOptions, baseline named: Resolver?)
    throws(Failure)
  {
    func source(_ resolver: Resolver, isBaseline: Bool) -> Source {
      var single = options
      if isBaseline { single.dns = options.dns.asBaseline(resolver) }
      single.dns.resolvers = [resolver]
      single.dns.isDefaultChain = false
      let service = client.nameService(for: single, trust: trust)
      return Source(resolver: resolver, isBaseline: isBaseline, service: service)
    }
    let baseline = try Resolver.baseline(named)
    self.client = client
    self.options = options
    chain = client.nameService(for: options, trust: trust)
    resolvers = options.dns.resolvers.filter { $0 != baseline }.map {
      source($0, isBaseline: false)
    }
    self.baseline = source(baseline, isBaseline: true)
  }

  /// The addresses that a verified HTTPS request would be given first.
  func resolve(_ route: Route, completion: @escaping (LookupAnswer) -> Void) {
    let completion = timed(completion)
    switch route {
    case .known(let addresses, let source):
      let usable = addresses.filter { options.network.family ?? $0.family == $0.family }
      completion(
        LookupAnswer(
          source: source, addresses: usable,
          error: usable.isEmpty ? "no address of the family asked for" : nil))
    case .system(let host, _): search(for: host, route: route, in: chain, completion: completion)
    case .httpdns(let name, _):
      search(for: name.bytes, route: route, in: chain, completion: completion)
    }
  }

  /// One answer from each resolver and, last, the baseline's. A name that the router keeps from the
  /// resolvers, or that a local search domain has, is kept from them here too.
  func askEveryone(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    let everyone = resolvers + [baseline]
    switch route {
    case .system(let host, .chosenByUser): ask(everyone, about: host, completion: completion)
    case .httpdns(let name, let domains):
      let timed = timed { answer in
        if answer.addresses.isEmpty {
          ask(everyone, about: name.bytes, completion: completion)
        } else {
          completion([answer])
        }
      }
      chain.lookUp(name, under: domains, log: client.log) {
        timed(LookupAnswer(resolver: "system", source: .system, addresses: $0))
      }
    default: resolve(route) { completion([$0]) }
    }
  }

  /// One answer from each resolver, whatever the host's route.
  func askResolvers(about host: Bytes, completion: @escaping ([LookupAnswer]) -> Void) {
    ask(resolvers, about: host, completion: completion)
  }

  private func ask(
    _ sources: [Source], about host: Bytes, completion: @escaping ([LookupAnswer]) -> Void
  ) {
    guard !sources.isEmpty else { return completion([]) }
    var answers = [LookupAnswer?](repeating: nil, count: sources.count)
    for (index, source) in sources.enumerated() {
      ask(source, about: host) { answer in
        answers[index] = answer
        if !answers.contains(where: { $0 == nil }) { completion(answers.compactMap { $0 }) }
      }
    }
  }

  func askBaseline(about host: Bytes, completion: @escaping (LookupAnswer) -> Void) {
    ask(baseline, about: host, completion: completion)
  }

  /// Asks that resolver alone, with no fallback and without reading ipcurl's DNS cache. System DNS
  /// is asked here even under `--no-fallback`, because it is the default baseline.
  private func ask(
    _ source: Source, about host: Bytes, completion: @escaping (LookupAnswer) -> Void
  ) {
    let completion = timed { answer in
      var answer = answer
      answer.resolver = source.resolver.label
      answer.isBaseline = source.isBaseline
      completion(answer)
    }
    guard !source.resolver.isSystem, let name = try? Hostname(host) else {
      let route = Route.system(host: host, reason: .chosenByUser)
      return search(for: host, route: route, in: source.service, completion: completion)
    }
    source.service.lookUp(name, log: client.log) { update in
      switch update {
      case .addresses(let found, let source, isComplete: true):
        completion(
          LookupAnswer(
            source: source, addresses: found.addresses, timeToLive: found.timeToLive,
            aliases: found.aliases))
      case .addresses: break
      case .failed(let causes): completion(LookupAnswer(error: causes.first?.reason))
      }
    }
  }

  /// Runs the search that a transfer runs, and stops at its first addresses.
  private func search(
    for host: Bytes, route: Route, in names: NameService,
    completion: @escaping (LookupAnswer) -> Void
  ) {
    // Nothing is sent to the addresses, so a stale answer may be shown. `--allow-expired` and the
    // short wait after an outage are left out, because the purpose is to get a new answer.
    var rules = FallbackState.Rules(
      isVerified: true, fallsBack: options.dns.fallsBack, family: options.network.family)
    rules.waitsForAllFamilies = true
    let search = AddressSearch(
      for: host, route: route, rules: rules,
      limits: .init(system: options.dns.timeout, shortensWaitAfterOutage: false), names: names,
      log: client.log, started: Clock.now)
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
