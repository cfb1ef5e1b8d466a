import CSystem
import Glibc

/// A TCP socket of this process that a library owns. It can be examined and ended, but not closed.
package struct OpenConnection {
  /// What the kernel knows of it.
  package struct State {
    /// The time since anything came from the peer.
    package var silence: Seconds
    package var roundTrip: Seconds
    /// Something has been sent that the peer has not acknowledged.
    package var awaitsAcknowledgement: Bool
    /// Bytes or the end of the stream are waiting to be read.
    package var isReadable: Bool

    package init(
      silence: Seconds, roundTrip: Seconds, awaitsAcknowledgement: Bool, isReadable: Bool
    ) {
      self.silence = silence
      self.roundTrip = roundTrip
      self.awaitsAcknowledgement = awaitsAcknowledgement
      self.isReadable = isReadable
    }
  }

  let descriptor: Int32
  /// It tells the socket from a later one that gets the same descriptor.
  private let inode: ino_t

  /// All but the standard streams.
  package static var all: [OpenConnection] {
    var found: [OpenConnection] = []
    FileSystem.forEachName(in: "/proc/self/fd") { name in
      guard let descriptor = Int32(name.string), descriptor > 2, information(of: descriptor) != nil
      else { return true }
      found.append(OpenConnection(descriptor: descriptor, inode: inode(of: descriptor)))
      return true
    }
    return found
  }

  /// `nil` once the library has closed it.
  package var state: State? {
    guard Self.inode(of: descriptor) == inode, let raw = Self.information(of: descriptor) else {
      return nil
    }
    return State(
      silence: Seconds(min(raw.tcpi_last_ack_recv, raw.tcpi_last_data_recv)) / 1e3,
      roundTrip: Seconds(raw.tcpi_rtt) / 1e6,
      awaitsAcknowledgement: ipcurl_unacknowledged(descriptor) > 0,
      isReadable: File.isReadable(descriptor))
  }

  /// For an idle one: makes the library find it closed. Unread bytes are dropped, because libcurl 7.88
  /// takes a connection that has any for alive. Call it only while it has a `state`.
  package func end() {
    var buffer = [UInt8](repeating: 0, count: 16384)
    shutdown(descriptor, Int32(SHUT_RDWR))
    while recv(descriptor, &buffer, buffer.count, Int32(MSG_DONTWAIT)) > 0 {}
  }

  /// For one in use: drops what has not been acknowledged, and makes the library find it reset.
  package func reset() {
    var nowhere = sockaddr()
    nowhere.sa_family = sa_family_t(AF_UNSPEC)
    _ = connect(descriptor, &nowhere, socklen_t(MemoryLayout<sockaddr>.size))
  }

  private static func inode(of descriptor: Int32) -> ino_t {
    var status = stat()
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0
  }

  private static func information(of descriptor: Int32) -> tcp_info? {
    var raw = tcp_info()
    var size = socklen_t(MemoryLayout<tcp_info>.size)
    return getsockopt(descriptor, Int32(IPPROTO_TCP), TCP_INFO, &raw, &size) == 0 ? raw : nil
  }
}
