import COpenSSL
import Foundation

extension Certificate {
  package var pem: String { Self.bytes { PEM_write_bio_X509($0, x509) }.text }
  package var der: Data { Self.bytes { i2d_X509_bio($0, x509) } }
  package var publicKeyPEM: String { Self.bytes { PEM_write_bio_PUBKEY($0, key) }.text }

  /// The public key's hash, as `--pinnedpubkey` takes it.
  package var pin: String {
    "sha256//"
      + Crypto.digest("SHA256", Self.bytes { i2d_PUBKEY_bio($0, key) }).base64EncodedString()
  }

  /// The certificate and its key in one encrypted file.
  package func pkcs12(password: String) -> Data {
    let bundle = PKCS12_create(password, subject, key, x509, nil, 0, 0, 0, 0, 0)
    defer { PKCS12_free(bundle) }
    return Self.bytes { i2d_PKCS12_bio($0, bundle) }
  }

  /// A `.p7b` file that holds these certificates.
  package static func pkcs7(_ certificates: [Certificate], asPEM: Bool) -> Data {
    let bundle = PKCS7_new()
    defer { PKCS7_free(bundle) }
    PKCS7_set_type(bundle, NID_pkcs7_signed)
    PKCS7_content_new(bundle, NID_pkcs7_data)
    for certificate in certificates { PKCS7_add_certificate(bundle, certificate.x509) }
    return bytes { asPEM ? PEM_write_bio_PKCS7($0, bundle) : i2d_PKCS7_bio($0, bundle) }
  }

  /// The same CA with its name written in another way, which OpenSSL takes for the same name.
  package func pem(renamed name: String, as type: NameType) -> String {
    let copy = X509_dup(x509)
    let subject = X509_NAME_new()
    defer {
      X509_free(copy)
      X509_NAME_free(subject)
    }
    let text = [UInt8](name.data(using: type == .bmp ? .utf16BigEndian : .utf8) ?? Data())
    X509_NAME_add_entry_by_txt(subject, "CN", type.rawValue, text, Int32(text.count), -1, 0)
    X509_set_subject_name(copy, subject)
    X509_set_issuer_name(copy, subject)
    X509_sign(copy, key, EVP_sha256())
    return Self.bytes { PEM_write_bio_X509($0, copy) }.text
  }

  /// The raw values are the tags of ASN.1.
  package enum NameType: Int32 {
    case utf8 = 12
    case printable = 19
    case bmp = 30
  }

  /// As a `TRUSTED CERTIFICATE` that may not be used for servers.
  package var rejectedPEM: String {
    get throws {
      try Command("openssl", "x509", "-in", file, "-trustout", "-addreject", "serverAuth").check()
        .out
    }
  }

  /// The file name under which a CA directory holds this certificate.
  package var hashedName: String { String(format: "%08lx.0", X509_subject_name_hash(x509)) }

  static func bytes(_ write: (OpaquePointer?) -> Int32) -> Data {
    let memory = BIO_new(BIO_s_mem())
    defer { BIO_free(memory) }
    precondition(write(memory) == 1, "OpenSSL cannot write what it made")
    var bytes = [UInt8](repeating: 0, count: BIO_ctrl_pending(memory))
    BIO_read(memory, &bytes, Int32(bytes.count))
    return Data(bytes)
  }

  /// The path of a list from this CA that revokes those certificates.
  package func revocationList(of revoked: Certificate...) throws -> String {
    let directory = try Scratch()
    let index = try directory.write("index", "")
    let settings = try directory.write(
      "ca.conf", "[ca]\ndefault_ca = lab\n[lab]\ndatabase = \(index)\ndefault_md = sha256\n")
    let authority = ["openssl", "ca", "-config", settings, "-cert", file, "-keyfile", keyFile]
    for certificate in revoked { try Command(authority, "-revoke", certificate.file).check() }
    try Command(authority, "-gencrl", "-crldays", 1, "-out", directory["list"]).check()
    return directory["list"]
  }

  /// The path of its key as `openssl pkey` writes it with these options.
  package func keyFile(converted options: String...) throws -> String {
    let path = try Scratch()["key"]
    try Command("openssl", "pkey", "-in", keyFile, "-out", path, options).check()
    return path
  }
}
