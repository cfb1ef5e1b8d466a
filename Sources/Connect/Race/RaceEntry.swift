import Base

/// What one attempt of a race connects to.
package enum RaceEntry: Equatable, Sendable {
  /// An address that was found for the host. `port` is `nil` for the destination's own.
  case address(IPAddress, port: Int?)
  /// The host is itself an address, or `localhost`. It is `nil` for an IPv6 address with a zone.
  case literal(IPAddress?)
  /// A proxy looks the host up, or a Unix socket needs no address.
  case unresolved
  /// An IPv4 address to which this machine has no route, reached at its NAT64 address.
  case translated(IPAddress, to: IPAddress, port: Int?)

  package var address: IPAddress? {
    switch self {
    case .address(let address, _), .translated(let address, _, _): address
    case .literal(let address): address
    case .unresolved: nil
    }
  }
}

/// Orders a server's addresses by how they did before. `server` is `host:port`.
package protocol AddressRanking: AnyObject {
  func order(_ addresses: [IPAddress], of server: Bytes) -> [IPAddress]
  func failedLately(_ addresses: [IPAddress], of server: Bytes) -> Bool
  func record(failed: [IPAddress], winner: IPAddress?, of server: Bytes)
}

/// Finds the NAT64 address of an IPv4 address.
package protocol AddressTranslator: AnyObject {
  /// `completion` runs from the loop. It gets `nil` if the network has no NAT64.
  func translate(_ address: IPAddress, completion: @escaping (IPAddress?) -> Void)
}
