import Base
import COpenSSL

extension TrustStore {
  private static let usualDirectory: Bytes = "/etc/ssl/certs"

  private static let distributions: [(bundle: Bytes, directory: Bytes?)] = [
    // Debian, Ubuntu, Arch and Alpine.
    ("/etc/ssl/certs/ca-certificates.crt", usualDirectory),
    // Red Hat and Fedora, whose newer releases have only the second path.
    ("/etc/pki/tls/certs/ca-bundle.crt", nil),
    ("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", nil),
    // SUSE.
    ("/etc/ssl/ca-bundle.pem", usualDirectory),
    // Alpine's older releases.
    ("/etc/ssl/cert.pem", nil),
  ]

  /// The system's CAs, for a libcurl that was built without their paths: the static build's, or
  /// openSUSE's, which leaves them to OpenSSL.
  static func search() -> Self {
    let own = Self(
      bundle: Bytes(cString: X509_get_default_cert_file()),
      directory: Bytes(cString: X509_get_default_cert_dir()))
    let withBundle = ([own] + distributions.map { Self(bundle: $0, directory: $1) }).first {
      $0.bundle.flatMap(FileSystem.status) != nil
    }
    if let withBundle { return withBundle }
    let hasOwnDirectory = own.directory.map(TrustStore.isHashed) == true
    return Self(bundle: nil, directory: hasOwnDirectory ? own.directory : usualDirectory)
  }
}
