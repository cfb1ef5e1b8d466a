import Base
import COpenSSL

/// Finds the certificates with a given subject in a PEM bundle, and has OpenSSL parse only those.
/// Parsing all of a system's bundle takes longer than the rest of a request.
///
/// It takes only a bundle of plain certificates in the usual layout. Anything else, such as a
/// revocation list, trust settings or damage, is for OpenSSL's own reader to judge.
final class BundleIndex {
  private struct Entry {
    let subject: NameKey
    /// Its PEM block.
    let place: Range<Int>
  }

  private static let begin: Bytes = "-----BEGIN CERTIFICATE-----\n"
  private static let end: Bytes = "-----END CERTIFICATE-----\n"
  private static let lineLength = 64
  /// Many times the size of any CA's certificate.
  private static let blockLimit = 32768

  private let text: Bytes
  private var entries: [Entry] = []

  init?(_ text: Bytes) {
    self.text = text
    // OpenSSL stops reading at a line that starts with a NUL.
    guard !text.includes("\0") else { return nil }
    defer { ERR_clear_error() }
    let anyBegin: Bytes = "-----BEGIN"
    let buffer = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: Self.blockLimit)
    defer { buffer.deallocate() }
    while let start = text.offset(of: anyBegin, from: entries.last?.place.upperBound ?? 0) {
      guard start == 0 || text[start - 1] == "\n",
        text.array[start...].starts(with: Self.begin.array),
        // Base64 has no dash, and one byte is found much faster than a line.
        let last = text.offset(of: "-", from: start + Self.begin.count),
        text.array[last...].starts(with: Self.end.array),
        let der = text.array[start + Self.begin.count..<last].withUnsafeBufferPointer({
          Self.decode($0, into: buffer)
        }),
        let subject = Self.subject(of: der)
      else { return nil }
      entries.append(Entry(subject: subject, place: start..<last + Self.end.count))
    }
    guard !entries.isEmpty else { return nil }
  }

  /// In the order of the file. `name` is an `X509_NAME`.
  func certificates(withSubject name: OpaquePointer?) -> [Certificate] {
    let wanted = NameKey(name)
    return entries.filter { $0.subject.mayEqual(wanted) }.compactMap { entry in
      MemoryStream.reading(text.slice(entry.place)) { PEM_read_bio_X509($0, nil, nil, nil) }
        .map(Certificate.init(owning:))
    }
    .filter { X509_NAME_cmp(X509_get_subject_name($0.raw), name) == 0 }
  }

  /// `nil` unless the lines hold base64 and nothing else, and all but the last are of the usual
  /// length. OpenSSL's PEM reader would take six times as long.
  private static func decode(
    _ lines: UnsafeBufferPointer<UInt8>, into der: UnsafeMutableBufferPointer<UInt8>
  ) -> UnsafeBufferPointer<UInt8>? {
    guard let source = lines.baseAddress, let target = der.baseAddress, lines.count <= der.count
    else { return nil }
    var count = 0
    for start in stride(from: 0, to: lines.count, by: lineLength + 1) {
      let length = min(lineLength, lines.count - start - 1)
      // The count is too low if OpenSSL has passed over something that is not base64.
      guard length > 0, lines[start + length] == "\n",
        Int(EVP_DecodeBlock(target + count, source + start, Int32(length))) * 4 == length * 3
      else { return nil }
      count += length / 4 * 3
    }
    // OpenSSL decodes padding as zeros, wherever it stands.
    let padding = lines.dropLast().suffix(2).reversed().prefix { $0 == "=" }.count
    guard count > 0, memchr(source, 0x3D, lines.count - 1 - padding) == nil else { return nil }
    return UnsafeBufferPointer(start: target, count: count - padding)
  }

  /// `nil` unless the bytes are well-formed DER in the shape of a certificate (RFC 5280, 4.1).
  private static func subject(of der: UnsafeBufferPointer<UInt8>) -> NameKey? {
    var rest = der
    guard let certificate = DERElement(takenFrom: &rest), rest.isEmpty,
      certificate.tag == V_ASN1_SEQUENCE, certificate.allSatisfy({ _ in true })
    else { return nil }
    rest = certificate.contents
    guard let signed = DERElement(takenFrom: &rest), signed.tag == V_ASN1_SEQUENCE,
      DERElement(takenFrom: &rest)?.tag == V_ASN1_SEQUENCE,
      DERElement(takenFrom: &rest)?.tag == V_ASN1_BIT_STRING, rest.isEmpty
    else { return nil }
    rest = signed.contents
    // The version, which may be left out, stands before the serial number.
    var field = DERElement(takenFrom: &rest)
    if field?.tag == nil { field = DERElement(takenFrom: &rest) }
    guard field?.tag == V_ASN1_INTEGER else { return nil }
    // The algorithm, the issuer, the validity and the subject.
    for _ in 0..<4 {
      field = DERElement(takenFrom: &rest)
      guard field?.tag == V_ASN1_SEQUENCE else { return nil }
    }
    return field.map(NameKey.init)
  }
}

/// A number that is the same for any two names that OpenSSL takes for equal. OpenSSL ignores case,
/// extra spaces and the type of a string, and is slow to decode a name.
private struct NameKey {
  /// The sum of the ASCII letters and digits in its values, in lower case. `nil` if it is unknown,
  /// as for a name with characters of a fixed width above one byte.
  private var sum: Int?

  init(_ name: DERElement) {
    var total = 0
    let isKnown = name.allSatisfy { element in
      if !element.isConstructed, element.tag != V_ASN1_OBJECT {
        for byte in element.contents where byte.isLetter || byte.isDigit {
          total += Int(byte.lowercased)
        }
      }
      return element.tag != V_ASN1_BMPSTRING && element.tag != V_ASN1_UNIVERSALSTRING
    }
    sum = isKnown ? total : nil
  }

  /// `name` is an `X509_NAME`.
  init(_ name: OpaquePointer?) {
    var start: UnsafePointer<UInt8>?
    var count = 0
    guard X509_NAME_get0_der(name, &start, &count) == 1 else { return }
    var der = UnsafeBufferPointer(start: start, count: count)
    sum = DERElement(takenFrom: &der).flatMap { NameKey($0).sum }
  }

  func mayEqual(_ other: NameKey) -> Bool { sum == nil || other.sum == nil || sum == other.sum }
}
