import CSystem
import Glibc

/// Knows `MachineState.network` without listing the interfaces each time, because the kernel tells it of
/// every change to them.
package struct NetworkWatch {
  /// It becomes readable with the first change after `known` was read.
  private var changes: File?
  private var known = ""

  package init() {}

  package mutating func current() -> String {
    if let changes, !File.isReadable(changes.descriptor) { return known }
    changes = Self.subscribe()
    known = MachineState.network
    return known
  }

  private static func subscribe() -> File? {
    let descriptor = socket(
      AF_NETLINK, Int32(SOCK_RAW.rawValue | SOCK_CLOEXEC.rawValue), NETLINK_ROUTE)
    guard descriptor >= 0 else { return nil }
    let file = File(descriptor: descriptor)
    var address = sockaddr_nl()
    address.nl_family = sa_family_t(AF_NETLINK)
    address.nl_groups = UInt32(RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR)
    let result = withUnsafeBytes(of: address) {
      bind(descriptor, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
    }
    return result == 0 ? file : nil
  }
}
