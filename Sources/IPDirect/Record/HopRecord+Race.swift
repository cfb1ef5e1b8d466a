import Base
import CCurl
import Curl
import HTTPDNS

extension HopRecord {
  /// Stops the race and takes down what it found.
  mutating func absorb(_ race: AddressRace, lookupTime: Seconds) {
    let mostRelevant =
      race.winner ?? race.attempts.first { $0.result?.failure?.code.concernsCertificate == true }
      ?? race.attempts.first
    if let mostRelevant {
      info = TransferInfo(mostRelevant.handle, usedProxy: race.destination.proxy != nil)
      candidate = mostRelevant.candidate
      certificate = mostRelevant.certificate
      timestamps.resolved = timestamps.started + lookupTime
      timestamps.connected = mostRelevant.connected
      timestamps.ready = race.winner?.ready
    }
    // A reply that was cut off has a status too, and one that fails `-z` counts as a 304.
    if let handle = race.winner?.handle,
      case let status = handle.number(CURLINFO_RESPONSE_CODE), status > 0
    {
      response = ResponseHead(status: status, headers: response?.headers ?? handle.headers)
    }
    race.stop()
    attempts = race.attempts.map {
      $0.result
        ?? AttemptRecord(
          candidate: $0.candidate, failure: nil, wasCancelled: false, wasRefused: false,
          certificate: $0.certificate, problems: [])
    }
  }
}
