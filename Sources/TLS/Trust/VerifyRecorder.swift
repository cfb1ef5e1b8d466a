import Base
import COpenSSL

/// Records the certificates and the verification result of one handshake, because libcurl drops
/// them when it refuses the server.
package final class VerifyRecorder {
  /// As the server sent them, with the server's own first.
  package private(set) var sentChain: [Certificate] = []
  private(set) var chain: [Certificate] = []
  private(set) var verifyResult = X509_V_OK
  /// The certificate that failed verification.
  private(set) var failedCertificate: Certificate?
  /// The handshake failed over what was said in it, and not because the connection ended.
  package private(set) var hasProtocolError = false
  /// Called with the CAs once they have been loaded.
  package var onLoad: ((LoadedAuthorities?) -> Void)?
  /// The connection's `SSL`, from the start of its handshake until it is closed. For QUIC, libcurl
  /// tells it only since 8.15.
  package private(set) var session: OpaquePointer?
  /// While it is set, a handshake stops once the server's chain has verified, before a client certificate
  /// or a request can leave. It goes on when libcurl next drives it, and verifies again.
  package var holdsHandshake = false
  /// The handshake has stopped there.
  package private(set) var wasHeld = false
  private var deferredBundle: Bytes?
  private let sendsServerName: Bool

  /// The `SSL_CTX` owns its recorder, because a connection outlives the transfer that opened it.
  private static let slot = CRYPTO_get_ex_new_index(
    CRYPTO_EX_INDEX_SSL_CTX, 0, nil, nil, nil
  ) { _, verifyRecorder, _, _, _, _ in
    guard let verifyRecorder else { return }
    Unmanaged<VerifyRecorder>.fromOpaque(verifyRecorder).takeRetainedValue().session = nil
  }

  /// `context` is the `SSL_CTX` that libcurl made for one connection.
  package init(context: OpaquePointer, deferredBundle: Bytes?, sendsServerName: Bool) {
    self.deferredBundle = deferredBundle
    self.sendsServerName = sendsServerName
    let owned = Unmanaged.passRetained(self).toOpaque()
    SSL_CTX_set_ex_data(context, Self.slot, owned)
    SSL_CTX_set_cert_verify_callback(
      context,
      { store, verifyRecorder in
        verifyRecorder.map {
          Unmanaged<VerifyRecorder>.fromOpaque($0).takeUnretainedValue().verify(store)
        } ?? 0
      }, owned)
    SSL_CTX_set_info_callback(context) { session, event, _ in
      guard event & (SSL_CB_HANDSHAKE_START | SSL_CB_EXIT) != 0,
        let recorder = VerifyRecorder.of(session)
      else { return }
      event & SSL_CB_EXIT != 0 ? recorder.stepEnds() : recorder.handshakeStarts(session)
    }
  }

  /// That of the connection with this `SSL`.
  static func of(_ session: OpaquePointer?) -> VerifyRecorder? {
    SSL_CTX_get_ex_data(SSL_get_SSL_CTX(session), slot).map {
      Unmanaged<VerifyRecorder>.fromOpaque($0).takeUnretainedValue()
    }
  }

  private func handshakeStarts(_ session: OpaquePointer?) {
    self.session = session
    // libcurl has no option for this, and sets the name after the `SSL_CTX` callback.
    if !sendsServerName { _ = ipcurl_set_server_name(session, nil) }
  }

  private func stepEnds() {
    // libcurl takes the error from OpenSSL's queue, and gives only its text.
    hasProtocolError = ipcurl_has_protocol_error()
    // A resumed session is not verified again, but libcurl still checks its name.
    if sentChain.isEmpty, let session, SSL_session_reused(session) == 1 {
      sentChain = Certificate(sharing: SSL_get0_peer_certificate(session)).map { [$0] } ?? []
    }
    // The first step has sent the hello.
    _ = OpenSSL.handshakeTables
  }

  /// Whether the connection is still open, and both sides have agreed on HTTP/2.
  package var isOpenWithHTTP2: Bool {
    guard let session else { return false }
    var name: UnsafePointer<UInt8>?
    var length: UInt32 = 0
    SSL_get0_alpn_selected(session, &name, &length)
    return Bytes(UnsafeRawBufferPointer(start: name, count: Int(length))) == "h2"
  }

  package var hasFailed: Bool { failedCertificate != nil }

  /// OpenSSL's own verification, with its result unchanged or put off.
  private func verify(_ store: OpaquePointer?) -> Int32 {
    sentChain = Certificate.list(X509_STORE_CTX_get0_untrusted(store))
    var result = X509_verify_cert(store)
    if result <= 0, Self.issuerErrors.contains(X509_STORE_CTX_get_error(store)), let deferredBundle
    {
      self.deferredBundle = nil
      // curl would trust a CA that is in the bundle alone.
      _ = deferredBundle.withCString { X509_STORE_load_file(X509_STORE_CTX_get0_store(store), $0) }
      X509_STORE_CTX_set0_verified_chain(store, nil)
      X509_STORE_CTX_set_error(store, X509_V_OK)
      result = X509_verify_cert(store)
    }
    onLoad?(LoadedAuthorities(sharing: X509_STORE_CTX_get0_store(store)))
    verifyResult = X509_STORE_CTX_get_error(store)
    chain = Certificate.list(X509_STORE_CTX_get0_chain(store))
    failedCertificate =
      result > 0 ? nil : Certificate(sharing: X509_STORE_CTX_get_current_cert(store))
    guard result > 0, holdsHandshake else { return result }
    wasHeld = true
    return ipcurl_set_retry_verify(session)
  }

  static let issuerErrors = [
    X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT,
    X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN,
  ]
}
