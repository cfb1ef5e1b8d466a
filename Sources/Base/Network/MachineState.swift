import Glibc

/// What a process that lasts must watch, because its answers and its idle connections depend on it:
/// the network, the files that say how names are resolved, and whether the machine has slept.
package struct MachineState {
  /// Far more than can pass between the readings of the two clocks.
  private static let shortestSleep: Seconds = 1

  let network: String
  let files: [FileReference]
  /// `Clock.now` stands still while the machine sleeps.
  let timeSlept: Seconds
}

extension MachineState {
  /// As they are now. `paths` are further files to watch.
  package init(on network: String = Self.network, with paths: [Bytes] = []) {
    self.init(
      network: network,
      files: (["/etc/hosts", "/etc/resolv.conf"] + paths).map(FileReference.init),
      timeSlept: Clock.uptime - Clock.now)
  }

  /// Changes when the machine joins another network. IPv6 counts by its /64, because privacy
  /// addresses come and go within one.
  package static var network: String {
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

  package func differs(from earlier: MachineState) -> Bool {
    network != earlier.network || files != earlier.files
      || timeSlept - earlier.timeSlept > Self.shortestSleep
  }
}
