import COpenSSL
import Foundation

/// How a mock server speaks TLS. It will use keys and protocols that no client should accept.
package struct TLS: Sendable {
  package enum Version: Int, Sendable {
    case v10 = 0x301
    case v11, v12, v13
  }

  package static let valid = TLS(.valid)

  private let certificate: Certificate
  private let chain: [Certificate]
  private let versions: [Version]
  private let ciphers: String
  private let clientAuthority: Certificate?

  /// - Parameters:
  ///   - chain: What is sent after the certificate; by default its intermediates.
  ///   - ciphers: An OpenSSL cipher list, for TLS 1.2 and earlier.
  ///   - clientAuthority: Demand a client certificate from this CA.
  package init(
    _ certificate: Certificate, chain: [Certificate]? = nil, oldest: Version = .v10,
    newest: Version = .v13, ciphers: String = "ALL:!aNULL", clientAuthority: Certificate? = nil
  ) {
    self.certificate = certificate
    self.chain = chain ?? certificate.intermediates
    versions = [oldest, newest]
    self.ciphers = ciphers
    self.clientAuthority = clientAuthority
  }

  /// Owns the OpenSSL context of one server.
  final class Context: @unchecked Sendable {
    private let raw = SSL_CTX_new(TLS_server_method())

    init(_ settings: TLS) throws {
      SSL_CTX_set_security_level(raw, 0)
      SSL_CTX_ctrl(raw, SSL_CTRL_SET_MIN_PROTO_VERSION, settings.versions[0].rawValue, nil)
      SSL_CTX_ctrl(raw, SSL_CTRL_SET_MAX_PROTO_VERSION, settings.versions[1].rawValue, nil)
      SSL_CTX_ctrl(raw, SSL_CTRL_MODE, Int(SSL_MODE_NO_AUTO_CHAIN), nil)
      SSL_CTX_ctrl(raw, SSL_CTRL_SET_DH_AUTO, 1, nil)
      SSL_CTX_set_session_id_context(raw, "lab", 3)
      guard SSL_CTX_set_cipher_list(raw, settings.ciphers) == 1,
        SSL_CTX_use_certificate(raw, settings.certificate.x509) == 1,
        SSL_CTX_use_PrivateKey(raw, settings.certificate.key) == 1
      else { throw LabError.openSSL("set up TLS") }
      for link in settings.chain {
        SSL_CTX_ctrl(raw, SSL_CTRL_CHAIN_CERT, 1, UnsafeMutableRawPointer(link.x509))
      }
      if let authority = settings.clientAuthority {
        X509_STORE_add_cert(SSL_CTX_get_cert_store(raw), authority.x509)
        SSL_CTX_set_verify(raw, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nil)
      }
    }

    deinit { SSL_CTX_free(raw) }

    /// Answers ALPN with the client's first protocol, which is `h2` if it speaks that.
    func chooseHTTP2() {
      SSL_CTX_set_alpn_select_cb(
        raw,
        { _, chosen, length, offered, _, _ in
          chosen?.pointee = offered?.advanced(by: 1)
          length?.pointee = offered?.pointee ?? 0
          return SSL_TLSEXT_ERR_OK
        }, nil)
    }

    /// Shakes hands, notes what the client showed, and says whether that succeeded.
    func accept(_ stream: Stream, noting connection: inout WebServer.Connection) -> Bool {
      let session = SSL_new(raw)
      stream.session = session
      SSL_set_fd(session, stream.socket.descriptor)
      let succeeded = SSL_accept(session) == 1
      connection.serverName = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name).map {
        String(cString: $0)
      }
      connection.isResumed = SSL_session_reused(session) == 1
      connection.clientCertificate = SSL_get0_peer_certificate(session).map { peer in
        Certificate.bytes { i2d_X509_bio($0, peer) }
      }
      return succeeded
    }
  }
}
