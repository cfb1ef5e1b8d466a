import Base
import CCurl
import Curl
import TLS

/// What this client offers in a handshake with a server. `TrustOptions` says what it accepts.
package struct TLSOptions {
  /// The raw values are libcurl's.
  package enum Version: Int, Sendable {
    /// As a lower bound, TLS 1.0. As an upper bound, the highest that libcurl has.
    case any = 1
    case v10 = 4
    case v11 = 5
    case v12 = 6
    case v13 = 7
  }

  /// The files of a client certificate. An empty value is the same as none.
  package struct ClientCertificate {
    package var file: Bytes?
    package var fileType: Bytes?
    package var key: Bytes?
    package var keyType: Bytes?

    /// Whether `file` names an object in an OpenSSL engine, and no file.
    package var isInEngine: Bool { fileType?.lowercased == "eng" }
  }

  package var minVersion: Version?
  package var maxVersion: Version?
  /// For TLS 1.2 and below; empty is the default.
  package var ciphers: Bytes?
  /// `Attempt` sets these itself.
  package var signatureAlgorithms: SignatureAlgorithms?
  package var clientCertificate = ClientCertificate()
  /// The options that only libcurl needs to know of.
  package var passThrough: [CurlOption] = []

  package init() {}

  package var curlOptions: [CurlOption] {
    var options = passThrough
    if minVersion != nil || maxVersion != nil {
      // libcurl takes the upper bound in the high half of the number.
      let bounds = (minVersion?.rawValue ?? 0) | (maxVersion?.rawValue ?? 0) << 16
      options.append(CurlOption(CURLOPT_SSLVERSION, bounds))
    }
    options.add(CURLOPT_SSL_CIPHER_LIST, text: ciphers)
    options.add(CURLOPT_SSLCERT, file: clientCertificate.file)
    options.add(CURLOPT_SSLCERTTYPE, text: clientCertificate.fileType)
    options.add(CURLOPT_SSLKEY, file: clientCertificate.key)
    options.add(CURLOPT_SSLKEYTYPE, text: clientCertificate.keyType)
    return options
  }

  /// These options within the limits of `--ats`. The user's own cipher list is kept.
  var limitedToATS: TLSOptions {
    var options = self
    if minVersion != .v13 { options.minVersion = .v12 }
    if ciphers?.isEmpty != false { options.ciphers = AppTransportSecurity.ciphers }
    return options
  }
}
