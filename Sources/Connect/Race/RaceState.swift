import Base

/// Decides when each attempt of an `AddressRace` starts and ends. It is a value, and is told the time.
///
/// The next address starts when one fails, or `delay` after the latest started. An attempt is named by its
/// place in the order of the starts.
struct RaceState {
  enum Stage: Equatable {
    /// Leads to `won` or `over`.
    case open
    /// The others are still on the loop, which a libcurl callback may not change. Leads to `over`.
    case won(by: Int)
    case over(winner: Int?)
  }

  enum Event {
    /// They go ahead of those still waiting, because they are of another family or more recent.
    case entered([RaceEntry])
    case timerFired
    /// `mayBeTranslated` if it had no route, and may have a NAT64 address.
    case failed(Int, mayBeTranslated: Bool)
    /// `nil` if the network has no NAT64.
    case translated(RaceEntry?)
    case connected(Int)
    case stopped
  }

  enum Action: Equatable {
    case start(RaceEntry)
    case translate(RaceEntry)
    /// `wasSlow` if it started before the winner or has had its whole delay, and we were listening.
    case cancel(Int, wasSlow: Bool)
    case reportAllFailed
    case recordHealth(hadChoice: Bool)
  }

  /// The head start of other addresses over one that an earlier try has used. That one may still have
  /// an open connection, and would then win against any new one.
  private static let headStartOverTried: Seconds = 1

  private(set) var stage = Stage.open
  private let delay: Seconds
  private let tried: [IPAddress]
  private var attempts: [(entry: RaceEntry, started: LoopTime, hasFailed: Bool)] = []
  private var waiting: [RaceEntry] = []
  private var pendingTranslations = 0

  /// - Parameter tried: The addresses that earlier tries of the request went to, the latest last. They
  ///   come after all others, in that order.
  init(delay: Seconds, tried: [IPAddress]) {
    self.delay = delay
    self.tried = tried
  }

  var winner: Int? {
    switch stage {
    case .open: nil
    case .won(let winner): winner
    case .over(let winner): winner
    }
  }

  /// When `timerFired` is due, on the running clock.
  var timer: Seconds? {
    if case .won = stage, attempts.count > 1 { return 0 }
    guard stage == .open, let next = waiting.first, let latest = attempts.last else { return nil }
    let isHeldBack = triedRank(of: next) > triedRank(of: latest.entry)
    return latest.started.running + (isHeldBack ? max(delay, Self.headStartOverTried) : delay)
  }

  mutating func handle(_ event: Event, at now: LoopTime) -> [Action] {
    switch (stage, event) {
    case (.open, .entered(let entries)): return enter(entries, at: now)
    case (.open, .timerFired): return startNext(at: now)
    case (.open, .failed(let index, let mayBeTranslated)):
      attempts[index].hasFailed = true
      if mayBeTranslated { pendingTranslations += 1 }
      return (mayBeTranslated ? [.translate(attempts[index].entry)] : []) + startNext(at: now)
    case (.open, .translated(let entry)):
      pendingTranslations -= 1
      return enter(entry.map { [$0] } ?? [], at: now)
    case (.open, .connected(let index)):
      stage = .won(by: index)
      return []
    case (.open, .stopped), (.won, .stopped), (.won, .timerFired): return end(at: now)
    case (.won, _), (.over, _): return []
    }
  }

  private mutating func enter(_ entries: [RaceEntry], at now: LoopTime) -> [Action] {
    let all = entries + waiting
    waiting = tried.isEmpty ? all : all.sorted { triedRank(of: $0) < triedRank(of: $1) }
    return attempts.last?.hasFailed == false ? [] : startNext(at: now)
  }

  private mutating func startNext(at now: LoopTime) -> [Action] {
    guard !waiting.isEmpty else {
      return pendingTranslations == 0 && attempts.allSatisfy(\.hasFailed) ? [.reportAllFailed] : []
    }
    attempts.append((waiting.removeFirst(), now, false))
    return [.start(attempts[attempts.count - 1].entry)]
  }

  private mutating func end(at now: LoopTime) -> [Action] {
    stage = .over(winner: winner)
    // The next address starts by the running clock, by when we may have listened for less than the delay.
    let limit =
      winner.map { min(attempts[$0].started.listening, now.listening - delay / 2) } ?? now.listening
      - delay
    return attempts.indices.filter { $0 != winner && !attempts[$0].hasFailed }
      .map { .cancel($0, wasSlow: attempts[$0].started.listening <= limit) }
      + [.recordHealth(hadChoice: attempts.count + waiting.count > 1)]
  }

  /// Zero for an address that no earlier try has used, and highest for that of the latest.
  private func triedRank(of entry: RaceEntry) -> Int {
    tried.lastIndex { $0 == entry.address }.map { $0 + 1 } ?? 0
  }
}
