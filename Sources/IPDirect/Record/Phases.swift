import Base

/// When a hop reached each stage, on `Clock.now`; `nil` if it never did.
package struct Timestamps {
  package var started: Seconds
  /// Its turn came, which `--parallel-max-host` can delay.
  package var admitted: Seconds?
  package var resolved: Seconds?
  package var connected: Seconds?
  /// The handshake, if there is one, is done, and the request can go.
  package var ready: Seconds?
  /// The last byte of the request's body was sent. Set only under `recordsDetails`.
  package var sent: Seconds?
  /// When the hop's last response began. `100 Continue` and a challenge for credentials do not
  /// count.
  package var firstByte: Seconds?
  package var ended: Seconds

  package init(started: Seconds) {
    self.started = started
    self.ended = started
  }

  /// Makes these the times of the whole hop, whose `earlier` try lost its connection. The time on that
  /// connection counts as waiting for the response, and not as a slow lookup.
  package mutating func follow(_ earlier: Timestamps) {
    let lost = started - (earlier.resolved ?? earlier.started)
    started = earlier.started
    admitted = earlier.admitted
    resolved? -= lost
    connected? -= lost
    ready? -= lost
  }
}

package enum Phase: String, CaseIterable, Sendable {
  case dns, connect, tls, wait, transfer, ttfb, total

  /// The lengths that add up to `total`.
  package static let parts: [Phase] = [.dns, .connect, .tls, .wait, .transfer]
}

/// The lengths of the phases. One that was never reached has none, and one that failed lasts until
/// the failure, so that they are never negative and always add up.
package struct Phases {
  private var lengths: [Phase: Seconds] = [:]

  package subscript(phase: Phase) -> Seconds? { lengths[phase] }

  package init(_ hops: [Timestamps]) {
    guard let first = hops.first, let last = hops.last else { return }
    for hop in hops {
      var start = hop.started
      for (phase, mark) in zip(
        Phase.parts, [hop.resolved, hop.connected, hop.ready, hop.firstByte, nil])
      {
        let end = max(start, min(mark ?? hop.ended, hop.ended))
        lengths[phase, default: 0] += end - start
        start = end
        if mark == nil { break }
      }
    }
    lengths[.ttfb] = last.firstByte.map { $0 - first.started }
    lengths[.total] = last.ended - first.started
  }
}

extension HopRecord {
  package var phases: Phases { Phases([timestamps]) }
}

extension TransferRecord {
  /// Summed over the hops.
  package var phases: Phases { Phases(hops.map(\.timestamps)) }
}
