import Base
import Connect
import Curl
import HTTPDNS
import TLS

/// Carries out one `ProofState`: it asks for random names, and races verified handshakes on which
/// it sends nothing. It makes no decision of its own.
///
/// Whoever starts it owns it: a `Connector` before an unverified fallback, or a probe or a comparison
/// before a login goes to the baseline's address.
package final class AddressProof {
  /// Asks the DNS that gave the addresses for another name. The completion gets no address on a
  /// failure.
  package typealias LookUp = (Bytes, @escaping ([IPAddress]) -> Void) -> Void

  /// A firewall may drop the packets to port 443, and the request waits for this.
  private static let handshakeLimit: Seconds = 5

  private let name: Hostname
  private var state: ProofState
  private let options: RequestOptions
  private let trust: TrustOptions
  private let client: Client
  private let lookUp: LookUp
  private var connection: BareConnection?
  private var timer: EventLoop.Timer?
  private var completion: (([IPAddress]) -> Void)?

  /// `completion` runs from the loop, with the addresses that have proof.
  ///
  /// - Parameter options: Those of the request. The handshakes take its way out and its CAs.
  package init(
    of addresses: [IPAddress], for name: Hostname, evidence: ProofState.Evidence,
    options: RequestOptions, trust: TrustOptions, client: Client, lookUp: @escaping LookUp,
    completion: @escaping ([IPAddress]) -> Void
  ) {
    self.name = name
    self.options = options
    self.trust = trust
    self.client = client
    self.lookUp = lookUp
    self.completion = completion
    state = ProofState(of: addresses, evidence: evidence)
    timer = client.loop.soon { [self] in handle(.started) }
  }

  /// `completion` does not run afterwards.
  package func cancel() {
    completion = nil
    endStep()
  }

  private func handle(_ event: ProofState.Event) {
    guard let completion else { return }
    endStep()
    switch state.handle(event) {
    case .askRandomName: askRandomName()
    case .tryHandshakes(let addresses): tryHandshakes(with: addresses)
    case .finish(let proven):
      self.completion = nil
      completion(proven)
    }
  }

  private func endStep() {
    timer = nil
    connection.take()?.close()
  }

  private func askRandomName() {
    timer = client.loop.afterListening(options.dns.timeout) { [self] in handle(.randomNameTimedOut)
    }
    // The final dot turns the search domains off.
    lookUp("\(Hostname.randomLabel()).\(PublicSuffixList.suffix(of: name)).") {
      [self, weak timer] invented in
      if timer != nil { handle(.randomNameAnswered(invented)) }
    }
  }

  private func tryHandshakes(with addresses: [IPAddress]) {
    client.log.note("Only system DNS gives \(addresses.listed) for \(name): trying a handshake")
    // It verifies the name even under `-k`, and shows no client certificate.
    guard let url = try? URL("https://\(name)/"), let policy = try? TrustPolicy(trust.authorities)
    else {
      return handle(.handshakesEnded(nil))
    }
    let prepared = client.prepare(options.forHandshakes(within: Self.handshakeLimit), trust: policy)
    connection = BareConnection(
      to: Destination(url: url, profile: prepared.profile, isTunnel: true),
      route: .known(addresses, .fallback),
      using: prepared, client: client
    ) { [self] result in handle(.handshakesEnded(try? result.get().address)) }
  }
}
