import Base

/// Which requests to start.
extension DownloadState {
  /// Further connections are opened only if the rest would take longer than this.
  private static let worthSplitting: Seconds = 2
  /// From then on, a connection is helped if its own rest would take longer than this.
  private static let worthHelping: Seconds = 0.5
  private static let leastShare = 64 << 10
  /// By this factor one connection is far slower than another.
  private static let farSlower = 10.0
  /// An address that no other can help is given up after so long, if its rest would take so much longer.
  private static let worthLeaving: (after: Seconds, timeLeft: Seconds) = (5, 120)
  /// How long a broken address gets no further connection.
  private static let restAfterBreak: Seconds = 1

  /// `nil` while the size is unknown, or no response is under way.
  func timeLeft(at now: LoopTime) -> Seconds? {
    let speeds = connections.filter(\.isAccepted).map { $0.speedSoFar(at: now) }
    guard let size, !speeds.isEmpty else { return nil }
    return Double(size - held.count) / speeds.reduce(0, +)
  }

  mutating func plan(at now: LoopTime) -> [Action] {
    guard !isOver else { return [] }
    tries.noteStart(holding: held.count, at: now.running)
    if hasResponse, !startsAgain, held.count == size {
      // One that has brought its last byte may still turn out to have too many.
      return connections.contains(where: \.isAccepted) ? [] : stop(with: .finish, at: now)
    }
    guard !connections.isEmpty else { return now.running < tries.nextStart ? [] : goOn(at: now) }
    if case let move = leaveSlowAddress(at: now), !move.isEmpty { return move }
    guard canJoin, hasResponse, size != nil, !isAtRateLimit(at: now) else { return [] }
    hasSplit = hasSplit || (speed(at: now) != nil && timeLeft(at: now) ?? 0 > Self.worthSplitting)
    var actions: [Action] = []
    while hasSplit, case let new = addConnections(at: now), !new.isEmpty { actions += new }
    return actions
  }

  /// The request that is made while no other is under way.
  private mutating func goOn(at now: LoopTime) -> [Action] {
    needsNewLink = false
    guard canJoin, held.count > 0, let gap = held.gaps(in: 0..<(size ?? .max)).first else {
      return [ask(.typedURL(avoiding: sources.troubled), for: nil, at: now)]
    }
    let proven = addresses.map { sources[$0] }.filter { $0.failure == nil && $0.bytes > 0 }
    if let fastest = proven.max(by: { $0.speed ?? 0 < $1.speed ?? 0 }) {
      return [ask(.address(fastest.address), for: gap, at: now)]
    }
    let avoided = sources.troubled
    let place: Place =
      addresses.isEmpty ? .typedURL(avoiding: avoided) : .finalURL(avoiding: avoided)
    return [ask(place, for: gap, at: now)]
  }

  /// For a stream, and for a file that the other addresses cannot continue. It tries one other address, and
  /// comes back if that is much slower.
  private mutating func leaveSlowAddress(at now: LoopTime) -> [Action] {
    guard moves < 2, let slow = connections.first,
      connections.allSatisfy({ $0.address == slow.address && !$0.wasHeldBack }),
      now.running - (slow.accepted ?? .infinity) >= Self.worthLeaving.after, let size,
      let speed = speed(at: now),
      timeLeft(at: now) ?? 0 > Self.worthLeaving.timeLeft, let gap = held.gaps(in: 0..<size).first
    else { return [] }
    let mayStartAgain = rules.canTakeBytesBack && held.count < size / 20
    let others = addresses.filter { $0 != slow.address }.map { sources[$0] }
    let next = others.first { source in
      !source.hasRefused && source.fruitlessTries == 0
        && (mayStartAgain || (canJoin && !source.hasOtherVersion))
        && source.speed.map { $0 > 2 * speed } ?? (moves == 0)
    }
    guard let next else { return [] }
    // Where parts can be joined, a further connection takes over without a pause.
    startsAgain = !canJoin || next.hasOtherVersion
    guard startsAgain || rules.connections == 1 else { return [] }
    moves += 1
    return dropAll(at: now) + [ask(.address(next.address), for: startsAgain ? nil : gap, at: now)]
  }

  private func speed(at now: LoopTime) -> Double? {
    let speeds = connections.compactMap { $0.speed(at: now) }
    return speeds.isEmpty ? nil : speeds.reduce(0, +)
  }

  private func isAtRateLimit(at now: LoopTime) -> Bool {
    guard let limit = rules.rateLimit else { return false }
    return speed(at: now) ?? .infinity > 0.75 * Double(limit)
  }

  // MARK: Further connections

  /// Asks for one range that nobody has, or else for parts of the range that will take longest.
  private mutating func addConnections(at now: LoopTime) -> [Action] {
    let helpers = freePlaces(at: now)
    guard let first = helpers.first, let size else { return [] }
    let claimed = ByteRanges(held.ranges + connections.map(\.range))
    if let gap = claimed.gaps(in: 0..<size).first { return [start(first.place, for: gap, at: now)] }
    let running = connections.compactMap { connection in
      connection.speed(at: now).map { (rest: rest(of: connection), speed: $0) }
    }
    guard
      let (rest, speed) = running.max(by: {
        Double($0.rest.count) / $0.speed < Double($1.rest.count) / $1.speed
      }), Double(rest.count) / speed > Self.worthHelping
    else { return [] }
    guard first.speed ?? 0 < Self.farSlower * speed else {
      return [start(first.place, for: rest, at: now)]
    }
    return share(rest, at: speed, among: helpers, at: now)
  }

  /// Divides the range so that all would finish together. An address of unknown speed counts as equal.
  private mutating func share(
    _ rest: Range<Int>, at speed: Double, among helpers: [(place: Place, speed: Double?)],
    at now: LoopTime
  ) -> [Action] {
    let total = helpers.reduce(speed) { $0 + ($1.speed ?? speed) }
    let shares = helpers.map { Int(Double(rest.count / 2) * ($0.speed ?? speed) / total) * 2 }
    guard shares.allSatisfy({ $0 >= Self.leastShare }), shares.reduce(0, +) < rest.count else {
      return helpers.count > 1 ? share(rest, at: speed, among: helpers.dropLast(), at: now) : []
    }
    var offset = rest.upperBound - shares.reduce(0, +)
    return zip(helpers, shares).map { helper, count in
      offset += count
      return start(helper.place, for: offset - count..<offset, at: now)
    }
  }

  private mutating func start(_ place: Place, for range: Range<Int>, at now: LoopTime) -> Action {
    if case .typedURL = place { needsNewLink = false }
    return ask(place, for: range, at: now)
  }

  /// Its range, up to the first part that another has been asked for.
  private func rest(of connection: DownloadConnection) -> Range<Int> {
    var shortened = connection
    for other in connections where !other.isAccepted { shortened.yield(other.range) }
    return shortened.range
  }

  /// A place for each connection that may still be opened, the best first, and the speed to expect there.
  private func freePlaces(at now: LoopTime) -> [(place: Place, speed: Double?)] {
    let room = rules.connections - connections.count
    guard room > 0 else { return [] }
    var candidates = addresses.map { address in
      let own = connections.filter { $0.hasAddress && $0.address == address }
      let source = sources[address]
      let speed = own.compactMap { $0.speed(at: now) }.max() ?? source.speed
      return (source: source, count: own.count, speed: speed)
    }
    let best = candidates.compactMap(\.speed).max()
    guard !needsNewLink else { return [(.typedURL(avoiding: []), best)] }
    candidates.removeAll { candidate in
      candidate.source.isSetAside || now.running - candidate.source.failedAt < Self.restAfterBreak
        || (candidate.speed ?? .infinity) * Self.farSlower < best ?? 0
    }
    var places: [(place: Place, speed: Double?)] = []
    // An address without a connection comes first, and then the one with the most speed for each.
    func rank(_ index: Int) -> (Int, Double) {
      let (_, count, speed) = candidates[index]
      return (count == 0 ? 1 : 0, (speed ?? best ?? 1) / Double(count + 1))
    }
    while places.count < room,
      let index = candidates.indices
        .filter({ candidates[$0].count < candidates[$0].source.connectionLimit })
        .max(by: { rank($0) < rank($1) })
    {
      candidates[index].count += 1
      places.append((.address(candidates[index].source.address), candidates[index].speed))
    }
    return places
  }
}
