import CSystem
import Glibc

/// A connection that never blocks.
package protocol ByteStream: AnyObject {
  /// What carries the bytes, and is to be watched.
  var socket: StreamSocket { get }
  /// Returns zero at the end of the stream, and `nil` if nothing has arrived.
  func read(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int?
  /// Returns how many of the bytes there was room for.
  func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) -> Int
}

/// Owns a connected, non-blocking TCP socket.
package final class StreamSocket: ByteStream {
  /// The seconds of silence before the first keepalive probe, and between two.
  private static let keepaliveInterval = 60

  package let file: File

  init(_ file: File) {
    self.file = file
    let level = Int32(IPPROTO_TCP)
    SocketOptions.set((level, TCP_NODELAY), to: 1, on: file.descriptor)
    // Without probes, a peer that has vanished would hold its connection for ever.
    SocketOptions.set((SOL_SOCKET, SO_KEEPALIVE), to: 1, on: file.descriptor)
    SocketOptions.set((level, TCP_KEEPIDLE), to: Self.keepaliveInterval, on: file.descriptor)
    SocketOptions.set((level, TCP_KEEPINTVL), to: Self.keepaliveInterval, on: file.descriptor)
  }

  /// The connection stays open when a library closes its own descriptor.
  package convenience init(duplicating descriptor: Int32) throws(SystemError) {
    self.init(try File.duplicate(descriptor))
  }

  package var socket: StreamSocket { self }

  package func read(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int? {
    try SystemError.unlessBlocking { recv(file.descriptor, buffer.baseAddress, buffer.count, 0) }
  }

  package func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) -> Int {
    try SystemError.unlessBlocking { send(file.descriptor, buffer.baseAddress, buffer.count, 0) }
      ?? 0
  }

  /// The user whose socket is at the other end of an IPv4 connection on this machine. `nil` if the kernel
  /// does not say, as for a socket that has been closed.
  package var localPeerUser: Int? {
    let user = ipcurl_local_peer_user(file.descriptor)
    return user < 0 ? nil : user
  }

  /// Whether that socket has been closed, and has not only stopped sending. False if the kernel cannot be asked.
  package var isLocalPeerClosed: Bool {
    ipcurl_local_peer_user(file.descriptor) == IPCURL_PEER_CLOSED
  }

  /// Tells the peer that no more will come. Reading goes on.
  package func finishWriting() { shutdown(file.descriptor, Int32(SHUT_WR)) }

  /// Makes the peer see a reset and not an orderly end. It does nothing while bytes are still on
  /// their way, because a reset would discard them.
  package func resetOnClose() {
    guard ipcurl_unacknowledged(file.descriptor) == 0 else { return }
    var option = linger(l_onoff: 1, l_linger: 0)
    setsockopt(
      file.descriptor, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
  }
}

/// Owns a non-blocking TCP socket that listens on 127.0.0.1.
package struct LoopbackListener {
  package let file: File
  package let port: Int

  /// Port 0 takes a free one.
  package init(port: UInt16) throws(SystemError) {
    let kind = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    let descriptor = try SystemError.retrying { socket(AF_INET, kind, 0) }
    file = File(descriptor: descriptor)
    SocketOptions.set((SOL_SOCKET, SO_REUSEADDR), to: 1, on: file.descriptor)
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_port = port.bigEndian
    address.sin_addr.s_addr = INADDR_LOOPBACK.bigEndian
    var generic = unsafeBitCast(address, to: sockaddr.self)
    var size = socklen_t(MemoryLayout<sockaddr>.size)
    _ = try SystemError.retrying { bind(descriptor, &generic, size) }
    _ = try SystemError.retrying { listen(descriptor, SOMAXCONN) }
    _ = try SystemError.retrying { getsockname(descriptor, &generic, &size) }
    self.port = Int(UInt16(bigEndian: unsafeBitCast(generic, to: sockaddr_in.self).sin_port))
  }

  /// Refuses connections from now on.
  package func stop() { shutdown(file.descriptor, Int32(SHUT_RDWR)) }

  /// `nil` if no connection is waiting.
  package func accept() throws(SystemError) -> StreamSocket? {
    try SystemError.unlessBlocking { ipcurl_accept(file.descriptor, O_NONBLOCK) }.map {
      StreamSocket(File(descriptor: $0))
    }
  }
}
