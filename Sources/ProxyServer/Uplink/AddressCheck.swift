import Base
import Curl
import HTTPDNS
import IPDirect

/// Races verified handshakes with one name's addresses, as a transfer would, and sends nothing. The
/// program's own handshake cannot tell ipcurl that an address is wrong. An `Uplink` owns it.
final class AddressCheck {
  enum Outcome {
    case passed(Candidate)
    /// No address has passed, and this is the best of those that accept TCP.
    case unverified(AttemptRecord)
    case failed(Failure)
  }

  /// How long to wait once an address has accepted TCP, since a server that speaks no TLS may keep
  /// silent. It begins anew whenever another address is tried or accepts.
  private static let handshakeLimit: Seconds = 5
  private static let pollInterval: Seconds = 0.5

  private let loop: EventLoop
  private var connection: BareConnection?
  private var timer: EventLoop.Timer?
  private var handshakeTime: Seconds = 0
  private var counts = (tried: 0, connected: 0)

  /// `completion` runs from the loop.
  init(for request: Request, client: Client, completion: @escaping (Outcome) -> Void)
    throws(Failure)
  {
    loop = client.loop
    connection = try BareConnection(for: request, isTunnel: true, client: client) { [self] result in
      let best = CheckedAddresses.best(among: connection?.attempts ?? [], for: request.url.host)
      cancel()
      switch result {
      case .success(let candidate): completion(.passed(candidate))
      case .failure(let failure): completion(best.map(Outcome.unverified) ?? .failed(failure))
      }
    }
    limitHandshakes()
  }

  func cancel() {
    timer = nil
    connection?.close()
    connection = nil
  }

  private func limitHandshakes() {
    timer = loop.afterWaiting(Self.pollInterval) { [self] in
      guard let connection else { return }
      let attempts = connection.attempts
      let latest = (tried: attempts.count, connected: attempts.count(where: \.hasConnected))
      handshakeTime =
        latest == counts && latest.connected > 0 ? handshakeTime + Self.pollInterval : 0
      counts = latest
      handshakeTime < Self.handshakeLimit ? limitHandshakes() : connection.timeOut()
    }
  }
}
