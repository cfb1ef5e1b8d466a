import Glibc

/// An IPv4 or IPv6 address. Only parsed addresses reach libcurl, so text cannot add syntax.
package struct IPAddress: Hashable, Sendable, CustomStringConvertible {
  package enum Family: Hashable, Sendable, CaseIterable {
    case v4, v6

    var systemValue: Int32 { self == .v4 ? AF_INET : AF_INET6 }
  }

  /// Four or sixteen bytes in network order.
  package let octets: [UInt8]

  package init?(octets: [UInt8]) {
    guard octets.count == 4 || octets.count == 16 else { return nil }
    self.octets = octets
  }

  /// Reads dotted IPv4, or IPv6 with or without brackets.
  package init?(_ text: Bytes) {
    // Most callers pass a host name, which this check rejects without calling `inet_pton`.
    guard let last = text.array.last, last.isDigit || text.array.contains(where: { $0 == ":" })
    else { return nil }
    let bare = text.removingPrefix("[")?.removingSuffix("]") ?? text
    guard !bare.array.contains(0) else { return nil }
    let family: Family = bare.includes(":") ? .v6 : .v4
    var octets = [UInt8](repeating: 0, count: family == .v4 ? 4 : 16)
    guard bare.withCString({ inet_pton(family.systemValue, $0, &octets) }) == 1 else { return nil }
    self.octets = octets
  }

  init?(socketAddress: UnsafePointer<sockaddr>) {
    let raw = UnsafeRawPointer(socketAddress)
    switch Int32(socketAddress.pointee.sa_family) {
    case AF_INET: octets = withUnsafeBytes(of: raw.load(as: sockaddr_in.self).sin_addr, Array.init)
    case AF_INET6:
      octets = withUnsafeBytes(of: raw.load(as: sockaddr_in6.self).sin6_addr, Array.init)
    default: return nil
    }
  }

  package var family: Family { octets.count == 4 ? .v4 : .v6 }

  package var description: String {
    guard family == .v6 else { return "\(octets[0]).\(octets[1]).\(octets[2]).\(octets[3])" }
    var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
    inet_ntop(family.systemValue, octets, &text, socklen_t(text.count))
    return Bytes(cString: text).string
  }

  /// As a URL spells it, with IPv6 in brackets.
  package var bracketed: String { family == .v6 ? "[\(description)]" : description }

  /// `0.0.0.0` or `::`, also as `::ffff:0.0.0.0`.
  package var isUnspecified: Bool { unmapped.octets.allSatisfy { $0 == 0 } }

  /// False for the unspecified, multicast and broadcast addresses, where no server can be.
  package var isUnicast: Bool {
    let octets = unmapped.octets
    if octets.count == 4 {
      return octets[0] != 0 && octets[0] & 0xF0 != 224 && octets != [255, 255, 255, 255]
    }
    return octets[0] != 255 && !isUnspecified
  }

  /// Whether it cannot be reached from the Internet: RFC 1918, RFC 6598, loopback, link-local or
  /// unique local.
  package var isPrivate: Bool {
    let networks: [Bytes] = [
      "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8",
      "169.254.0.0/16", "::1", "fe80::/10", "fc00::/7",
    ]
    return networks.contains { Subnet($0)?.contains(unmapped) == true }
  }

  /// The IPv4 address for `::ffff:192.0.2.1`, and otherwise the address itself.
  package var unmapped: IPAddress {
    guard octets.starts(with: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255]) else { return self }
    return IPAddress(octets: Array(octets.suffix(4))) ?? self
  }
}

extension [IPAddress] {
  /// The addresses for a message.
  package var listed: String { map(\.description).joined(separator: ", ") }
}
