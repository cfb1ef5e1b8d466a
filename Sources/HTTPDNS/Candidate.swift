import Base

/// Where an address came from: `%{dns_source}`.
package enum AddressSource: String, Sendable {
  /// `--ip` or `--resolve`.
  case pinned
  /// A proxy resolves the name, or a Unix socket needs no address.
  case proxy
  /// The host is an address or `localhost`.
  case literal
  /// System DNS, because a routing rule or the `system` resolver chose it.
  case system
  /// A resolver's earlier answer, within its TTL.
  case cache
  /// A resolver's answer, just received.
  case httpdns
  /// A resolver's earlier answer, past its TTL.
  case stale
  /// System DNS, because the resolvers gave no usable address.
  case fallback
}

/// An address to try, and where it came from.
package struct Candidate: Equatable, Sendable {
  /// `nil` if ipcurl chooses no address: for a proxy that resolves names, a Unix socket, or an IPv6
  /// address with a zone.
  package var address: IPAddress?
  package var source: AddressSource
  package var resolver: String?
  package var timeToLive: Int?
  /// The CNAME targets that led to the address.
  package var aliases: [String] = []
  /// Its resolver was asked because the addresses before it did not connect.
  package var isSecondOpinion = false
  package var lacksClientSubnet = false
  /// The source is `system`, and the name is in `/etc/hosts`.
  package var isInEtcHosts = false
  /// The source is `pinned`, and the address is one of this name's.
  package var pinnedName: Hostname?

  /// For a message: `192.0.2.1 (from alidns)`.
  package var described: String {
    let origin =
      switch source {
      case .pinned: pinnedName.map { " (from --ip \($0))" } ?? " (pinned by you)"
      case .proxy, .literal: ""
      case .system, .fallback: isInEtcHosts ? " (from /etc/hosts)" : " (from system DNS)"
      case .cache: " (from \(resolver ?? "the cache"), cached)"
      case .httpdns: " (from \(resolver ?? "HTTPDNS"))"
      case .stale: " (from \(resolver ?? "the cache"), stale)"
      }
    return (address?.description ?? "the proxy's choice of address") + origin
  }
}
