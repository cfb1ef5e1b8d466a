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
    let latency: Seconds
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
    let ranks = resolvers.map { resolver in
      let note = note(on: resolver)
      let trouble = State.allCases.firstIndex(of: note?.state ?? .answered) ?? 0
      let latency = note?.state == .answered ? note?.latency : nil
      return (trouble, fastestFirst ? latency ?? Self.patience : 0)
    }
    return resolvers.indices.sorted {
      (ranks[$0].0, ranks[$0].1, $0) < (ranks[$1].0, ranks[$1].1, $1)
    }
    .map { resolvers[$0] }
  }

  /// Whether asking would most likely mean the whole timeout again, and for nothing.
  package func areAllDown(_ resolvers: [Resolver]) -> Bool {
    let states = resolvers.map { note(on: $0)?.state }
    return states.contains(.silent) && states.allSatisfy { $0 == .silent || $0 == .failed }
  }

  package func record(_ state: State, after latency: Seconds, for resolver: Resolver) {
    guard case .network = resolver.kind else { return }
    // A run of many lookups need not write the same news each time.
    if let known = note(on: resolver), known.state == state, Clock.now - known.made < 10 { return }
    notes[resolver.identity] = Note(state: state, latency: latency, made: Clock.now)
    directory?.write(
      key(resolver), ["state": .string(state.rawValue), "ms": .integer(latency.wholeMilliseconds)])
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
    return Note(state: state, latency: Seconds(latency) / 1000, made: Clock.now - entry.age)
  }

  private func key(_ resolver: Resolver) -> Bytes { "resolver\n\(scope)\n\(resolver.identity)" }
}
