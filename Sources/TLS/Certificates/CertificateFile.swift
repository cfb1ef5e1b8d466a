import Base
import COpenSSL

/// A file of certificates, read by its contents whatever its name: PEM, DER or PKCS#7.
package struct CertificateFile {
  private let path: Bytes
  private let flag: String
  private let code: Failure.Code
  private let raw: Bytes

  /// `flag` and `code` are for errors.
  package init(_ path: Bytes, flag: String, code: Failure.Code = .badCAFile) throws(Failure) {
    self.path = path
    self.flag = flag
    self.code = code
    raw = try TextFile.bytes(path, purpose: "\(flag) file", code: code)
  }

  /// Whether OpenSSL can open the file itself, which spares parsing a whole bundle twice.
  var isPlainPEM: Bool {
    let marker: Bytes = "-----BEGIN CERTIFICATE-----"
    return (raw.hasPrefix(marker + "\n") || raw.includes("\n" + marker + "\n"))
      && !raw.includes(Bytes([0xEF])) && !raw.includes("-----BEGIN PKCS7")
      && FileSystem.status(of: path)?.isRegular == true
  }

  package func certificates() throws(Failure) -> [Certificate] {
    let (blocks, labels) = contents
    var found: [Certificate] = []
    var unread = labels.count { $0.hasSuffix("CERTIFICATE") }
    for block in blocks {
      let certificates = Self.certificates(inDER: block.der)
      if !certificates.isEmpty, block.label.hasSuffix("CERTIFICATE") { unread -= 1 }
      found += certificates
    }
    guard unread <= 0 else {
      throw Failure(code, "The \(flag) file '\(path)' holds a damaged certificate")
    }
    guard !found.isEmpty else {
      throw Failure(code, "The \(flag) file '\(path)' \(contentsDescription)")
    }
    return found
  }

  /// The pins of the public keys in the file, or else of its first certificate.
  package func keyPins() throws(Failure) -> [String] {
    let pins = contents.blocks.compactMap { Self.keyPin(inDER: $0.der) }
    return pins.isEmpty ? try certificates().prefix(1).map(\.keyPin) : pins
  }

  /// The blocks that decode, and the labels of all that begin. A file that is not PEM is one block
  /// without a label: DER, or DER in base64.
  private var contents: (blocks: [PEMBlock], labels: [Bytes]) {
    let begin: Bytes = "-----BEGIN "
    let text = TextFile.decode(raw)
    guard let text, text.includes(begin) else {
      let der = text.flatMap { Bytes(base64: $0.words.joined(by: "")) } ?? raw
      return ([PEMBlock(label: "", der: der)], [])
    }
    // Text pasted from mail, YAML or a web page is indented or has blank lines, which OpenSSL
    // refuses. The added END line is ignored between blocks, and closes a block that lacks its own.
    let lines = text.replacing(begin, with: "\n-----END -----\n" + begin).fields("\n").map(
      \.trimmed
    )
    .filter { !$0.isEmpty }
    let labels = lines.compactMap { $0.removingPrefix(begin)?.upTo("-----") }
    return (PEMBlock.all(in: lines.joined(by: "\n") + "\n"), labels)
  }

  private static func certificates(inDER data: Bytes) -> [Certificate] {
    // The trust settings after a "TRUSTED CERTIFICATE" can forbid its use, so they are kept.
    let single = data.array.withUnsafeBufferPointer { buffer in
      var cursor = buffer.baseAddress
      return d2i_X509_AUX(nil, &cursor, buffer.count)
    }
    if let single { return [Certificate(owning: single)] }
    return MemoryStream.reading(data) { stream in
      var found: [Certificate] = []
      while let next = d2i_X509_bio(stream, nil) { found.append(Certificate(owning: next)) }
      return found
    }
      + MemoryStream.reading(data) { stream in
        guard let bundle = d2i_PKCS7_bio(stream, nil) else { return [] }
        defer { PKCS7_free(bundle) }
        return Certificate.list(ipcurl_pkcs7_certificates(bundle))
      }
  }

  private static func keyPin(inDER data: Bytes) -> String? {
    guard let key = MemoryStream.reading(data, { d2i_PUBKEY_bio($0, nil) }) else { return nil }
    defer { EVP_PKEY_free(key) }
    return Certificate.pin(ofKey: key)
  }

  private var contentsDescription: String {
    guard !raw.trimmed.isEmpty else { return "is empty" }
    let (blocks, labels) = contents
    let label = labels.first ?? ""
    let der = blocks.first?.der ?? ""
    func parses(
      _ read: (OpaquePointer?) -> OpaquePointer?, _ free: (OpaquePointer?) -> Void
    ) -> Bool { MemoryStream.reading(der, read).map(free) != nil }
    let kind: String
    if label.includes("PRIVATE KEY") || parses({ d2i_PrivateKey_bio($0, nil) }, EVP_PKEY_free) {
      kind = "a private key"
    } else if Self.keyPin(inDER: der) != nil {
      kind = "a public key"
    } else if parses({ d2i_X509_REQ_bio($0, nil) }, X509_REQ_free) {
      kind = "a certificate request"
    } else if parses({ d2i_X509_CRL_bio($0, nil) }, X509_CRL_free) {
      kind = "a revocation list"
    } else if parses({ d2i_PKCS12_bio($0, nil) }, PKCS12_free) {
      kind = "a PKCS#12 key store (for --cert)"
    } else if raw.trimmed.hasPrefix("<") {
      kind = "HTML or XML"
    } else {
      return "holds no certificate in PEM, DER or PKCS#7"
    }
    return "holds \(kind), not a certificate"
  }
}
