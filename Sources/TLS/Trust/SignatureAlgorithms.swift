import Base
import COpenSSL

/// A list of signature algorithms that OpenSSL knows. libcurl has an option for it only since 8.14.
package struct SignatureAlgorithms: Equatable, Sendable {
  package let list: Bytes

  package init(_ list: Bytes) throws(Failure) {
    self.list = list
    let trial = SSL_CTX_new(TLS_client_method())
    defer { SSL_CTX_free(trial) }
    guard let trial, apply(to: trial) else {
      ERR_clear_error()
      throw Failure(.badCipher, "OpenSSL does not know all of '\(list.taking(60))'")
    }
  }

  /// `context` is the `SSL_CTX` that libcurl made for one connection.
  @discardableResult
  package func apply(to context: OpaquePointer) -> Bool {
    list.withCString { ipcurl_set_signature_algorithms(context, $0) } == 1
  }
}
