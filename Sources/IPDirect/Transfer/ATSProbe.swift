import Base
import CCurl
import Curl
import HTTPDNS
import TLS

/// Learns what a server offers after `--ats` has refused it, by a handshake that accepts anything
/// and then sends nothing.
final class ATSProbe: RaceDelegate {
  private static let limit: Seconds = 2

  private var race: AddressRace?
  private var problem: TrustProblem?
  private let completion: (TrustProblem?) -> Void

  init?(
    engine: Engine, destination: Destination, candidate: Candidate,
    completion: @escaping (TrustProblem?) -> Void
  ) {
    self.completion = completion
    var options = TrustOptions()
    options.verifies = false
    options.sendsServerName = destination.trust.options.sendsServerName
    guard let trust = try? TrustPolicy(options) else {
      completion(nil)
      return nil
    }
    var lenient = destination
    lenient.trust = trust
    race = AddressRace(
      engine: engine, destination: lenient, health: AddressHealth(directory: nil, scope: ""))
    race?.delegate = self
    race?.enter([candidate])
  }

  func cancel() { race?.stop() }

  func makeHandle() throws(Failure) -> EasyHandle {
    let handle = try EasyHandle()
    try handle.apply([
      CurlOption(CURLOPT_URL, race?.destination.url.anonymous),
      CurlOption(CURLOPT_CONNECT_ONLY, true),
      CurlOption(CURLOPT_SSLVERSION, Int(CURL_SSLVERSION_TLSv1_0)),
      CurlOption(CURLOPT_SSL_CIPHER_LIST, "ALL:@SECLEVEL=0"),
      CurlOption(CURLOPT_TIMEOUT_MS, Self.limit.wholeMilliseconds),
    ])
    return handle
  }

  func raceWon(by attempt: Attempt) {
    problem = Peer(session: attempt.handle.tlsSession).flatMap {
      AppTransportSecurity.violation(to: $0.handshake)
    }
  }

  func mayRequest() -> Bool { false }
  func winnerFinished(_ attempt: Attempt, failure: Failure?) { completion(problem) }
  func allAttemptsFailed() { completion(nil) }
  func raceFailed(_ failure: Failure) { completion(nil) }
}
