import Base
import COpenSSL

/// One `-----BEGIN LABEL-----` block of a PEM file, decoded.
struct PEMBlock {
  let label: Bytes
  let der: Bytes

  /// The blocks that OpenSSL's reader finds. It passes over other text, and over a damaged block.
  static func all(in text: Bytes) -> [PEMBlock] {
    MemoryStream.reading(text) { stream in
      var blocks: [PEMBlock] = []
      while BIO_ctrl_pending(stream) > 0 {
        if let block = next(in: stream) { blocks.append(block) }
      }
      return blocks
    }
  }

  private static func next(in stream: OpaquePointer?) -> PEMBlock? {
    var label: UnsafeMutablePointer<CChar>?
    var headers: UnsafeMutablePointer<CChar>?
    var data: UnsafeMutablePointer<UInt8>?
    var count = 0
    defer {
      CRYPTO_free(label, nil, 0)
      CRYPTO_free(headers, nil, 0)
      CRYPTO_free(data, nil, 0)
    }
    guard PEM_read_bio(stream, &label, &headers, &data, &count) == 1, let label else { return nil }
    return PEMBlock(
      label: Bytes(cString: label), der: Bytes(UnsafeRawBufferPointer(start: data, count: count)))
  }
}
