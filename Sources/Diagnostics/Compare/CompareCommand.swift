import Base
import Connect
import HTTPDNS
import IPDirect
import Resolve
import TLS

/// Runs `--compare` on one URL. Each sample has a transport and a client of its own, so that it
/// inherits no connection, TLS session or cookie from another.
package final class CompareCommand {
  private let context: DiagnosticContext
  private let status: StatusLine
  private let resolverTrust = ResolverTrust(keepsAuthorities: true)
  private var notes: [String] = []
  /// What the `httpdns` route last learned, for the `cached` route to start from.
  private var answers: [Hostname: Resolution] = [:]

  private var diagnostics: DiagnosticOptions { context.options }

  private init(_ context: DiagnosticContext, status: StatusLine) {
    self.context = context
    self.status = status
  }

  /// Throws if a route never worked, or a check failed.
  package static func run(_ context: DiagnosticContext, makeRequest: () throws(Failure) -> Request)
    throws(Failure)
  {
    try context.runWithRetries { status throws(Failure) in
      try CompareCommand(context, status: status).compare(makeRequest: makeRequest)
    }
  }

  /// A warning would be printed once for each sample, so it becomes a note of the report.
  private func makeSampleClient() throws(Failure) -> Client {
    let log = Log(
      warn: { [self] in if !notes.contains($0) { notes.append($0) } }, trace: context.log.trace)
    return try context.makeClient(Transport(resolverTrust: resolverTrust), log)
  }

  private func compare(makeRequest: () throws(Failure) -> Request) throws(Failure) -> Comparison {
    let request = try makeRequest()
    try request.checkRepeatable(by: "--compare", allowsUnsafe: diagnostics.repeatsUnsafe)
    try checkRoutesDiffer(try context.makeClient(Transport(), Log()).firstHop(of: request))
    let baseline = try Resolver.baseline(diagnostics.baseline)
    // The warm-up loads the CAs for all samples. Otherwise `httpdns` would load them twice, and
    // that time would count as its lookup.
    let trust = request.trust
    trust.keepsAuthorities = true
    let runs = diagnostics.runs ?? DiagnosticOptions.defaultRuns
    var series = Series.Route.allCases.map { Series(route: $0) }
    var completed = 0
    // Round 0 is the warm-up. It goes in order, since `cached` needs an answer from `httpdns`.
    for round in 0...runs {
      for index in round == 0 ? Array(series.indices) : series.indices.shuffled() {
        let route = series[index].route
        if round == 0, route == .cached { series[index].skipReason = reasonCachingIsSkipped }
        guard series[index].skipReason == nil, !Signals.wasInterrupted else { continue }
        var request = try makeRequest()
        request.trust = trust
        request.options.dns = options(
          request.options.dns, for: route, baseline, isWarmUp: round == 0)
        let sample = try take(request, on: route, client: try makeSampleClient()) {
          status.show("Comparing", done: completed, of: runs)
        }
        if let sample, round > 0 { series[index].samples.append(sample) }
      }
      if Signals.wasInterrupted { break }
      completed = round
    }
    if Signals.wasInterrupted {
      notes.insert("Interrupted after \(completed) of \(runs.counting("round")).", at: 0)
    }
    return Comparison(
      url: request.url, runs: completed, series: series, checks: diagnostics.checks,
      extraNotes: notes, wasInterrupted: Signals.wasInterrupted)
  }

  /// If the name does not go to HTTPDNS, the three routes are the same, and any difference is
  /// noise.
  private func checkRoutesDiffer(_ hop: FirstHop) throws(Failure) {
    let cause: String
    switch hop.route {
    case .httpdns:
      if let proxy = hop.proxy { notes.append("Every route goes through the proxy \(proxy).") }
      return
    case .system(_, let reason):
      cause = "\(hop.host) is left to system DNS (\(reason))"
    case .known(_, .pinned):
      cause = "--ip or --resolve gives every route the same address (--probe times given addresses)"
    case .known(_, .proxy):
      cause =
        hop.proxy.map { "the proxy \($0) resolves the name (add --tunnel-ip, or --noproxy '*')" }
        ?? "a Unix socket needs no address"
    case .known: cause = "\(hop.host) needs no lookup"
    }
    throw Failure(.usage, "--compare has nothing to compare: \(cause)")
  }

  private var reasonCachingIsSkipped: String? {
    answers.first { $0.value.timeToLive == 0 }.map {
      "the answer for \($0.key) has a TTL of 0, so it is never cached"
    }
  }

  private func options(
    _ given: DNSOptions, for route: Series.Route, _ baseline: Resolver, isWarmUp: Bool
  ) -> DNSOptions {
    guard route != .direct else { return given.asBaseline(baseline) }
    var options = given
    options.refreshes = true
    options.fallsBack = false
    options.allowsExpired = false
    // The warm-up leaves on disk which resolvers and addresses work. Timed samples only read that.
    options.writesCache = isWarmUp
    return options
  }

  /// `nil` if Ctrl-C cut it short.
  private func take(
    _ request: Request, on route: Series.Route, client: Client, progress: () -> Void
  )
    throws(Failure) -> Sample?
  {
    defer { client.finish() }
    // This reads /etc/hosts before the clock starts.
    _ = try client.firstHop(of: request)
    let names = client.nameService(for: request.options, trust: request.trust.options)
    if route == .cached {
      for (name, resolution) in answers {
        names.answers.remember(resolution, for: name, at: Clock.now)
      }
    }

    let taken: [Sample?] = try client.loop.runBatch(
      of: 1, progress: { _ in progress() },
      start: { _, done in
        client.sample(request, checks: diagnostics.checks, completion: done)
      })
    guard var sample = taken[0] else {
      client.cancelTransfers(.interruption)
      return nil
    }
    if route == .httpdns { answers.merge(names.answers.remembered) { _, new in new } }
    sample.record.failure = sample.record.failure ?? routeMismatch(of: sample.record, from: route)
    // Thousands of samples are kept, and nothing reads these once the checks have.
    for index in sample.record.hops.indices {
      sample.record.hops[index].attempts = []
      sample.record.hops[index].certificate = nil
      sample.record.hops[index].response?.headers = []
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
