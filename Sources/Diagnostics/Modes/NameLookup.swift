import Base
import HTTPDNS
import IPDirect
import Resolve
import TLS

/// Asks about names without making a request, for `--lookup` and `--probe`.
struct NameLookup {
  /// One resolver, to be asked alone.
  private struct SingleResolver {
    let resolver: Resolver
    let isBaseline: Bool
    let region: String?
    let service: NameService
  }

  let client: Client
  private let options: RequestOptions
  /// The whole chain: one for each region, or one without a region.
  private let chains: [(region: String?, service: NameService)]
  private let resolvers: [SingleResolver]
  /// `nil` under `--baseline none`.
  private let baseline: SingleResolver?

  init(client: Client, options: RequestOptions, trust: TrustOptions, diagnostics: DiagnosticOptions)
  {
    func service(_ dns: DNSOptions, in region: DiagnosticOptions.Region?) -> NameService {
      var changed = options
      changed.dns = dns
      changed.dns.clientSubnet = region?.subnet
      return client.nameService(for: changed, trust: trust)
    }
    func source(_ resolver: Resolver, in region: DiagnosticOptions.Region?, isBaseline: Bool)
      -> SingleResolver
    {
      var single = isBaseline ? options.dns.asBaseline(resolver) : options.dns
      single.resolvers = [resolver]
      single.isDefaultChain = false
      return SingleResolver(
        resolver: resolver, isBaseline: isBaseline, region: region?.name,
        service: service(single, in: region))
    }
    let baseline = diagnostics.baseline
    let regions: [DiagnosticOptions.Region?] =
      diagnostics.regions.isEmpty ? [nil] : diagnostics.regions
    let others = options.dns.resolvers.filter { $0 != baseline }
    self.client = client
    self.options = options
    chains = regions.map { ($0?.name, service(options.dns, in: $0)) }
    // System DNS cannot be asked for a region.
    resolvers =
      regions.flatMap { region in
        others.filter { region == nil || !$0.isSystem }.map {
          source($0, in: region, isBaseline: false)
        }
      }
      + others.filter { regions[0] != nil && $0.isSystem }.map {
        source($0, in: nil, isBaseline: false)
      }
    self.baseline = baseline.map { source($0, in: nil, isBaseline: true) }
  }

  private var chain: NameService { chains[0].service }

  /// Whether the user's chain has no resolver but the baseline.
  var isBaselineTheChain: Bool { resolvers.isEmpty && baseline != nil }

  /// What the chain has last given for the name, in any run.
  func lastAddresses(of name: Hostname) -> [IPAddress] { chain.answers.lastAddresses(of: name) }

  /// The addresses that a verified HTTPS request would be given first, for each region.
  func resolve(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    switch route {
    case .known(let addresses, let source):
      let usable = addresses.filter { options.network.family ?? $0.family == $0.family }
      let error = usable.isEmpty ? "no address of the family asked for" : nil
      client.loop.post {
        completion([LookupAnswer(source: source, addresses: usable, error: error)])
      }
    case .system(let host, _):
      search(for: host, route: route, in: chain, completion: timed { completion([$0]) })
    case .httpdns(let name, _):
      gather(chains, completion: completion) { chain, done in
        let done = timed { answer in
          var answer = answer
          if answer.source != .system, answer.source != .fallback {
            answer.askedRegion = chain.region
          }
          done(answer)
        }
        search(for: name.bytes, route: route, in: chain.service, completion: done)
      }
    case .pinnedNames(let names, let addresses):
      let typed: [(name: Hostname?, route: Route)] =
        addresses.isEmpty ? [] : [(nil, .known(addresses, .pinned))]
      gather(typed + names.map { ($0.name, $0.route) }) { (groups: [[LookupAnswer]]) in
        completion(Array(groups.joined()))
      } ask: { entry, done in
        resolve(entry.route) { answers in
          var answers = answers
          for index in answers.indices { answers[index].pinnedName = entry.name }
          done(answers)
        }
      }
    }
  }

  /// One answer from each resolver and, last, the baseline's. A name that the router keeps from the
  /// resolvers, or that a local search domain has, is kept from them here too.
  func askEveryone(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    let everyone = resolvers + (baseline.map { [$0] } ?? [])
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
    default: resolve(route, completion: completion)
    }
  }

  /// One answer from each resolver, whatever the host's route.
  func askResolvers(about host: Bytes, completion: @escaping ([LookupAnswer]) -> Void) {
    ask(resolvers, about: host, completion: completion)
  }

  private func ask(
    _ sources: [SingleResolver], about host: Bytes, completion: @escaping ([LookupAnswer]) -> Void
  ) {
    gather(sources, completion: completion) { ask($0, about: host, completion: $1) }
  }

  /// Asks all at once, and gives the answers in their order.
  private func gather<Asked, Answer>(
    _ all: [Asked], completion: @escaping ([Answer]) -> Void,
    ask: (Asked, @escaping (Answer) -> Void) -> Void
  ) {
    guard !all.isEmpty else { return client.loop.post { completion([]) } }
    var answers = [Answer?](repeating: nil, count: all.count)
    for (index, asked) in all.enumerated() {
      ask(asked) { answer in
        answers[index] = answer
        if !answers.contains(where: { $0 == nil }) { completion(answers.compactMap { $0 }) }
      }
    }
  }

  func askBaseline(about host: Bytes, completion: @escaping (LookupAnswer) -> Void) {
    guard let baseline else { return client.loop.post { completion(LookupAnswer()) } }
    ask(baseline, about: host, completion: completion)
  }

  /// Asks that resolver alone, with no fallback and without reading ipcurl's DNS cache. System DNS
  /// is asked here even under `--no-fallback`, because it is the default baseline.
  private func ask(
    _ source: SingleResolver, about host: Bytes, completion: @escaping (LookupAnswer) -> Void
  ) {
    let completion = timed { answer in
      var answer = answer
      answer.resolver = source.resolver.label
      answer.isBaseline = source.isBaseline
      answer.askedRegion = source.region
      answer.origin = source.resolver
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
            aliases: found.aliases, lacksClientSubnet: found.lacksClientSubnet))
      case .addresses: break
      case .failed(let causes):
        completion(
          LookupAnswer(
            error: causes.first?.reason,
            isDenial: causes.denyName(askedFor: options.network.family),
            nullAddress: causes.first?.nullAddress))
      }
    }
  }

  /// Runs the search that a transfer runs, and stops at its first addresses.
  private func search(
    for host: Bytes, route: Route, in names: NameService,
    completion: @escaping (LookupAnswer) -> Void
  ) {
    // Nothing is sent to the addresses, so a stale answer may be shown. The short wait after an
    // outage is left out, because the purpose is to get a new answer.
    var rules = FallbackState.Rules(
      isVerified: true, fallsBack: options.dns.fallsBack, allowsExpired: options.dns.allowsExpired,
      family: options.network.family)
    rules.waitsForAllFamilies = true
    rules.systemLimit = options.dns.timeout
    rules.shortensWaitAfterOutage = false
    let search = AddressSearch(
      for: host, route: route, rules: rules, names: names, log: client.log, started: Clock.now)
    search.start { [unowned search] update in
      search.stop()
      var answer = LookupAnswer(update, route: route)
      answer.isDenial = search.wasDenied
      client.loop.post { completion(answer) }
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
