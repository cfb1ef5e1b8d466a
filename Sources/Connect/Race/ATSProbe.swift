import Base
import CCurl
import Curl
import TLS

/// Finds out which rule of `--ats` a server breaks, after the handshake under those rules has
/// failed.
///
/// It makes one more handshake, which accepts any version, cipher and certificate, and reads what
/// was negotiated. It shows no client certificate and sends no request.
package final class ATSProbe: RaceDelegate, ConnectionUser {
  private static let timeout: Seconds = 2

  private let race: AddressRace
  private let completion: (TrustProblem?) -> Void
  private var problem: TrustProblem?

  /// `completion` runs from the loop. It gets `nil` if no broken rule was found.
  package init(
    of entry: RaceEntry, at destination: Destination, dialer: Dialer,
    completion: @escaping (TrustProblem?) -> Void
  ) throws(Failure) {
    var trust = TrustOptions()
    trust.verifies = false
    trust.sendsServerName = destination.trust.options.sendsServerName
    var tls = TLSOptions()
    tls.minVersion = .v10
    tls.ciphers = "ALL:@SECLEVEL=0"
    let strict = destination.profile
    let lenient = ConnectionProfile(
      network: strict.network, unixSocket: strict.unixSocket, resolveTable: strict.resolveTable,
      tls: tls, trust: try TrustPolicy(trust), defaults: strict.defaults)
    let server = Destination(
      url: destination.url, server: (destination.host, destination.port), profile: lenient,
      overridesAltSvc: destination.overridesAltSvc)
    self.completion = completion
    race = AddressRace(to: server, dialer: dialer, ranking: nil)
    race.delegate = self
    race.user = self
    race.enter([entry])
  }

  package func cancel() { race.stop() }

  package func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    let handle = try EasyHandle()
    try handle.apply([
      CurlOption(CURLOPT_URL, destination.url.anonymous), CurlOption(CURLOPT_CONNECT_ONLY, true),
      CurlOption(CURLOPT_TIMEOUT_MS, Self.timeout.wholeMilliseconds),
    ])
    return ConfiguredHandle(handle)
  }

  package func raceWon(by attempt: Attempt) {
    problem = Peer(session: attempt.handle.tlsSession).flatMap {
      AppTransportSecurity.violation(by: $0.handshake)
    }
  }

  package func mayRequest() -> Bool { false }
  package func transferEnded(on attempt: Attempt, failure: Failure?) { completion(problem) }
  package func attemptFailed(_ failure: AttemptFailure) {}
  package func allAttemptsFailed() { completion(nil) }
  package func raceFailed(_ failure: Failure) { completion(nil) }
}
