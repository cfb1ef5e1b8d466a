import Foundation

/// Serves a zone over plain UDP and TCP, until the process ends.
package final class DNSServer: Sendable {
  package let zone: Zone
  package let port: Int
  /// `address:port`, to follow `udp://` or `tcp://`.
  package let endpoint: String

  /// - Parameters:
  ///   - repliesPerConnection: After this many it closes a TCP connection.
  ///   - dropsEDNS: It ignores a datagram with EDNS, as some firewalls do.
  package init(
    _ zone: Zone = Zone(), address: String = "127.0.0.1", port: Int? = nil,
    repliesPerConnection: Int = .max, dropsEDNS: Bool = false
  ) throws {
    self.zone = zone
    self.port = try port ?? Lab.freePort()
    endpoint = address.contains(":") ? "[\(address)]:\(self.port)" : "\(address):\(self.port)"
    let socket = try Socket.bind(to: address, port: self.port, type: SOCK_DGRAM)
    Thread.detachNewThread {
      while true { Self.answerDatagram(on: socket, from: zone, dropsEDNS: dropsEDNS) }
    }
    _ = try Listener(address: address, port: self.port) { stream in
      for _ in 0..<repliesPerConnection {
        guard let size = stream.read(count: 2),
          let query = stream.read(count: size.number).flatMap(DNSQuery.init)
        else { return }
        let reply = query.reply(from: zone)
        stream.write(Data(number: reply.count, width: 2) + reply)
      }
    }
  }

  private static func answerDatagram(on socket: Socket, from zone: Zone, dropsEDNS: Bool) {
    var buffer = [UInt8](repeating: 0, count: 4096)
    // Two of these have room for an IPv6 address.
    var sender = [sockaddr(), sockaddr()]
    var senderSize = socklen_t(2 * MemoryLayout<sockaddr>.size)
    let count = recvfrom(socket.descriptor, &buffer, buffer.count, 0, &sender, &senderSize)
    guard count > 0, let query = DNSQuery(Data(bytes: buffer, count: count)),
      !(dropsEDNS && query.hasEDNS)
    else { return }
    // On a thread of its own, so that a delayed answer holds up no other.
    Thread.detachNewThread { [sender, senderSize] in
      let reply = Array(query.reply(from: zone, limit: query.datagramLimit))
      sendto(socket.descriptor, reply, reply.count, 0, sender, senderSize)
    }
  }
}
