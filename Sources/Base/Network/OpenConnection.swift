import CSystem
import Glibc

/// A TCP socket of this process that a library owns. It can be examined and ended, but not closed.
///
/// One that has been idle may have died without a sign: its server may be closing it just now, or a NAT
/// may have forgotten it. `judge` finds that out from what the kernel knows of it.
package struct OpenConnection {
  package enum Verdict {
    /// Its peer has answered in this call, or the library has closed it.
    case settled
    case unused
    case awaitingAcknowledgement
    /// What was sent on it has not been acknowledged in time, so it has been reset.
    case forgotten
  }

  /// An acknowledgement may take this long, and four round trips more. That allows for a lost packet.
  private static let acknowledgementWait: Seconds = 0.5
  /// The kernel counts the silence in ticks of up to 10 ms.
  private static let tick: Seconds = 0.01

  let descriptor: Int32
  /// It tells the socket from a later one that gets the same descriptor.
  private let identity: Bytes?
  private var unacknowledgedSince: Seconds?

  /// All but the standard streams.
  package static var all: [OpenConnection] {
    Process.otherDescriptors.filter { information(of: $0) != nil }.map {
      OpenConnection(descriptor: $0, identity: FileStatus(of: $0)?.identity)
    }
  }

  /// An idle one with unread bytes has been closed, or is out of step.
  package var isReadable: Bool { File.isReadable(descriptor) }

  /// For an idle one: makes the library find it closed. Unread bytes are dropped, because libcurl 7.88
  /// takes a connection that has any for alive.
  package func end() {
    guard isOpen else { return }
    shutdown(descriptor, Int32(SHUT_RDWR))
    EndedSocket.shared?.replace(descriptor)
  }

  /// - Parameter elapsed: The time since the call began that may be using it.
  package mutating func judge(after elapsed: Seconds) -> Verdict {
    guard isOpen, let raw = Self.information(of: descriptor),
      case let silence = Seconds(min(raw.tcpi_last_ack_recv, raw.tcpi_last_data_recv)) / 1e3,
      silence > elapsed - Self.tick
    else { return .settled }
    guard ipcurl_unacknowledged(descriptor) > 0 else {
      unacknowledgedSince = nil
      // An answer within the first tick cannot be told from the silence before the call.
      return silence > elapsed + Self.tick ? .unused : .settled
    }
    let since = unacknowledgedSince ?? elapsed
    unacknowledgedSince = since
    guard elapsed - since >= Self.acknowledgementWait + 4 * Seconds(raw.tcpi_rtt) / 1e6 else {
      return .awaitingAcknowledgement
    }
    // This drops what has not been acknowledged, and makes the library find the connection reset.
    var nowhere = sockaddr()
    nowhere.sa_family = sa_family_t(AF_UNSPEC)
    _ = connect(descriptor, &nowhere, socklen_t(MemoryLayout<sockaddr>.size))
    return .forgotten
  }

  private var isOpen: Bool { FileStatus(of: descriptor)?.identity == identity }

  private static func information(of descriptor: Int32) -> tcp_info? {
    var raw = tcp_info()
    var size = socklen_t(MemoryLayout<tcp_info>.size)
    return getsockopt(descriptor, Int32(IPPROTO_TCP), TCP_INFO, &raw, &size) == 0 ? raw : nil
  }
}
