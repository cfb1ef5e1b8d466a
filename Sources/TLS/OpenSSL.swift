import Base
import COpenSSL

/// The linked library itself.
package enum OpenSSL {
  /// Such as `3.0.19`.
  package static var version: Bytes { Bytes(cString: OpenSSL_version(OPENSSL_VERSION_STRING)) }

  /// OpenSSL builds its table of each kind of algorithm when it first needs one. Reading this builds
  /// those that the server's first reply needs, once, so that it can be done while that is awaited.
  static let handshakeTables: Void = {
    // A configuration may lack an algorithm, and libcurl would take that error for the handshake's.
    ERR_set_mark()
    defer { ERR_pop_to_mark() }
    EVP_KEYEXCH_free(EVP_KEYEXCH_fetch(nil, "ECDH", nil))
    EVP_KDF_free(EVP_KDF_fetch(nil, "TLS13-KDF", nil))
    EVP_MAC_free(EVP_MAC_fetch(nil, "HMAC", nil))
    OSSL_DECODER_do_all_provided(nil, { _, _ in }, nil)
  }()
}
