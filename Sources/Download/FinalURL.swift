import Base
import CCurl
import Curl
import HTTPDNS
import IPDirect

/// The hop that the typed URL has led to, and the addresses that may be asked for it.
struct FinalURL {
  let hop: Hop
  let candidates: [Candidate]

  /// `nil` until the transfer's latest hop has connected.
  init?(of transfer: Transfer) {
    guard let hop = transfer.hop, let record = transfer.recordSoFar?.hops.last,
      record.timestamps.ready != nil
    else { return nil }
    self.hop = hop
    candidates = record.peers
  }

  /// The one that has connected.
  var address: IPAddress? { candidates.first?.address }
}

extension Request {
  /// This request, for that part of the file and at that place.
  func asking(_ place: DownloadState.Place, for range: Range<Int>?, at final: FinalURL?) -> Request
  {
    var request = self
    switch place {
    case .typedURL(let avoided): request.triedAddresses = avoided
    case .finalURL(let avoided):
      request.triedAddresses = avoided
      request.firstHop = final?.hop
    case .address(let address):
      request.firstHop = final?.hop
      request.firstHop?.candidate = final?.candidates.first { $0.address == address }
    }
    guard let range else { return request }
    let last = range.upperBound == .max ? "" : String(range.upperBound - 1)
    request.options.range = "\(range.lowerBound)-\(last)"
    return request
  }

  /// HTTP/2 would otherwise put it on a connection that is limited or has stalled.
  mutating func useOwnConnection() {
    options.passThrough += [
      CurlOption(CURLOPT_FRESH_CONNECT, true), CurlOption(CURLOPT_FORBID_REUSE, true),
    ]
  }
}
