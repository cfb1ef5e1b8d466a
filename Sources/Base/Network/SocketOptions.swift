import CSystem
import Glibc

/// Options for a socket that a library opens, and has no options for.
package struct SocketOptions: Equatable, Sendable {
  /// `IPPROTO_MPTCP`, which older headers lack.
  private static let multipathProtocol: Int32 = 262

  /// It may bind a local port that another connection is using, as long as their peers differ. The
  /// attempts of a race need that when there is only one port.
  package var sharesLocalPort = false
  /// IPv4's type of service, or IPv6's traffic class.
  package var trafficClass: Int?
  package var priority: Int?
  package var keepaliveProbes: Int?
  package var usesMultipath = false

  package init() {}

  /// Whether this system can open a socket for Multipath TCP.
  package static var hasMultipath: Bool {
    let descriptor = socket(AF_INET, Int32(SOCK_STREAM.rawValue), multipathProtocol)
    return descriptor >= 0 && close(descriptor) == 0
  }

  /// Whether this process may set the priority. The highest needs a privilege.
  package var permitsPriority: Bool {
    guard let priority else { return true }
    let trial = File(descriptor: socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0))
    return Self.set((SOL_SOCKET, SO_PRIORITY), to: priority, on: trial.descriptor)
  }

  /// Opens a socket with these options, and returns its descriptor or -1.
  package func open(family: Int32, type: Int32, protocol number: Int32) -> Int32 {
    let isTCP = family != AF_UNIX && number == Int32(IPPROTO_TCP)
    let descriptor = socket(family, type, isTCP && usesMultipath ? Self.multipathProtocol : number)
    guard descriptor >= 0, family != AF_UNIX else { return descriptor }
    let trafficOption =
      family == AF_INET ? (Int32(IPPROTO_IP), IP_TOS) : (Int32(IPPROTO_IPV6), IPV6_TCLASS)
    // The priority comes after the type of service, because setting that changes it.
    let options: [((level: Int32, name: Int32), value: Int?)] = [
      ((SOL_SOCKET, SO_REUSEADDR), sharesLocalPort ? 1 : nil), (trafficOption, trafficClass),
      ((SOL_SOCKET, SO_PRIORITY), priority),
    ]
    for case (let option, let value?) in options { Self.set(option, to: value, on: descriptor) }
    return descriptor
  }

  /// Sets what libcurl would overwrite if it were set when the socket is opened. A socket that is
  /// not for TCP ignores it.
  package func applyKeepalive(to descriptor: Int32) {
    guard let keepaliveProbes else { return }
    Self.set((Int32(IPPROTO_TCP), TCP_KEEPCNT), to: keepaliveProbes, on: descriptor)
  }

  /// While a TCP socket is corked, it sends only full packets. Any other descriptor ignores this.
  package static func setCorked(_ isCorked: Bool, _ descriptor: Int32) {
    set((Int32(IPPROTO_TCP), TCP_CORK), to: isCorked ? 1 : 0, on: descriptor)
  }

  @discardableResult
  static func set(_ option: (level: Int32, name: Int32), to value: Int, on socket: Int32) -> Bool {
    var raw = Int32(clamping: value)
    let size = socklen_t(MemoryLayout<Int32>.size)
    return setsockopt(socket, option.level, option.name, &raw, size) == 0
  }
}
