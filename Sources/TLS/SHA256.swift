import Base
import COpenSSL

/// A running SHA-256, for data that is never held whole.
package final class SHA256 {
  private let context = EVP_MD_CTX_new()

  package init() {
    let status = EVP_DigestInit_ex(context, EVP_sha256(), nil)
    precondition(status == 1, "OpenSSL has no SHA-256")
  }

  deinit { EVP_MD_CTX_free(context) }

  package func update(_ buffer: UnsafeRawBufferPointer) {
    EVP_DigestUpdate(context, buffer.baseAddress, buffer.count)
  }

  /// The digest. Call it once.
  package func finish() -> Bytes {
    var digest = [UInt8](repeating: 0, count: 32)
    EVP_DigestFinal_ex(context, &digest, nil)
    return Bytes(digest)
  }

  package static func digest(_ data: Bytes) -> Bytes {
    let hash = SHA256()
    data.array.withUnsafeBytes(hash.update)
    return hash.finish()
  }
}
