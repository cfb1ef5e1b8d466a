import Base
import COpenSSL

/// The server of a finished handshake. It is valid only while its connection is open.
package struct Peer {
  /// The negotiated protocol version and cipher suite.
  package struct Handshake {
    let version: Int32
    package let versionName: String
    package let cipher: String
    let keyExchange: Int32
  }

  private let session: OpaquePointer
  package let leaf: Certificate

  package init?(session: OpaquePointer?) {
    guard let session, let leaf = Certificate(sharing: SSL_get0_peer_certificate(session)) else {
      return nil
    }
    self.session = session
    self.leaf = leaf
  }

  var sentChain: [Certificate] { Certificate.list(SSL_get_peer_cert_chain(session)) }

  /// From the leaf to a trusted CA; empty unless verification succeeded on this very connection.
  package var verifiedChain: [Certificate] {
    SSL_get_verify_result(session) == X509_V_OK ? VerifyRecorder.of(session)?.chain ?? [] : []
  }

  package var handshake: Handshake {
    let cipher = SSL_get_current_cipher(session)
    // OpenSSL gives QUIC the number of its own version, and its handshake is that of TLS 1.3.
    let isQUIC = Bytes(cString: SSL_get_version(session)).hasPrefix("QUIC")
    return Handshake(
      version: isQUIC ? TLS1_3_VERSION : SSL_version(session),
      versionName: String(cString: SSL_get_version(session)),
      cipher: String(cString: SSL_CIPHER_get_name(cipher)),
      keyExchange: cipher.map(SSL_CIPHER_get_kx_nid) ?? NID_undef)
  }
}
