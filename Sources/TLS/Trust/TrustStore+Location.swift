import Base
import COpenSSL

extension TrustStore {
  /// A bundle file, a hashed directory, or both.
  package struct Location: Sendable {
    package var bundle: Bytes?
    package var directory: Bytes?

    package init(bundle: Bytes?, directory: Bytes?) {
      self.bundle = bundle
      self.directory = directory
    }
  }
}

extension TrustStore.Location {
  private static let usualDirectory: Bytes = "/etc/ssl/certs"

  private static let distributions: [Self] = [
    // Debian, Ubuntu, Arch and Alpine.
    Self(bundle: "/etc/ssl/certs/ca-certificates.crt", directory: usualDirectory),
    // Red Hat and Fedora, whose newer releases have only the second path.
    Self(bundle: "/etc/pki/tls/certs/ca-bundle.crt", directory: nil),
    Self(bundle: "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", directory: nil),
    // SUSE.
    Self(bundle: "/etc/ssl/ca-bundle.pem", directory: usualDirectory),
    // Alpine's older releases.
    Self(bundle: "/etc/ssl/cert.pem", directory: nil),
  ]

  /// The system's CAs, for a libcurl that was built without their paths: the static build's, or
  /// openSUSE's, which leaves them to OpenSSL.
  static func search() -> Self {
    let own = Self(
      bundle: Bytes(cString: X509_get_default_cert_file()),
      directory: Bytes(cString: X509_get_default_cert_dir()))
    let withBundle = ([own] + distributions).first { $0.bundle.flatMap(FileSystem.status) != nil }
    if let withBundle { return withBundle }
    let hasOwnDirectory = own.directory.map(TrustStore.isHashed) == true
    return Self(bundle: nil, directory: hasOwnDirectory ? own.directory : usualDirectory)
  }
}
