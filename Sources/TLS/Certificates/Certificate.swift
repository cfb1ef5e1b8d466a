import Base
import COpenSSL

/// An X.509 certificate. Nothing is decoded until it is asked for.
package final class Certificate: Equatable {
  let raw: OpaquePointer

  /// Takes over the caller's reference.
  init(owning raw: OpaquePointer) { self.raw = raw }

  convenience init?(sharing raw: OpaquePointer?) {
    guard let raw, X509_up_ref(raw) == 1 else { return nil }
    self.init(owning: raw)
  }

  deinit { X509_free(raw) }

  static func list(_ stack: OpaquePointer?) -> [Certificate] {
    items(in: stack).compactMap { Certificate(sharing: OpaquePointer($0)) }
  }

  private static func items(in stack: OpaquePointer?) -> [UnsafeMutableRawPointer] {
    (0..<max(0, OPENSSL_sk_num(stack))).compactMap { OPENSSL_sk_value(stack, $0) }
  }

  package static func == (left: Certificate, right: Certificate) -> Bool {
    X509_cmp(left.raw, right.raw) == 0
  }

  package var subject: String { Self.text(of: X509_get_subject_name(raw)) }
  package var issuer: String { Self.text(of: X509_get_issuer_name(raw)) }
  /// Seconds since 1970.
  package var notBefore: Int { Self.seconds(X509_get0_notBefore(raw)) }
  package var notAfter: Int { Self.seconds(X509_get0_notAfter(raw)) }

  /// The fingerprint, in hexadecimal.
  package var sha256: String { SHA256.digest(MemoryStream.capture { i2d_X509_bio($0, raw) }).hex }

  /// The public key as `--pinnedpubkey` spells it.
  package var keyPin: String { Self.pin(ofKey: X509_get0_pubkey(raw)) }

  var pem: Bytes { MemoryStream.capture { PEM_write_bio_X509_AUX($0, raw) } }

  package var isSelfSigned: Bool { X509_self_signed(raw, 0) == 1 }

  /// Whether it has the extension that says where to fetch its issuer. Certificates from public CAs
  /// do, and those signed directly by a private root rarely do.
  var hasAuthorityInfoAccess: Bool { X509_get_ext_by_NID(raw, NID_info_access, -1) >= 0 }

  /// The host names and addresses that it is for.
  package var names: [String] {
    let list = OpaquePointer(X509_get_ext_d2i(raw, NID_subject_alt_name, nil, nil))
    defer { GENERAL_NAMES_free(list) }
    return Self.items(in: list).compactMap { name in
      var kind: Int32 = 0
      let value = GENERAL_NAME_get0_value(name.assumingMemoryBound(to: GENERAL_NAME.self), &kind)
      guard kind == GEN_DNS || kind == GEN_IPADD else { return nil }
      let text = value?.assumingMemoryBound(to: ASN1_STRING.self)
      let bytes = Bytes(
        UnsafeRawBufferPointer(
          start: ASN1_STRING_get0_data(text), count: Int(ASN1_STRING_length(text))))
      return kind == GEN_DNS ? bytes.string : IPAddress(octets: bytes.array)?.description
    }
  }

  /// Whether it is for that host name or address.
  package func covers(_ host: Bytes) -> Bool {
    if let address = IPAddress(host) {
      return X509_check_ip(raw, address.octets, address.octets.count, 0) == 1
    }
    let name = host.removingSuffix(".") ?? host
    // To OpenSSL a leading dot means any name below.
    guard !name.isEmpty, !name.hasPrefix(".") else { return false }
    let flags = UInt32(X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS)
    return name.withCString { X509_check_host(raw, $0, name.count, flags, nil) } == 1
  }

  static func pin(ofKey key: OpaquePointer?) -> String {
    "sha256//" + SHA256.digest(MemoryStream.capture { i2d_PUBKEY_bio($0, key) }).base64
  }

  private static func text(of name: OpaquePointer?) -> String {
    let flags = UInt(XN_FLAG_SEP_CPLUS_SPC | ASN1_STRFLGS_UTF8_CONVERT)
    return MemoryStream.capture { X509_NAME_print_ex($0, name, 0, flags) }.string
  }

  private static func seconds(_ time: UnsafePointer<ASN1_TIME>?) -> Int {
    let epoch = ASN1_TIME_set(nil, 0)
    defer { ASN1_TIME_free(epoch) }
    var days: Int32 = 0
    var seconds: Int32 = 0
    guard time != nil, ASN1_TIME_diff(&days, &seconds, epoch, time) == 1 else { return 0 }
    return Int(days) * 86400 + Int(seconds)
  }
}
