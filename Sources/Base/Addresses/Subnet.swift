/// A network in CIDR form.
package struct Subnet: Hashable, Sendable, CustomStringConvertible {
  /// The first address: the bits past the prefix are zero.
  package let address: IPAddress
  package let prefixLength: Int

  package init?(_ address: IPAddress, prefixLength: Int) {
    guard (0...8 * address.octets.count).contains(prefixLength) else { return nil }
    let masked = address.octets.enumerated().map { index, octet in
      octet & ~(UInt8.max >> min(8, max(0, prefixLength - 8 * index)))
    }
    guard let first = IPAddress(octets: masked) else { return nil }
    self.address = first
    self.prefixLength = prefixLength
  }

  /// Reads `address/length`; a bare address is a network of one.
  package init?(_ text: Bytes) {
    let parts = text.cut(at: "/")
    guard let address = IPAddress(parts?.before ?? text),
      let length = parts == nil ? 8 * address.octets.count : parts?.after.wholeNumber
    else { return nil }
    self.init(address, prefixLength: length)
  }

  package func contains(_ other: IPAddress) -> Bool {
    Subnet(other, prefixLength: prefixLength) == self
  }

  package var description: String { "\(address)/\(prefixLength)" }
}
