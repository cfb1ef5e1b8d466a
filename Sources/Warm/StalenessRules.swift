import Base

/// Decides about a connection that an earlier call has left open. It is a value, and is told the time.
///
/// Such a connection may have died without a sign: its server may be closing it just now, or a NAT may
/// have forgotten it. libcurl repeats a safe request on a new connection once the old one ends, so that
/// end only has to come soon. An unsafe request is never repeated, so it must not meet such a connection.
struct StalenessRules {
  enum Verdict {
    case keepWatching
    /// Its peer has answered in this call.
    case alive
    /// End it before anything is sent on it.
    case retire
    /// What was sent on it has not been acknowledged. The other old ones are then suspect too.
    case forgotten
  }

  /// An unsafe request takes a connection only if it was in use this short a time ago. No server closes
  /// an idle connection so soon.
  static let justUsed: Seconds = 0.5
  /// An acknowledgement may take this long, and four round trips more. That allows for a lost packet.
  static let acknowledgementWait: Seconds = 0.5
  /// The kernel counts the silence in ticks of up to 10 ms.
  private static let tick: Seconds = 0.01

  private let sendsUnsafeRequest: Bool
  private let callStarted: Seconds
  private var unacknowledgedSince: Seconds?

  init(sendsUnsafeRequest: Bool, callStarted: Seconds) {
    self.sendsUnsafeRequest = sendsUnsafeRequest
    self.callStarted = callStarted
  }

  /// Before the call's first request. A connection with unread bytes has been closed or is out of step.
  func retiresAtStart(_ state: OpenConnection.State) -> Bool {
    state.isReadable || (sendsUnsafeRequest && state.silence > Self.justUsed)
  }

  mutating func judge(_ state: OpenConnection.State, at now: Seconds) -> Verdict {
    guard state.silence > now - callStarted + Self.tick || state.awaitsAcknowledgement else {
      return .alive
    }
    guard state.silence > now - callStarted - Self.tick else { return .alive }
    guard state.awaitsAcknowledgement else {
      return sendsUnsafeRequest && state.silence > Self.justUsed ? .retire : .keepWatching
    }
    let since = unacknowledgedSince ?? now
    unacknowledgedSince = since
    return now - since >= Self.acknowledgementWait + 4 * state.roundTrip
      ? .forgotten : .keepWatching
  }
}
