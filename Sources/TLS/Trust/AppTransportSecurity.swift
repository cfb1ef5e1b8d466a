import Base
import COpenSSL

/// Apple's rules for a server, but for Certificate Transparency.
package enum AppTransportSecurity {
  /// The suites below TLS 1.3 that an Apple client offers under these rules.
  package static let ciphers: Bytes = "ECDHE+AES:!AESCCM:ECDHE+CHACHA20"

  package static func violation(by handshake: Peer.Handshake) -> TrustProblem? {
    guard handshake.version >= TLS1_2_VERSION else {
      return .atsHandshake("TLS 1.2 or later, and the server offers \(handshake.versionName)")
    }
    guard handshake.version == TLS1_2_VERSION else { return nil }
    guard handshake.keyExchange == NID_kx_ecdhe else {
      return .atsHandshake("forward secrecy (ECDHE), and the server offers \(handshake.cipher)")
    }
    let parts = Bytes(handshake.cipher)
    guard parts.includes("CHACHA20") || (parts.includes("AES") && !parts.includes("CCM")) else {
      return .atsHandshake("an AES or ChaCha20 cipher, and the server offers \(handshake.cipher)")
    }
    return nil
  }

  static func violation(by chain: [Certificate]) -> TrustProblem? {
    for (depth, certificate) in chain.enumerated() {
      let whose = depth == 0 ? "the server's certificate" : "the CA '\(certificate.subject)'"
      let key = X509_get0_pubkey(certificate.raw)
      let bits = EVP_PKEY_get_bits(key)
      let kind = EVP_PKEY_get0_type_name(key).map { String(cString: $0) } ?? "an unknown key"
      let least: Int32? = kind.hasPrefix("RSA") ? 2048 : kind == "EC" ? 256 : nil
      guard let least, bits >= least else {
        return .atsCertificate(
          "an RSA 2048 or ECC 256 key or better, and \(whose) has \(kind) \(bits)")
      }
      // Verification does not rely on a root's signature of itself.
      if depth > 0, certificate.isSelfSigned { continue }
      var digest = NID_undef
      var strength: Int32 = 0
      X509_get_signature_info(certificate.raw, &digest, nil, &strength, nil)
      guard strength >= 128 else {
        let name = String(cString: OBJ_nid2sn(digest))
        return .atsCertificate("a SHA-256 signature or better, and \(whose) has \(name)")
      }
    }
    return nil
  }
}
