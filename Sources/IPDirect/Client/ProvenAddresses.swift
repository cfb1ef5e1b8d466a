import Base
import TLS

/// The addresses of system DNS that have had proof lately, so that many requests to one host need it
/// once. It is a value, and is told the time. A `Client` owns it.
struct ProvenAddresses {
  /// As long as `SystemLookups` keeps the answer that they came from.
  private static let lifetime: Seconds = 60
  private static let limit = 1024

  /// A handshake proves nothing to a request that trusts other CAs.
  private var entries: [Hostname: (addresses: [IPAddress], trust: TrustOptions, expiry: Seconds)] =
    [:]

  func addresses(of name: Hostname, trust: TrustOptions, at now: Seconds) -> [IPAddress] {
    guard let entry = entries[name], entry.trust == trust, now < entry.expiry else { return [] }
    return entry.addresses
  }

  mutating func remember(
    _ addresses: [IPAddress], of name: Hostname, trust: TrustOptions, at now: Seconds
  ) {
    if entries.count >= Self.limit { entries = [:] }
    entries[name] = (addresses, trust, now + Self.lifetime)
  }
}
