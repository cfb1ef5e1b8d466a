import Base

/// How each resolver did lately, so that the next process need not find out again.
package final class ResolverHealth {
  /// From best to worst.
  package enum State: String, CaseIterable {
    case answered
    /// Still silent when a later resolver answered.
    case lagged
    case failed
    case silent
  }

  private struct Note {
    let state: State
    /// How long it took, or was waited for.
    let latency: Seconds
    /// How long it took when it last answered.
    let usual: Seconds
    let made: Seconds
  }

  /// How long a resolver may be silent before the next one starts.
  package static let patience: Seconds = 0.25
  private static let troubleMemory: Seconds = 300
  private static let latencyMemory: Seconds = 86400

  private let directory: CacheDirectory?
  private let scope: Bytes
  private var notes: [Bytes: Note?] = [:]

  /// `scope` names the way to the resolvers: interface and proxy.
  package init(directory: CacheDirectory?, scope: Bytes) {
    (self.directory, self.scope) = (directory, scope)
  }

  /// Troubled resolvers last, and none dropped. The rest keep their order unless `fastestFirst`.
  package func order(_ resolvers: [Resolver], fastestFirst: Bool) -> [Resolver] {
    guard resolvers.count > 1 else { return resolvers }
    var worst = 0
    let ranks = resolvers.map { resolver in
      let note = note(on: resolver)
      // The system's resolver and a hosts file are never slow, and must not jump the queue for that.
      guard case .network = resolver.kind else { return (worst, Seconds(0)) }
      let trouble = State.allCases.firstIndex(of: note?.state ?? .answered) ?? 0
      worst = max(worst, trouble)
      let latency = note?.state == .answered ? note?.latency : nil
      return (trouble, fastestFirst ? latency ?? Self.patience : 0)
    }
    return resolvers.indices.sorted {
      (ranks[$0].0, ranks[$0].1, $0) < (ranks[$1].0, ranks[$1].1, $1)
    }
    .map { resolvers[$0] }
  }

  /// How long resolvers that were all down a moment ago get to show that they are back. `nil` if
  /// any may be up: one that had less than a second, and less than `limit`, had no fair chance.
  package func grace(for resolvers: [Resolver], limit: Seconds) -> Seconds? {
    let notes = resolvers.compactMap(note)
    guard notes.count == resolvers.count, notes.contains(where: { $0.state == .silent }),
      notes.allSatisfy({
        $0.state == .failed || ($0.state == .silent && $0.latency >= 0.9 * min(limit, 1))
      }
      )
    else { return nil }
    return notes.reduce(Self.patience) { max($0, 2 * $1.usual) }
  }

  package func record(_ state: State, after latency: Seconds, for resolver: Resolver) {
    guard case .network = resolver.kind else { return }
    // A run of many lookups need not write the same news each time.
    if let known = note(on: resolver), known.state == state,
      state == .silent ? latency <= known.latency : Clock.now - known.made < 10
    {
      return
    }
    let usual = state == .answered ? latency : (notes[resolver.identity] ?? nil)?.usual ?? 0
    notes[resolver.identity] = Note(state: state, latency: latency, usual: usual, made: Clock.now)
    directory?.write(
      key(resolver),
      [
        "state": .string(state.rawValue), "ms": .integer(latency.wholeMilliseconds),
        "usual_ms": .integer(usual.wholeMilliseconds),
      ])
  }

  private func note(on resolver: Resolver) -> Note? {
    let note = notes[resolver.identity] ?? stored(resolver)
    notes[resolver.identity] = note
    guard let note else { return nil }
    let memory = note.state == .answered ? Self.latencyMemory : Self.troubleMemory
    return Clock.now - note.made < memory ? note : nil
  }

  private func stored(_ resolver: Resolver) -> Note? {
    guard let entry = directory?.read(key(resolver)), let latency = entry.value["ms"].integer,
      let state = entry.value["state"].string.flatMap(State.init)
    else { return nil }
    return Note(
      state: state, latency: Seconds(latency) / 1000,
      usual: Seconds(entry.value["usual_ms"].integer ?? 0) / 1000, made: Clock.now - entry.age)
  }

  private func key(_ resolver: Resolver) -> Bytes { "resolver\n\(scope)\n\(resolver.identity)" }
}
