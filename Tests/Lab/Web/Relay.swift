import Foundation

/// Forwards TCP to a local port as if that were far away.
package final class Relay: Sendable {
  package let port: Int
  private let listener: Listener
  private let doomed = Locked(0)
  private let accepted = Locked<[Socket]>([])

  package init(
    to target: Int, roundTrip: TimeInterval, address: String = "127.0.0.1", port: Int? = nil
  ) throws {
    self.port = try port ?? Lab.freePort()
    listener = try Listener(address: address, port: self.port) { [accepted, doomed] client in
      let number = accepted.update { sockets in
        sockets.append(client.socket)
        return sockets.count
      }
      client.onReceive = { [socket = client.socket] _ in
        if number <= doomed.value { socket.shutDown() }
      }
      // The kernel has completed the TCP handshake at once, so its round trip is paid here.
      Thread.sleep(forTimeInterval: roundTrip)
      guard let server = try? Socket.connect(to: "127.0.0.1", port: target) else { return }
      Self.join(client, to: server, delay: roundTrip / 2)
    }
  }

  package var connectionCount: Int { accepted.value.count }

  /// Drops every packet of the connections so far without a reply, as a NAT does that has forgotten them.
  package func forgetConnections() {
    // A delayed acknowledgement must get through first, or this side would go on sending.
    Thread.sleep(forTimeInterval: 0.25)
    for socket in accepted.value { socket.dropIncomingPackets() }
  }

  /// Closes the first connection at once, or in answer to its next bytes.
  package func closeFirstConnection(onNextUse: Bool) {
    if onNextUse { doomed.value = 1 } else { accepted.value.first?.shutDown() }
  }

  /// Refuses new connections, and keeps those so far.
  package func stop() { listener.stop() }

  /// Ends the connections so far with a TCP reset.
  package func resetConnections() {
    for socket in accepted.value { socket.reset() }
  }

  /// Answers the next bytes on each of the connections so far by closing it.
  package func closeConnectionsOnNextUse() { doomed.value = accepted.value.count }

  /// Copies both ways until the client has finished.
  static func join(_ client: Stream, to server: Socket, delay: TimeInterval = 0) {
    guard client.session == nil else { return joinOnOneThread(client, to: Stream(server)) }
    let clientSocket = client.socket
    Thread.detachNewThread { copy(Stream(server), to: clientSocket, delay: delay) }
    copy(client, to: server, delay: delay)
  }

  /// A TLS session cannot be read and written by two threads.
  private static func joinOnOneThread(_ client: Stream, to server: Stream) {
    let ends = [client, server]
    var watched = ends.map { pollfd(fd: $0.socket.descriptor, events: Int16(POLLIN), revents: 0) }
    while poll(&watched, 2, -1) != 0 {
      for index in ends.indices where watched[index].revents != 0 {
        guard let piece = ends[index].read(), ends[1 - index].write(piece) else { return }
      }
    }
  }

  /// Reads while earlier pieces wait, so that delays overlap as they do on a wire.
  private static func copy(_ source: Stream, to target: Socket, delay: TimeInterval) {
    let queue = Locked<[(due: Date, piece: Data?)]>([])
    let available = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      let output = Stream(target)
      while true {
        available.wait()
        let next = queue.update { $0.removeFirst() }
        Thread.sleep(until: next.due)
        guard let piece = next.piece else { return target.shutDown(SHUT_WR) }
        output.write(piece)
      }
    }
    while true {
      let piece = source.read()
      queue.update { $0.append((Date() + delay, piece)) }
      available.signal()
      if piece == nil { return }
    }
  }
}
