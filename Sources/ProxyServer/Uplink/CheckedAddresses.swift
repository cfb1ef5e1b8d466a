import Base
import HTTPDNS
import IPDirect

/// For each name, the address that its tunnels to port 443 go to. It is a value, and is told the
/// time.
struct CheckedAddresses {
  /// For an address without a TTL, and for one that is only the best of those that did not pass. A
  /// better one may be there soon. An address that lasts longer is checked again after this time.
  static let shortLifetime: Seconds = 30

  private var entries = ExpiringMap<Bytes, (candidate: Candidate, checked: Seconds)>(limit: 4096)

  func candidate(for host: Bytes, at now: Seconds) -> Candidate? {
    entries.value(for: host, at: now)?.candidate
  }

  /// Its server may have changed since, and only the program would see that.
  func isDueForCheck(_ host: Bytes, at now: Seconds) -> Bool {
    entries.value(for: host, at: now).map { now - $0.checked >= Self.shortLifetime } ?? false
  }

  /// Whether an address that has not passed may serve later tunnels too. One from system DNS, or with a
  /// certificate for another name, may be the hijacker's while a resolver is down for a moment.
  static func isWorthKeeping(_ attempt: AttemptRecord, for host: Bytes) -> Bool {
    attempt.candidate.source != .fallback && attempt.certificate?.covers(host) != false
  }

  mutating func remember(_ candidate: Candidate, for host: Bytes, hasPassed: Bool, at now: Seconds)
  {
    let timeToLive = candidate.source == .stale ? nil : candidate.timeToLive.map(Seconds.init)
    let lifetime = min(timeToLive ?? Self.shortLifetime, hasPassed ? .infinity : Self.shortLifetime)
    entries.set((candidate, now), for: host, until: now + lifetime)
  }

  mutating func forget(_ host: Bytes) { entries.remove(host) }

  /// The address to use when none has passed a handshake, so that the program can judge it.
  ///
  /// It must have accepted TCP. Nothing has verified it, so the rules are those of plain HTTP: it is
  /// never stale, and system DNS stands in only if no resolver gave an address. A certificate for the
  /// name comes first, as from a private CA, and one for another name comes last.
  static func best(among attempts: [AttemptRecord], for host: Bytes) -> AttemptRecord? {
    func rank(_ attempt: AttemptRecord) -> Int {
      attempt.certificate.map { $0.covers(host) ? 0 : 2 } ?? 1
    }
    let usable = attempts.filter { attempt in
      switch attempt.candidate.source {
      case .stale: false
      case .fallback: attempts.allSatisfy { $0.candidate.source == .fallback }
      case .system: !attempt.candidate.isSecondOpinion
      case .pinned, .proxy, .literal, .cache, .httpdns: true
      }
    }
    return usable.filter(\.hasConnected).min { rank($0) < rank($1) }
  }
}
