import Glibc

/// Finds the sockets that a library owns by their local ports.
package struct SocketsByPort {
  /// A search visits every open socket, so its results are kept. They are checked before each use.
  private var found: [Int: Int32] = [:]

  package init() {}

  /// The sockets with that local port, if one side or the other has closed each of them.
  ///
  /// - Parameter descriptor: The socket, or a negative number if it has to be searched for.
  package mutating func closed(_ descriptor: Int32, localPort: Int) -> [Int32] {
    if let known = found[localPort], !File.isHungUp(known), Self.isBound(known, to: localPort) {
      return []
    }
    let candidates = descriptor < 0 ? OpenConnection.all.map(\.descriptor) : [descriptor]
    // Connections to different servers may share a port.
    let matches = candidates.filter { Self.isBound($0, to: localPort) }
    if descriptor < 0 { found[localPort] = matches.first }
    return matches.allSatisfy(File.isHungUp) ? matches : []
  }

  /// Makes sure that nothing more leaves on the socket.
  package static func seal(_ descriptor: Int32) { shutdown(descriptor, Int32(SHUT_WR)) }

  /// One of the sockets with that local port.
  package mutating func socket(boundTo port: Int) -> Int32? {
    if let known = found[port], Self.isBound(known, to: port) { return known }
    found[port] = OpenConnection.all.map(\.descriptor).first { Self.isBound($0, to: port) }
    return found[port]
  }

  /// A Unix socket has no port, so it matches any.
  private static func isBound(_ descriptor: Int32, to port: Int) -> Bool {
    var address = sockaddr()
    var size = socklen_t(MemoryLayout<sockaddr>.size)
    guard getsockname(descriptor, &address, &size) == 0 else { return false }
    // IPv4 and IPv6 have the port at the same place.
    let bound = UInt16(bigEndian: unsafeBitCast(address, to: sockaddr_in.self).sin_port)
    return address.sa_family == AF_UNIX || bound == port
  }
}
