import Base
import CCurl
import Curl

extension HopRecord {
  /// Stops the race and takes down what it found.
  mutating func absorb(_ race: AddressRace, lookupTime: Seconds) {
    let telling =
      race.winner ?? race.attempts.first { $0.result?.failure?.code.concernsCertificate == true }
      ?? race.attempts.first
    if let telling {
      figures = Figures(telling.handle, usedProxy: race.destination.proxy != nil)
      candidate = telling.candidate
      certificate = telling.certificate
      moments.resolved = moments.started + lookupTime
      moments.connected = telling.connected
      moments.ready = race.winner?.ready
    }
    // A reply that was cut off has a status too, and one that fails `-z` counts as a 304.
    if let handle = race.winner?.handle,
      case let status = handle.number(CURLINFO_RESPONSE_CODE), status > 0
    {
      reply = ReplyHead(status: status, headers: reply?.headers ?? handle.headers)
    }
    race.stop()
    attempts = race.attempts.map {
      $0.result
        ?? AttemptRecord(
          candidate: $0.candidate, failure: nil, wasCutShort: false, wasRefused: false,
          certificate: $0.certificate, problems: [])
    }
  }
}
