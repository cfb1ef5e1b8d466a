import COpenSSL
import Foundation

/// A throw-away certificate and its key, in memory and as files.
package final class Certificate: @unchecked Sendable {
  package enum Key: Sendable {
    case curve(String)
    case rsa(bits: Int32)
  }

  package enum Role: Sendable { case server, client, authority }

  package let subject: String
  package let issuer: Certificate?
  /// The certificate alone, in PEM.
  package let file: String
  package let keyFile: String
  /// Never changed after `init`, so threads may share them.
  let x509: OpaquePointer?
  let key: OpaquePointer?

  /// - Parameters:
  ///   - names: Host names and IP addresses. The first is also the subject.
  ///   - issuer: Nil for a self-signed certificate.
  ///   - days: When it is valid, counted from now.
  ///   - secondsLeft: Takes the place of the last of those days.
  package init(
    _ names: String..., role: Role = .server, issuer: Certificate? = .authority,
    key keyKind: Key = .curve("P-256"), digest: String = "SHA256", days: ClosedRange<Int> = -1...90,
    secondsLeft: Int? = nil
  ) throws {
    subject = names[0]
    self.issuer = issuer
    key = try Self.generate(keyKind)
    x509 = X509_new()
    let directory = try Scratch()
    (file, keyFile) = (directory["certificate.pem"], directory["key.pem"])

    X509_set_version(x509, 2)
    ASN1_INTEGER_set(X509_get_serialNumber(x509), Lab.nextNumber())
    X509_gmtime_adj(X509_getm_notBefore(x509), days.lowerBound * 86400)
    X509_gmtime_adj(X509_getm_notAfter(x509), secondsLeft ?? days.upperBound * 86400)
    X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_UTF8, subject, -1, -1, 0)
    X509_set_issuer_name(x509, X509_get_subject_name((issuer ?? self).x509))
    X509_set_pubkey(x509, key)
    for (name, value) in Self.extensions(for: role, names: names) { try add(name, value) }
    guard X509_sign(x509, (issuer ?? self).key, EVP_get_digestbyname(digest)) > 0 else {
      throw LabError.openSSL("sign with \(digest)")
    }
    try directory.write("certificate.pem", pem)
    try directory.write(
      "key.pem", Self.bytes { PEM_write_bio_PrivateKey($0, key, nil, nil, 0, nil, nil) })
  }

  deinit {
    X509_free(x509)
    EVP_PKEY_free(key)
  }

  /// The CAs between this certificate and its root, which a correct server sends along.
  package var intermediates: [Certificate] {
    guard let issuer, issuer.issuer != nil else { return [] }
    return [issuer] + issuer.intermediates
  }

  private func add(_ name: String, _ value: String) throws {
    var context = X509V3_CTX()
    X509V3_set_ctx(&context, (issuer ?? self).x509, x509, nil, nil, 0)
    let entry = X509V3_EXT_nconf(nil, &context, name, value)
    defer { X509_EXTENSION_free(entry) }
    guard entry != nil, X509_add_ext(x509, entry, -1) == 1 else { throw LabError.openSSL(name) }
  }

  private static func extensions(for role: Role, names: [String]) -> [(String, String)] {
    let identifiers = [("subjectKeyIdentifier", "hash"), ("authorityKeyIdentifier", "keyid")]
    let alternatives = names.map { (Endpoint.bytes(of: $0) == nil ? "DNS:" : "IP:") + $0 }
    switch role {
    case .authority:
      return identifiers + [
        ("basicConstraints", "critical,CA:TRUE"), ("keyUsage", "keyCertSign,cRLSign"),
      ]
    case .client:
      return identifiers + [("extendedKeyUsage", "clientAuth")]
    case .server:
      return identifiers + [
        ("extendedKeyUsage", "serverAuth"), ("subjectAltName", alternatives.joined(separator: ",")),
      ]
    }
  }

  private static func generate(_ kind: Key) throws -> OpaquePointer? {
    let algorithm = if case .rsa = kind { "RSA" } else { "EC" }
    let context = EVP_PKEY_CTX_new_from_name(nil, algorithm, nil)
    defer { EVP_PKEY_CTX_free(context) }
    EVP_PKEY_keygen_init(context)
    switch kind {
    case .curve(let name): EVP_PKEY_CTX_set_group_name(context, name)
    case .rsa(let bits): EVP_PKEY_CTX_set_rsa_keygen_bits(context, bits)
    }
    var key: OpaquePointer?
    guard EVP_PKEY_generate(context, &key) == 1 else { throw LabError.openSSL("generate \(kind)") }
    return key
  }
}

extension LabError {
  static func openSSL(_ action: String) -> LabError {
    let reason = ERR_reason_error_string(ERR_get_error()).map { String(cString: $0) }
    return LabError("\(action): \(reason ?? "OpenSSL gave no reason")")
  }
}
