import Base
import COpenSSL

/// The linked library itself.
package enum OpenSSL {
  /// Such as `3.0.19`.
  package static var version: Bytes { Bytes(cString: OpenSSL_version(OPENSSL_VERSION_STRING)) }

  /// The CAs that it was built to use when a program names none.
  static var defaultAuthorities: TrustStore.Location {
    TrustStore.Location(
      bundle: Bytes(cString: X509_get_default_cert_file()),
      directory: Bytes(cString: X509_get_default_cert_dir()))
  }
}
