import Base

/// How each resolver did in recent lookups, kept on disk so that later runs avoid the failed ones.
///
/// The chain reads it for its order, and writes to it as resolvers answer or fail. A `NameService`
/// owns it.
package final class ResolverHealth {
  /// From best to worst.
  package enum State: String, CaseIterable {
    case answered
    /// Still silent when a later resolver answered.
    case lagged
    case failed
    case silent
  }

  private struct LastResult {
    let state: State
    /// How long it took, or was waited for.
    let latency: Seconds
    /// How long it took when it last answered.
    let lastAnswerLatency: Seconds
    let recordedAt: Seconds
  }

  /// How long a resolver may be silent before the next one starts.
  package static let hedgeDelay: Seconds = 0.25
  private static let failureLifetime: Seconds = 300
  /// How long an outage shortens the wait of plain HTTP. A resolver that is back but slow would
  /// otherwise lose to system DNS for the whole `failureLifetime`, and nothing would notice.
  private static let unverifiedOutageLifetime: Seconds = 10
  private static let latencyLifetime: Seconds = 86400
  private static let statusesThatPause = [429, 503]

  private let directory: CacheDirectory?
  private let scope: Bytes
  private var records: [Bytes: LastResult?] = [:]
  private var pauses: [Bytes: (status: Int, end: Seconds)?] = [:]

  /// `scope` names the interface and the proxy through which the resolvers are reached.
  package init(directory: CacheDirectory?, scope: Bytes) {
    self.directory = directory
    self.scope = scope
  }

  /// Puts unhealthy resolvers last, and drops none. The rest keep their order unless
  /// `fastestFirst`.
  package func order(_ resolvers: [Resolver], fastestFirst: Bool) -> [Resolver] {
    guard resolvers.count > 1 else { return resolvers }
    var worst = 0
    let ranks = resolvers.map { resolver in
      let record = record(on: resolver)
      // The system's resolver and a hosts file have no record. They stay behind the resolvers that
      // the user put before them.
      guard case .network = resolver.kind else { return (worst, Seconds(0)) }
      let severity = State.allCases.firstIndex(of: record?.state ?? .answered) ?? 0
      worst = max(worst, severity)
      let latency = record?.state == .answered ? record?.latency : nil
      return (severity, fastestFirst ? latency ?? Self.hedgeDelay : 0)
    }
    return resolvers.indices.sorted {
      (ranks[$0].0, ranks[$0].1, $0) < (ranks[$1].0, ranks[$1].1, $1)
    }
    .map { resolvers[$0] }
  }

  /// How long to wait for resolvers that were all down in a recent lookup, before a stale answer or
  /// system DNS is used. `nil` if any may be up. A resolver counts as down only if it failed, or
  /// was silent for a second or for `limit`.
  package func outageWait(for resolvers: [Resolver], limit: Seconds, isVerified: Bool = true)
    -> Seconds?
  {
    let records = resolvers.compactMap(record).filter {
      isVerified || $0.state != .silent || Clock.now - $0.recordedAt < Self.unverifiedOutageLifetime
    }
    guard records.count == resolvers.count, records.contains(where: { $0.state == .silent }),
      records.allSatisfy({
        $0.state == .failed || ($0.state == .silent && $0.latency >= 0.9 * min(limit, 1))
      }
      )
    else { return nil }
    return records.reduce(Self.hedgeDelay) { max($0, 2 * $1.lastAnswerLatency) }
  }

  package func record(_ state: State, after latency: Seconds, for resolver: Resolver) {
    guard case .network = resolver.kind else { return }
    // A run of many lookups need not write the same state each time, and a short silence says less
    // than a long one.
    if let known = record(on: resolver), known.state == state {
      let isRecent = Clock.now - known.recordedAt < Self.unverifiedOutageLifetime
      let isShorter = latency < 0.9 * min(known.latency, 1)
      guard state == .silent ? !isShorter && (!isRecent || latency > known.latency) : !isRecent
      else { return }
    }
    let lastAnswerLatency =
      state == .answered ? latency : (records[resolver.identity] ?? nil)?.lastAnswerLatency ?? 0
    records[resolver.identity] = LastResult(
      state: state, latency: latency, lastAnswerLatency: lastAnswerLatency, recordedAt: Clock.now)
    directory?.write(
      key(resolver),
      [
        "state": .string(state.rawValue), "ms": .integer(latency.wholeMilliseconds),
        "usual_ms": .integer(lastAnswerLatency.wholeMilliseconds),
      ])
  }

  /// Takes in a response with `Retry-After`. A resolver that is too busy gets no query for that long, but
  /// for five minutes at most.
  package func pause(_ resolver: Resolver, for wait: Seconds, after status: Int) {
    guard Self.statusesThatPause.contains(status) else { return }
    let wait = min(wait, Self.failureLifetime)
    pauses[resolver.identity] = (status, Clock.now + wait)
    directory?.write(
      pauseKey(resolver), ["status": .integer(status), "ms": .integer(wait.wholeMilliseconds)])
  }

  /// Set while the resolver is not to be asked: the error that it gave.
  package func pauseError(of resolver: Resolver) -> LookupError? {
    let pause = pauses[resolver.identity] ?? storedPause(resolver)
    pauses[resolver.identity] = pause
    return pause.flatMap { Clock.now < $0.end ? .httpStatus($0.status) : nil }
  }

  private func storedPause(_ resolver: Resolver) -> (status: Int, end: Seconds)? {
    guard let entry = directory?.read(pauseKey(resolver)),
      let status = entry.value["status"].integer,
      let length = entry.value["ms"].integer
    else { return nil }
    return (status, Clock.now - entry.age + Seconds(length) / 1000)
  }

  private func pauseKey(_ resolver: Resolver) -> Bytes { "pause\n" + key(resolver) }

  private func record(on resolver: Resolver) -> LastResult? {
    let record = records[resolver.identity] ?? stored(resolver)
    records[resolver.identity] = record
    guard let record else { return nil }
    let lifetime = record.state == .answered ? Self.latencyLifetime : Self.failureLifetime
    return Clock.now - record.recordedAt < lifetime ? record : nil
  }

  private func stored(_ resolver: Resolver) -> LastResult? {
    guard let entry = directory?.read(key(resolver)), let latency = entry.value["ms"].integer,
      let state = entry.value["state"].string.flatMap(State.init)
    else { return nil }
    return LastResult(
      state: state, latency: Seconds(latency) / 1000,
      lastAnswerLatency: Seconds(entry.value["usual_ms"].integer ?? 0) / 1000,
      recordedAt: Clock.now - entry.age)
  }

  private func key(_ resolver: Resolver) -> Bytes { "resolver\n\(scope)\n\(resolver.identity)" }
}
