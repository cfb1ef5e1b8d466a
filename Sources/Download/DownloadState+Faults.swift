import Base

/// What follows when a connection ends or falls silent.
extension DownloadState {
  /// How long a connection may be silent while another address could do its work, and otherwise.
  private static let silenceLimits: (withAlternative: Seconds, alone: Seconds) = (5, 30)

  mutating func end(_ index: Int, _ ending: Ending, at now: LoopTime) -> [Action] {
    let connection = remove(index, at: now)
    switch ending {
    case .clean:
      learnSize(from: connection)
      guard connection.gained == 0 || !connection.range.isEmpty, held.count != size else {
        return []
      }
      let failure = Failure(.partialFile, "The response ended at byte \(connection.position)")
      return broke(connection, failure, retryAfter: nil, at: now)
    case .broken(let failure, let retryAfter):
      return broke(connection, failure, retryAfter: retryAfter, at: now)
    case .refused(let failure): return refused(connection, failure, at: now)
    case .unjoinable(let failure): return setAside(connection, failure, at: now)
    case .overran(let failure):
      guard rules.canTakeBytesBack else { return stop(with: .fail(failure), at: now) }
      let end = connection.range.lowerBound
      withdraw(end - connection.gained..<end)
      return setAside(connection, failure, at: now)
    }
  }

  mutating func dropStalled(at now: LoopTime) -> [Action] {
    guard let index = connections.firstIndex(where: { $0.silence(at: now) >= silenceLimit(of: $0) })
    else { return [] }
    let limit = Int(silenceLimit(of: connections[index]))
    let failure = Failure(.timedOut, "No byte has come for \(limit) seconds")
    return [.drop(connections[index].number)] + end(index, .broken(failure), at: now)
  }

  /// The last try is patient, so that a file which every address is slow to begin still arrives.
  private func silenceLimit(of connection: DownloadConnection) -> Seconds {
    let isLast = connections.count == 1 && tries.isLast(holding: held.count, under: rules)
    return hasAlternative(to: connection) && canGoOn && !isLast
      ? Self.silenceLimits.withAlternative : Self.silenceLimits.alone
  }

  /// False for a stream that has bytes to which no others can be joined.
  private var canGoOn: Bool { canJoin || rules.canTakeBytesBack || held.count == 0 }

  private func hasAlternative(to connection: DownloadConnection) -> Bool {
    others(than: connection).contains(where: \.isPromising)
  }

  private func others(than connection: DownloadConnection) -> [DownloadSources.Source] {
    (connection.isPinned ? addresses : connection.peers).filter { $0 != connection.address }
      .map { sources[$0] }
  }

  private mutating func blame(
    _ connection: DownloadConnection, for failure: Failure, at now: LoopTime,
    _ change: (inout DownloadSources.Source) -> Void
  ) {
    guard connection.hasAddress else { return }
    sources[connection.address].failure = failure
    sources[connection.address].failedAt = now.running
    change(&sources[connection.address])
  }

  private mutating func broke(
    _ connection: DownloadConnection, _ failure: Failure, retryAfter: Seconds?, at now: LoopTime
  ) -> [Action] {
    guard held.count != size || startsAgain else { return [] }
    let kept = connections.count { $0.hasAddress && $0.address == connection.address }
    blame(connection, for: failure, at: now) { source in
      guard connection.gained == 0 else { return }
      // A server that allows one connection has not failed by refusing a second.
      if kept == 0 { source.fruitlessTries += 1 }
      source.connectionLimit = kept
    }
    return retry(after: connection, failure, retryAfter: retryAfter, at: now)
  }

  private mutating func refused(
    _ connection: DownloadConnection, _ failure: Failure, at now: LoopTime
  ) -> [Action] {
    blame(connection, for: failure, at: now) { $0.hasRefused = true }
    var usedOldLink = wasRedirected
    if case .typedURL = connection.place { usedOldLink = false }
    guard connections.isEmpty else {
      // An address that has served this link and now refuses it shows that the link has expired.
      let hasServed = sources[connection.address].bytes > 0
      needsNewLink = needsNewLink || (usedOldLink && hasServed)
      return []
    }
    if usedOldLink {
      addresses = []
      return []
    }
    guard hasResponse, others(than: connection).contains(where: { !$0.hasRefused }) else {
      return stop(with: .fail(failure), at: now)
    }
    return retry(after: connection, failure, retryAfter: nil, at: now)
  }

  /// The held bytes are given up only when no address is left that may continue them.
  private mutating func setAside(
    _ connection: DownloadConnection, _ failure: Failure, at now: LoopTime
  ) -> [Action] {
    let wasKnown = sources[connection.address].hasOtherVersion
    blame(connection, for: failure, at: now) { $0.hasOtherVersion = true }
    if dissenter.isEmpty { dissenter = [connection.address] }
    guard connections.isEmpty else { return [] }
    // A response with the whole file cannot be mended by asking for the whole file again and again.
    guard connection.asked != nil else {
      startsAgain = true
      return retry(after: connection, failure, retryAfter: nil, at: now)
    }
    let hasHope = others(than: connection).contains { !$0.isSetAside && $0.fruitlessTries < 2 }
    guard wasKnown || !hasHope else { return [] }
    guard rules.canTakeBytesBack else {
      return stop(with: .fail(tries.firstFailure ?? failure), at: now)
    }
    startsAgain = true
    sources.forgetVersions()
    let warning = Failure(failure.code, "\(failure.message), so the download starts again")
    return [.warn(warning, at: connection.address, wait: 0)]
  }

  private mutating func retry(
    after connection: DownloadConnection, _ failure: Failure, retryAfter: Seconds?, at now: LoopTime
  ) -> [Action] {
    guard connections.isEmpty else {
      return connection.isAccepted ? [.warn(failure, at: connection.address, wait: 0)] : []
    }
    tries.firstFailure = tries.firstFailure ?? failure
    guard canGoOn,
      let wait = tries.fail(
        holding: held.count,
        hasAlternative: hasAlternative(to: connection),
        retryAfter: retryAfter, under: rules, at: now.running)
    else { return stop(with: .fail(failure), at: now) }
    // The host behind the redirect may be gone, and the typed URL may lead to another by now.
    if wasRedirected, connection.gained == 0, !connection.isPinned { addresses = [] }
    return [.warn(failure, at: connection.address, wait: wait)]
  }
}
