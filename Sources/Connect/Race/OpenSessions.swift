import Base
import Curl
import TLS

/// Finds the TLS session of a QUIC connection, which libcurl does not tell before 8.15. The trust
/// rules need it for every request, on reused connections too. The `Dialer` owns it.
final class OpenSessions {
  /// By `EasyHandle.connectionIdentity`.
  private var recorders: [Bytes: VerifyRecorder] = [:]

  /// - Parameter own: The recorders of the handshakes that the handle has started. libcurl may race
  ///   QUIC against TCP, and has closed the loser by the time of the request.
  func session(of handle: EasyHandle, own: [VerifyRecorder]) -> OpaquePointer? {
    if let session = handle.tlsSession { return session }
    let open = own.filter { $0.session != nil }
    guard open.count <= 1 else { return nil }
    if let recorder = open.first {
      recorders = recorders.filter { $0.value.session != nil }
      recorders[handle.connectionIdentity] = recorder
    }
    return recorders[handle.connectionIdentity]?.session
  }
}
