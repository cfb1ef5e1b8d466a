import Foundation

/// An IP address and port, which must be on loopback: the lab can reach nothing else.
struct Endpoint {
  let family: Int32
  /// A `sockaddr_in` or `sockaddr_in6`.
  private let layout: Data

  init(_ address: String, port: Int) throws {
    guard let bytes = Self.bytes(of: address),
      bytes.count == 4 ? bytes.first == 127 : Self.isLoopback(ipv6: bytes)
    else { throw LabError("\(address) is not a loopback address") }
    family = bytes.count == 4 ? AF_INET : AF_INET6
    layout =
      withUnsafeBytes(of: sa_family_t(family)) { Data($0) } + Data(number: port, width: 2)
      + (bytes.count == 4 ? bytes + Data(count: 8) : Data(count: 4) + bytes + Data(count: 4))
  }

  /// Under `scripts/isolate` every address is on loopback, since a test can add none elsewhere.
  private static func isLoopback(ipv6 bytes: Data) -> Bool {
    bytes == Self.bytes(of: "::1") || Lab.isIsolated
  }

  func pass(to call: (UnsafePointer<sockaddr>?, socklen_t) -> Int32) -> Int32 {
    Array(layout).withUnsafeBytes {
      call($0.bindMemory(to: sockaddr.self).baseAddress, socklen_t($0.count))
    }
  }

  static func bytes(of address: String) -> Data? {
    let isIPv6 = address.contains(":")
    var bytes = [UInt8](repeating: 0, count: isIPv6 ? 16 : 4)
    return inet_pton(isIPv6 ? AF_INET6 : AF_INET, address, &bytes) == 1 ? Data(bytes) : nil
  }

  /// The text of an address of 4 or 16 bytes.
  static func text(of bytes: Data) -> String {
    var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
    inet_ntop(bytes.count == 4 ? AF_INET : AF_INET6, Array(bytes), &text, socklen_t(text.count))
    return Data(text.prefix { $0 != 0 }.map(UInt8.init(truncatingIfNeeded:))).text
  }
}

/// Owns one blocking socket.
final class Socket: Sendable {
  let descriptor: Int32

  private init(descriptor: Int32) throws {
    guard descriptor >= 0 else { throw LabError.system("socket") }
    self.descriptor = descriptor
    enable(Int32(IPPROTO_TCP), TCP_NODELAY)
  }

  convenience init(family: Int32, type: __socket_type) throws {
    GNU.prepareProcess
    try self.init(descriptor: socket(family, Int32(type.rawValue | SOCK_CLOEXEC.rawValue), 0))
  }

  deinit { close(descriptor) }

  static func bind(to address: String, port: Int, type: __socket_type = SOCK_STREAM) throws
    -> Socket
  {
    let endpoint = try Endpoint(address, port: port)
    let socket = try Socket(family: endpoint.family, type: type)
    if type == SOCK_STREAM { socket.enable(SOL_SOCKET, SO_REUSEADDR) }
    // IPv6 otherwise refuses an address that only a local route covers.
    if Lab.isIsolated, address != "::1" { socket.enable(Int32(IPPROTO_IP), IP_FREEBIND) }
    guard endpoint.pass(to: { Glibc.bind(socket.descriptor, $0, $1) }) == 0 else {
      throw LabError.system("bind to \(address) port \(port)")
    }
    return socket
  }

  static func connect(to address: String, port: Int) throws -> Socket {
    let endpoint = try Endpoint(address, port: port)
    let socket = try Socket(family: endpoint.family, type: SOCK_STREAM)
    guard endpoint.pass(to: { Glibc.connect(socket.descriptor, $0, $1) }) == 0 else {
      throw LabError.system("connect to \(address) port \(port)")
    }
    return socket
  }

  func listen(backlog: Int32) throws {
    guard Glibc.listen(descriptor, backlog) == 0 else { throw LabError.system("listen") }
  }

  /// The next connection, or nil after `shutDown()`.
  func accept() -> Socket? {
    while true {
      let accepted = GNU.accept4(descriptor, nil, nil, Int32(SOCK_CLOEXEC.rawValue))
      if accepted >= 0 || ![EINTR, ECONNABORTED].contains(errno) {
        return try? Socket(descriptor: accepted)
      }
    }
  }

  func shutDown(_ direction: Int = SHUT_RDWR) { shutdown(descriptor, Int32(direction)) }

  /// Ends the connection with a TCP reset, which Linux sends on a connect to no family.
  func reset() {
    var none = sockaddr()
    _ = Glibc.connect(descriptor, &none, socklen_t(MemoryLayout<sockaddr>.size))
  }

  /// Attaches a filter of one instruction, "return 0".
  func dropIncomingPackets() {
    let instruction: [UInt16] = [6, 0, 0, 0]
    instruction.withUnsafeBytes { filter in
      var program = (count: UInt16(1), filter: filter.baseAddress)
      let size = socklen_t(MemoryLayout.size(ofValue: program))
      withUnsafePointer(to: &program) {
        _ = setsockopt(descriptor, SOL_SOCKET, SO_ATTACH_FILTER, $0, size)
      }
    }
  }

  private func enable(_ level: Int32, _ option: Int32) {
    var on: Int32 = 1
    setsockopt(descriptor, level, option, &on, socklen_t(MemoryLayout<Int32>.size))
  }
}
