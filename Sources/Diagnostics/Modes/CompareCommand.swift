import Base
import Connect
import HTTPDNS
import IPDirect
import Resolve

/// Compares the routes to one URL: once, or under `--watch` in each round. Each sample has a client of its
/// own, and inherits no connection to the site, TLS session or cookie from another.
final class CompareCommand {
  /// The most times that one sample is taken again because it met new addresses.
  private static let proofLimit = 8

  private let context: DiagnosticContext
  private let subject: Subject
  /// The URLs that the run compares.
  private let siteCount: Int
  private let resolverTrust = ResolverTrust(keepsAuthorities: true)
  private var notes = Notes()
  /// What the `httpdns` route last learned, for the `cached` route to start from.
  private var answers: [Hostname: Resolution] = [:]
  /// They hold the connections to the resolvers for the samples of each kept route, by its name.
  private var keptTransports: [String: Transport] = [:]
  /// Those that the last comparison met. `nil` before the first.
  private var hosts: [Bytes]?

  /// Made when the `direct` route first meets an address that needs proof.
  private var proof: BaselineProof?
  /// One had none, so that route goes without the request's secrets from then on.
  private var isDirectAnonymous = false

  private var diagnostics: DiagnosticOptions { context.options }

  init(_ context: DiagnosticContext, on subject: Subject, siteCount: Int) {
    self.context = context
    self.subject = subject
    self.siteCount = siteCount
  }

  func compare(runs: Int, status: StatusLine) throws(Failure) -> Comparison {
    notes = Notes()
    // A watch of many URLs would otherwise hold thousands of descriptors.
    defer { keptTransports = [:] }
    let request = try subject.makeRequest()
    try request.checkRepeatable(by: "--compare", allowsUnsafe: context.retry.repeatsUnsafe)
    guard let baseline = diagnostics.baseline else {
      throw Failure(.usage, "--compare has nothing to compare with under --baseline none")
    }
    var series = try routes(for: request).map(Series.init)
    // The warm-up loads the CAs for all samples. Otherwise `httpdns` would load them twice, and
    // that time would count as its lookup.
    let trust = request.trust
    trust.keepsAuthorities = true
    for route in series.map(\.route) where route == .direct || route.isKept {
      try lookUp(hosts ?? [], on: route, baseline, for: request)
    }
    var completed = 0
    // Round 0 is the warm-up. It goes in order, since `cached` needs an answer from `httpdns`.
    for round in (hosts == nil ? 0 : 1)...runs {
      for index in round == 0 ? Array(series.indices) : series.indices.shuffled() {
        let route = series[index].route
        if round <= 1, route == .cached { series[index].skipReason = reasonCachingIsSkipped }
        guard series[index].needsMoreRuns, !Signals.wasInterrupted else { continue }
        var request = try subject.makeRequest()
        request.trust = trust
        request.options = Self.options(request.options, for: route, baseline, isWarmUp: round == 0)
        let progress = { [status] in status.show("Comparing", done: completed, of: runs) }
        let sample =
          route == .direct
          ? try takeDirect(request, progress: progress)
          : try take(request, on: route, progress: progress)
        if let sample { series[index].add(sample, isWarmUp: round == 0) }
      }
      if Signals.wasInterrupted { break }
      completed = round
    }
    let ending = "Interrupted after \(completed) of \(runs.counting("round"))."
    let records = series.flatMap(\.samples).map(\.record)
    let isHTTPS = request.url.isHTTPS && records.allSatisfy { $0.hops.allSatisfy(\.url.isHTTPS) }
    for note in RouteNotes.all(for: records, checks: diagnostics.checks) { notes.add(note) }
    hosts = records.flatMap(\.hops).map(\.url.host).uniqued
    return Comparison(
      of: request.url, label: context.reporter.label, isVerified: isHTTPS && trust.options.verifies,
      runs: completed, series: series, checks: diagnostics.checks,
      notes: (Signals.wasInterrupted ? [ending] : []) + notes.all, siteCount: siteCount)
  }

  /// The warm-up of a later round, which sends the site nothing. It opens the connections of a kept route, and
  /// fills the resolvers' own caches, which would otherwise serve HTTPDNS's several samples better than
  /// direct's one.
  private func lookUp(
    _ hosts: [Bytes], on route: Series.Route, _ baseline: Resolver, for request: Request
  )
    throws(Failure)
  {
    guard !hosts.isEmpty else { return }
    let options = Self.options(request.options, for: route, baseline, isWarmUp: false)
    let client = try context.makeClient(transport(for: route), Log())
    defer { client.finish() }
    var rules = FallbackState.Rules(isVerified: false, fallsBack: false)
    rules.waitsForAllFamilies = true
    rules.systemLimit = options.dns.timeout
    for host in hosts {
      guard let way = try? client.router.route(toHost: host, dns: options.dns) else { continue }
      let search = AddressSearch(
        for: host, route: way, rules: rules,
        names: client.nameService(for: options, trust: request.trust.options),
        log: Log(), started: Clock.now)
      var hasEnded = false
      search.start { _ in hasEnded = true }
      client.loop.run { hasEnded }
      search.stop()
    }
  }

  private func transport(for route: Series.Route) -> Transport {
    guard route.isKept else { return Transport(resolverTrust: resolverTrust) }
    let kept =
      keptTransports[route.name] ?? Transport(resolverTrust: resolverTrust, isolatesClients: true)
    keptTransports[route.name] = kept
    return kept
  }

  /// Throws if all the routes would be the same, so that any difference would be noise.
  private func routes(for request: Request) throws(Failure) -> [Series.Route] {
    var unpinned = request
    unpinned.options.pin = Pin()
    let (hop, route) = try context.makeClient(Transport(), Log()).firstHop(of: unpinned)
    let pinned: [Series.Route] = request.options.pin.isEmpty ? [] : [.pinned]
    let cause: String
    switch route {
    case .httpdns:
      if let proxy = hop.proxy { notes.add("Every route goes through the proxy \(proxy).") }
      let singles = diagnostics.asksAll ? Self.singleRoutes(of: request.options.dns.resolvers) : []
      return [.direct, .httpdns, .cached, .kept] + pinned + singles
    case .system(_, let reason): cause = "\(hop.host) is left to system DNS (\(reason))"
    case .known(_, .pinned):
      cause = "--resolve gives every route the same address (--ip adds a route for given addresses)"
    case .known(_, .proxy):
      cause =
        hop.proxy.map { "the proxy \($0) resolves the name (add --tunnel-ip, or --noproxy '*')" }
        ?? "a Unix socket needs no address"
    case .known, .pinnedNames: cause = "\(hop.host) needs no lookup"
    }
    guard !pinned.isEmpty else {
      throw Failure(.usage, "--compare has nothing to compare: \(cause)")
    }
    notes.add("No route uses HTTPDNS: \(cause).")
    return [.direct, .pinned]
  }

  /// A label that several resolvers have is numbered.
  private static func singleRoutes(of resolvers: [Resolver]) -> [Series.Route] {
    var counts: [String: Int] = [:]
    return resolvers.filter { !$0.isSystem }.flatMap { resolver in
      let count = counts[resolver.label, default: 0] + 1
      counts[resolver.label] = count
      let label = resolver.label + (count == 1 ? "" : "#\(count)")
      return [false, true].map { Series.Route.single(resolver, label: label, isKept: $0) }
    }
  }

  private var reasonCachingIsSkipped: String? {
    answers.first { $0.value.timeToLive == 0 }.map {
      "the answer for \($0.key) has a TTL of 0, so it is never cached"
    }
  }

  private static func options(
    _ given: RequestOptions, for route: Series.Route, _ baseline: Resolver, isWarmUp: Bool
  ) -> RequestOptions {
    var options = given
    if route != .pinned { options.pin = Pin() }
    guard route != .direct else {
      options.dns = given.dns.asBaseline(baseline)
      return options
    }
    options.dns.refreshes = true
    options.dns.fallsBack = false
    options.dns.allowsExpired = false
    // The warm-up leaves on disk which resolvers and addresses work. Timed samples only read that.
    // The options of `kept` must not change, because its connections would not be reused.
    options.dns.writesCache = isWarmUp && !route.isKept
    if case .single(let resolver, _, _) = route {
      options.dns.resolvers = [resolver]
      options.dns.isDefaultChain = false
    }
    return options
  }

  /// The baseline may give another address for any sample and any hop. So a sample stops before an
  /// unverified hop takes a secret to an address that has not been judged, and is taken again once it
  /// has been. A redirect can bring a secret of its own.
  private func takeDirect(_ request: Request, progress: () -> Void) throws(Failure)
    -> Sample?
  {
    var guarded = request
    let carriesSecrets = request.carriesSecrets
    for _ in 0..<Self.proofLimit where !isDirectAnonymous {
      var refused: [Bytes: [IPAddress]] = [:]
      guarded.admitsAddress = { [proof] address, host, url in
        guard carriesSecrets || url.hasSecrets else { return true }
        let isAdmitted = proof?.admits(address, of: host) == true
        if !isAdmitted { refused[host, default: []].append(address) }
        return isAdmitted
      }
      guard let sample = try take(guarded, on: .direct, progress: progress) else { return nil }
      guard sample.record.failure?.code == .couldNotResolveHost, !refused.isEmpty else {
        return sample
      }
      for (host, addresses) in refused { try judge(addresses, of: host) }
    }
    if !isDirectAnonymous {
      notes.add("The baseline's addresses keep changing, so it was asked without the login.")
    }
    return try take(try request.anonymous(), on: .direct, progress: progress)
  }

  private func judge(_ addresses: [IPAddress], of host: Bytes) throws(Failure) {
    if proof == nil { proof = try makeProof() }
    try proof?.judge(addresses, of: host)
    guard !addresses.contains(where: { proof?.admits($0, of: host) == true }) else { return }
    isDirectAnonymous = true
    notes.add(BaselineProof.note(on: addresses))
  }

  private func makeProof() throws(Failure) -> BaselineProof {
    let request = try subject.makeRequest()
    let client = try context.makeClient(Transport(), Log(trace: context.log.trace))
    let lookup = NameLookup(
      client: client, options: request.options, trust: request.trust.options,
      diagnostics: diagnostics)
    return BaselineProof(for: request, lookup: lookup)
  }

  /// `nil` if Ctrl-C cut it short.
  private func take(_ request: Request, on route: Series.Route, progress: () -> Void)
    throws(Failure) -> Sample?
  {
    context.waitForTurn()
    let transport = transport(for: route)
    let client = try context.makeClient(transport, notes.log(tracingTo: context.log))
    defer { client.finish() }
    transport.forgetAnswers()
    // This reads /etc/hosts before the clock starts.
    _ = try client.firstHop(of: request)
    let names = client.nameService(for: request.options, trust: request.trust.options)
    if route == .cached {
      for (name, resolution) in answers {
        names.answers.remember(resolution, for: name, at: Clock.now)
      }
    }
    let time = Clock.wall
    guard var sample = try client.takeSample(request, options: diagnostics, progress: progress)
    else {
      return nil
    }
    sample.time = time
    if route == .httpdns { answers.merge(names.answers.remembered) { _, new in new } }
    sample.record.failure = sample.record.failure ?? routeMismatch(of: sample.record, from: route)
    // Thousands of samples are kept, and nothing reads these once the checks have.
    for index in sample.record.hops.indices {
      sample.record.hops[index].attempts.removeAll {
        $0.outcome.map { $0.wasRefused || $0.wasCut } != true
      }
      sample.record.hops[index].certificate = nil
      sample.record.hops[index].verifiedChain = []
      sample.record.hops[index].response?.headers.removeAll {
        !$0.name.equalsIgnoringCase("Retry-After")
      }
    }
    return sample
  }

  /// The failure for a sample whose address did not come from its route's source.
  private func routeMismatch(of record: TransferRecord, from route: Series.Route) -> Failure? {
    guard route != .direct, let first = record.hops.first?.candidate else { return nil }
    // The fallback is off here, so this is the answer of a `system` resolver in the chain.
    if first.source == .system {
      return Failure(.couldNotResolveHost, "The lookup fell back to system DNS")
    }
    // A hosts file has no TTL, and is never cached.
    guard route == .cached, first.source == .httpdns, first.timeToLive != nil else { return nil }
    return Failure(.couldNotResolveHost, "No cached address served, so it was looked up again")
  }
}
