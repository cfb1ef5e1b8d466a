import Glibc

/// A connected, non-blocking UDP socket. The kernel drops datagrams from any other sender.
package struct DatagramSocket {
  package let file: File

  /// `interface` is a device or a local address, as curl's `--interface` spells them.
  package init(to address: IPAddress, port: Int, interface: Bytes?) throws(SystemError) {
    let kind = SOCK_DGRAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue
    let descriptor = try SystemError.retrying { socket(address.family.systemValue, Int32(kind), 0) }
    file = File(descriptor: descriptor)
    if let interface {
      let name = interface.removingPrefix("if!") ?? interface.removingPrefix("host!") ?? interface
      _ = try SystemError.retrying {
        if let local = IPAddress(name) { return Self.call(bind, descriptor, local, port: 0) }
        return setsockopt(
          descriptor, SOL_SOCKET, SO_BINDTODEVICE, name.array, socklen_t(name.count))
      }
    }
    _ = try SystemError.retrying { Self.call(connect, descriptor, address, port: port) }
  }

  package func send(_ datagram: Bytes) throws(SystemError) { try file.write(datagram) }

  /// The next datagram, or `nil` if none is waiting.
  package func receive() throws(SystemError) -> Bytes? {
    try Bytes(upTo: 65535) { buffer throws(SystemError) in
      try SystemError.unlessBlocking { read(file.descriptor, buffer.baseAddress, buffer.count) }
    }
  }

  private static func call(
    _ function: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32, _ descriptor: Int32,
    _ address: IPAddress, port: Int
  ) -> Int32 {
    var hints = addrinfo()
    hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV
    var found: UnsafeMutablePointer<addrinfo>?
    guard getaddrinfo(address.description, String(port), &hints, &found) == 0, let found else {
      errno = EINVAL
      return -1
    }
    defer { freeaddrinfo(found) }
    return function(descriptor, found.pointee.ai_addr, found.pointee.ai_addrlen)
  }
}
