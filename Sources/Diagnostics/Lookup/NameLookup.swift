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
    case .system(let host, _): search(for: host, route: route, completion: completion)
    case .httpdns(let name): search(for: name.bytes, route: route, completion: completion)
    }
  }

  /// One answer from each resolver and, last, the baseline's. A name that the router keeps from the
  /// resolvers is kept from them here too.
  func askEveryone(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    let host: Bytes
    switch route {
    case .httpdns(let name): host = name.bytes
    case .system(let spelled, .chosenByUser): host = spelled
    default: return resolve(route) { completion([$0]) }
    }
    let sources = resolvers + [baseline]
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
      return search(for: host, route: route, completion: completion)
    }
    source.service.lookUp(name, log: client.log) { update in
      switch update {
      case .addresses(let found, let source, isComplete: true):
        completion(
          LookupAnswer(source: source, addresses: found.addresses, timeToLive: found.timeToLive))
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
      limits: .init(system: options.dns.timeout, shortensWaitAfterOutage: false), names: chain,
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
