import Glibc

/// This machine's own addresses.
package enum LocalNetwork {
  /// Changes when the machine joins another network. IPv6 counts by its /64, because privacy
  /// addresses come and go within one.
  package static var identity: String {
    var list: UnsafeMutablePointer<ifaddrs>?
    guard getifaddrs(&list) == 0, let list else { return "" }
    defer { freeifaddrs(list) }
    return sequence(first: list) { $0.pointee.ifa_next }
      .filter { $0.pointee.ifa_flags & UInt32(IFF_UP) != 0 }
      .compactMap { $0.pointee.ifa_addr.flatMap { IPAddress(socketAddress: $0) } }
      .filter { !$0.octets.starts(with: [0xFE, 0x80]) }
      .map { Bytes($0.octets.prefix(8)).hex }
      .uniqued.sorted().joined(separator: " ")
  }
}
