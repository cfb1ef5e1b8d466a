import Base
import HTTPDNS
import IPDirect
import TLS

/// Takes the samples for `--compare`. Each has an engine of its own, so that it inherits no
/// connection, TLS session or cookie from another.
final class CompareCommand {
  private let diagnostics: DiagnosticOptions
  private let status: StatusLine
  private let trace: Log
  private var notes: [String] = []
  /// What the `httpdns` route last learned, for the `cached` route to start from.
  private var answers: [Hostname: Resolution] = [:]

  private let resolverTrust = ResolverTrust(keepsAuthorities: true)

  init(_ diagnostics: DiagnosticOptions, log: Log, status: StatusLine) {
    self.diagnostics = diagnostics
    trace = log
    self.status = status
  }

  /// The engines' warnings would come once for each sample, so they become notes.
  private var log: Log {
    Log(warn: { [self] in if !notes.contains($0) { notes.append($0) } }, trace: trace.trace)
  }

  func run(
    makeRequest: () throws(Failure) -> Request, makeEngine: (Log) throws(Failure) -> Engine
  ) throws(Failure) -> Comparison {
    let request = try makeRequest()
    try request.checkRepeatable(by: "--compare", allowsUnsafe: diagnostics.repeatsUnsafe)
    try checkRoutesDiffer(try makeEngine(Log()).firstHop(of: request), request: request)
    let baseline = try Resolver.baseline(diagnostics.baseline)
    // The warm-up loads the CAs for all: `httpdns` would otherwise pay twice for what is no lookup.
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
        let sample = try take(request, on: route, engine: try makeEngine(log)) {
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

  /// Where HTTPDNS has no say, three routes would be one, and any difference would be noise.
  private func checkRoutesDiffer(_ hop: FirstHop, request: Request) throws(Failure) {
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
    _ request: Request, on route: Series.Route, engine: Engine, progress: () -> Void
  )
    throws(Failure) -> Sample?
  {
    defer { engine.finish() }
    // Reads /etc/hosts before the clock starts.
    _ = try engine.firstHop(of: request)
    let names = engine.names(for: request.options, trust: request.trust)
    names.resolverTrust = resolverTrust
    if route == .cached {
      for (name, resolution) in answers {
        names.answers.remember(resolution, for: name, at: Clock.now)
      }
    }
    var transfer: Transfer?
    let taken: [Sample?] = try engine.loop.runBatch(
      of: 1, progress: { _ in progress() },
      start: { _, done in
        transfer = engine.sample(request, checks: diagnostics.checks, completion: done)
      })
    guard var sample = taken[0] else {
      transfer?.cancel(.interruption)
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

  /// A sample that took another way than its route's must not be timed as that route.
  private func routeMismatch(of record: TransferRecord, from route: Series.Route) -> Failure? {
    guard route != .direct, let first = record.hops.first?.candidate else { return nil }
    if first.source == .system {
      return Failure(.couldNotResolveHost, "The lookup fell back to system DNS")
    }
    // A hosts file has no TTL, and is never cached.
    guard route == .cached, first.source == .httpdns, first.timeToLive != nil else { return nil }
    return Failure(.couldNotResolveHost, "No cached address served, so it was looked up again")
  }
}
