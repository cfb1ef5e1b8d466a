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

  /// How long a server that speaks no TLS may keep silent. It leaves time for a second opinion.
  private static let handshakeLimit: Seconds = 5
  private static let pollInterval: Seconds = 0.5

  private let loop: EventLoop
  private var connection: BareConnection?
  private var timer: EventLoop.Token?
  private var handshakeTime: Seconds = 0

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
    loop.cancel(timer)
    connection?.close()
    connection = nil
  }

  private func limitHandshakes() {
    timer = loop.afterWaiting(Self.pollInterval) { [self] in
      guard let connection else { return }
      if connection.attempts.contains(where: \.hasConnected) { handshakeTime += Self.pollInterval }
      handshakeTime < Self.handshakeLimit ? limitHandshakes() : connection.timeOut()
    }
  }
}
