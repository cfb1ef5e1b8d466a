import COpenSSL

/// The CAs as libcurl loaded them for one handshake, with its flags and revocation lists. libcurl
/// would load them again for every multi handle, and a bundle takes longer than a request.
package final class LoadedAuthorities {
  private let store: OpaquePointer

  init?(sharing store: OpaquePointer?) {
    guard let store, X509_STORE_up_ref(store) == 1 else { return nil }
    self.store = store
  }

  deinit { X509_STORE_free(store) }

  /// `context` is the `SSL_CTX` that libcurl made for one connection.
  package func install(in context: OpaquePointer) { SSL_CTX_set1_cert_store(context, store) }
}
