import COpenSSL

/// One element of DER, as OpenSSL's reader of tags and lengths finds it. It points into memory that
/// the caller keeps.
struct DERElement {
  /// The number of a universal tag; `nil` for a tag of another class.
  let tag: Int32?
  let isConstructed: Bool
  let contents: UnsafeBufferPointer<UInt8>

  /// Takes the first element off `bytes`. `nil` if there is none, or if it is malformed.
  init?(takenFrom bytes: inout UnsafeBufferPointer<UInt8>) {
    guard let start = bytes.baseAddress, !bytes.isEmpty else { return nil }
    var cursor: UnsafePointer<UInt8>? = start
    var length = 0
    var number: Int32 = 0
    var tagClass: Int32 = 0
    // Any other bit stands for an error or an indefinite length.
    let flags = ASN1_get_object(&cursor, &length, &number, &tagClass, bytes.count)
    guard flags & ~V_ASN1_CONSTRUCTED == 0, let cursor else { return nil }
    tag = tagClass == V_ASN1_UNIVERSAL ? number : nil
    guard tag != V_ASN1_EOC else { return nil }
    isConstructed = flags == V_ASN1_CONSTRUCTED
    contents = UnsafeBufferPointer(start: cursor, count: length)
    bytes = UnsafeBufferPointer(rebasing: bytes[(cursor - start + length)...])
  }

  /// Whether it and all the elements in it are well formed, and each passes the test. Deeper nesting
  /// than any certificate has counts as malformed.
  func allSatisfy(depth: Int = 16, _ test: (DERElement) -> Bool) -> Bool {
    guard depth > 0, test(self) else { return false }
    var rest = contents
    while isConstructed, !rest.isEmpty {
      guard DERElement(takenFrom: &rest)?.allSatisfy(depth: depth - 1, test) == true else {
        return false
      }
    }
    return true
  }
}
