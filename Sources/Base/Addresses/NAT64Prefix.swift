/// The IPv6 network into which a NAT64 gateway maps the IPv4 addresses (RFC 6052).
package struct NAT64Prefix: Equatable {
  /// A DNS64 server gives this name the mapped forms of `wellKnownAddresses` (RFC 7050).
  package static let discoveryName: Bytes = "ipv4only.arpa."
  private static let wellKnownAddresses: [[UInt8]] = [[192, 0, 0, 170], [192, 0, 0, 171]]
  /// The lengths that a prefix can have, in bytes.
  private static let lengths = [12, 8, 7, 6, 5, 4]

  private let octets: [UInt8]

  /// `nil` unless one of the addresses of `discoveryName` is a mapped one.
  package init?(discoveredIn addresses: [IPAddress]) {
    for address in addresses where address.family == .v6 && address.unmapped == address {
      for length in Self.lengths {
        let prefix = Array(address.octets.prefix(length))
        let expected = Self.wellKnownAddresses.map { Self.embedding($0, in: prefix) }
        guard expected.contains(address.octets) else { continue }
        octets = prefix
        return
      }
    }
    return nil
  }

  /// `nil` for an IPv6 address.
  package func map(_ address: IPAddress) -> IPAddress? {
    address.family == .v4 ? IPAddress(octets: Self.embedding(address.octets, in: octets)) : nil
  }

  /// RFC 6052, section 2.2: the address follows the prefix, and skips the ninth byte.
  private static func embedding(_ address: [UInt8], in prefix: [UInt8]) -> [UInt8] {
    var octets = prefix + address
    if prefix.count <= 8 { octets.insert(0, at: 8) }
    return octets + [UInt8](repeating: 0, count: 16 - octets.count)
  }
}
