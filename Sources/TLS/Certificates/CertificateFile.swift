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
      && !raw.array.contains(0xEF) && !raw.includes("-----BEGIN PKCS7")
      && FileSystem.status(of: path)?.isRegular == true
  }

  package func certificates() throws(Failure) -> [Certificate] {
    var found: [Certificate] = []
    for block in blocks {
      let certificates = Self.certificates(inDER: block.contents)
      if certificates.isEmpty, block.label.hasSuffix("CERTIFICATE") {
        throw Failure(code, "The \(flag) file '\(path)' holds a damaged certificate")
      }
      found += certificates
    }
    guard !found.isEmpty else {
      throw Failure(code, "The \(flag) file '\(path)' \(contentsDescription)")
    }
    return found
  }

  /// The pins of the public keys in the file, or else of its first certificate.
  package func keyPins() throws(Failure) -> [String] {
    let pins = blocks.compactMap { Self.keyPin(inDER: $0.contents) }
    return pins.isEmpty ? try certificates().prefix(1).map(\.keyPin) : pins
  }

  /// The PEM blocks, or the whole file as one block without a label.
  private var blocks: [(label: Bytes, contents: Bytes)] {
    guard let text = TextFile.decode(raw), text.includes("-----BEGIN ") else {
      return [("", TextFile.decode(raw).flatMap { Bytes(base64: $0.words.joined(by: "")) } ?? raw)]
    }
    // Text pasted from mail, YAML or a web page is indented or has blank lines.
    let lines = text.replacing("-----BEGIN ", with: "\n-----BEGIN ").fields("\n").map(\.trimmed)
    let tidy = lines.filter { !$0.isEmpty }.joined(by: "\n") + "\n"
    var blocks: [(label: Bytes, contents: Bytes)] = []
    var start = tidy.offset(of: "-----BEGIN ")
    while let first = start {
      start = tidy.offset(of: "-----BEGIN ", from: first + 1)
      let block = tidy.slice(first..<(start ?? tidy.count))
      blocks.append((block.dropping(11).upTo("-----"), Self.contents(ofPEM: block)))
    }
    return blocks
  }

  private static func contents(ofPEM block: Bytes) -> Bytes {
    MemoryStream.reading(block) { stream in
      var name: UnsafeMutablePointer<CChar>?
      var header: UnsafeMutablePointer<CChar>?
      var data: UnsafeMutablePointer<UInt8>?
      var count = 0
      guard PEM_read_bio(stream, &name, &header, &data, &count) == 1 else { return "" }
      defer {
        ipcurl_openssl_free(name)
        ipcurl_openssl_free(header)
        ipcurl_openssl_free(data)
      }
      return Bytes(UnsafeRawBufferPointer(start: data, count: count))
    }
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
    guard !raw.trimmed.isEmpty, let (label, contents) = blocks.first else { return "is empty" }
    func parses(
      _ read: (OpaquePointer?) -> OpaquePointer?, _ free: (OpaquePointer?) -> Void
    ) -> Bool { MemoryStream.reading(contents, read).map(free) != nil }
    let kind: String
    if label.includes("PRIVATE KEY") || parses({ d2i_PrivateKey_bio($0, nil) }, EVP_PKEY_free) {
      kind = "a private key"
    } else if Self.keyPin(inDER: contents) != nil {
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
