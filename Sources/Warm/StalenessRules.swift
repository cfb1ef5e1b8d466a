import Base

/// Decides about a connection that an earlier call has left open. It is a value, and is told the time.
///
/// Such a connection may have died without a sign: its server may be closing it just now, or a NAT may
/// have forgotten it. A safe request is repeated on a new connection once the old one ends, so that end
/// only has to come soon. An unsafe request may be neither repeated nor lost, so it never gets such a
/// connection, however lately that was used.
struct StalenessRules {
  enum Verdict {
    case keepWatching
    /// Its peer has answered in this call.
    case alive
    /// What was sent on it has not been acknowledged. The other old ones are then suspect too.
    case forgotten
  }

  /// An acknowledgement may take this long, and four round trips more. That allows for a lost packet.
  private static let acknowledgementWait: Seconds = 0.5
  /// The kernel counts the silence in ticks of up to 10 ms.
  private static let tick: Seconds = 0.01

  private let callStarted: Seconds
  private var unacknowledgedSince: Seconds?

  init(callStarted: Seconds) { self.callStarted = callStarted }

  /// Whether to end it before the call's first request. One with unread bytes has been closed, or is out
  /// of step.
  static func retires(_ state: OpenConnection.State, beforeUnsafeRequest: Bool) -> Bool {
    state.isReadable || beforeUnsafeRequest
  }

  mutating func judge(_ state: OpenConnection.State, at now: Seconds) -> Verdict {
    guard state.silence > now - callStarted - Self.tick else { return .alive }
    guard state.awaitsAcknowledgement else {
      unacknowledgedSince = nil
      // An answer within the first tick cannot be told from the silence before the call.
      return state.silence > now - callStarted + Self.tick ? .keepWatching : .alive
    }
    let since = unacknowledgedSince ?? now
    unacknowledgedSince = since
    return now - since >= Self.acknowledgementWait + 4 * state.roundTrip
      ? .forgotten : .keepWatching
  }
}
