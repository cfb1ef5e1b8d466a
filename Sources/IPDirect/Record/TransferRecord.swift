import Base
import Connect
import Curl
import HTTPCache
import HTTPDNS
import TLS

/// All that is known of a finished transfer.
///
/// The `Transfer` fills it, with one `HopRecord` for each request, and passes it to its completion.
/// A caller may replace `failure` with its own, such as a failed check. `-w` and the reports only
/// read it.
package struct TransferRecord {
  /// `nil` if what was typed is no URL.
  package var url: URL?
  /// Empty only if the transfer failed before its first hop.
  package var hops: [HopRecord] = []
  package var failure: Failure?
  /// Empty unless it is a download's.
  package var sources: [SourceRecord] = []

  package init(url: URL?, failure: Failure? = nil) {
    self.url = url
    self.failure = failure
  }

  /// For reports. Text that does not parse is not shown, since its credentials cannot be found.
  package var title: String { url?.description ?? "(not a URL)" }

  /// The status of the last response.
  package var status: Int? { hops.last { $0.response != nil }?.response?.status }
}

/// What one address has given to a download.
package struct SourceRecord {
  /// `nil` for a proxy's choice.
  package let address: IPAddress?
  package let bytes: Int
  /// In bytes a second, over the time in which it had a response under way.
  package let speed: Double?
  /// The latest.
  package let failure: Failure?

  package init(address: IPAddress?, bytes: Int, speed: Double?, failure: Failure?) {
    self.address = address
    self.bytes = bytes
    self.speed = speed
    self.failure = failure
  }
}

/// One try at connecting.
package struct AttemptRecord {
  package let candidate: Candidate
  /// `nil` for the attempt that carried the request.
  package let outcome: AttemptFailure?
  package let certificate: Certificate?
  /// TCP connected, whether or not a handshake then failed.
  package let hasConnected: Bool

  package var failure: Failure? { outcome?.failure }
}

/// A response's status and headers.
package struct ResponseHead {
  package var status: Int
  package var headers: [Header]

  package init(status: Int, headers: [Header]) {
    self.status = status
    self.headers = headers
  }
}

/// One request and its response.
package struct HopRecord {
  package var url: URL
  package var method: Bytes
  package var referer: Bytes?
  package var timestamps: Timestamps
  /// The address that was used or, if none answered, the one that the failure is about.
  package var candidate: Candidate?
  /// Every address that was offered for the host.
  package var addresses: [IPAddress] = []
  /// Those that entered the race.
  var candidates: [Candidate] = []
  package var lookups: [LookupRecord] = []
  package var attempts: [AttemptRecord] = []
  /// The server's own certificate, also if it was refused.
  package var certificate: Certificate?
  /// From that certificate to a trusted CA. Empty if this connection has not verified one.
  package var verifiedChain: [Certificate] = []
  /// `HOST:PORT`, if `--connect-to` or Alt-Svc has sent the hop to another than the URL's.
  package var connectedTo: String?
  package var response: ResponseHead?
  /// Where a 3xx response points, whether or not it was followed.
  package var redirectTarget: URL?
  /// Counts the connections of the run from zero. Set only under `recordsDetails`.
  package var connectionNumber: Int?
  package var info = TransferInfo()
  /// `nil` without `--http-cache`.
  package var cacheUse: CacheUse?

  /// `candidate`, and the other addresses of its answer. An answer that was overruled, and an address that
  /// has just failed, may be a hijacker's, and are left out.
  package var peers: [Candidate] {
    guard let candidate else { return [] }
    let failed = attempts.filter { $0.outcome?.wasCancelled == false }.map(\.candidate)
    return [candidate]
      + candidates.filter {
        $0 != candidate && $0.resolver == candidate.resolver && !failed.contains($0)
      }
  }
}
