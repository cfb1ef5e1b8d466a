import Base
import COpenSSL

extension Bytes {
  /// For the signatures that a service prescribes. `nil` where OpenSSL's policy forbids MD5.
  package var md5: Bytes? {
    Self.digest { EVP_Digest(array, count, $0, $1, EVP_md5(), nil) == 1 }
  }

  /// `nil` where OpenSSL's policy forbids the key.
  package func hmacSHA256(key: Bytes) -> Bytes? {
    Self.digest {
      HMAC(EVP_sha256(), key.array, Int32(clamping: key.count), array, count, $0, $1) != nil
    }
  }

  private static func digest(
    _ compute: (UnsafeMutablePointer<UInt8>, UnsafeMutablePointer<UInt32>) -> Bool
  ) -> Bytes? {
    var digest = [UInt8](repeating: 0, count: Int(EVP_MAX_MD_SIZE))
    var length: UInt32 = 0
    defer { ERR_clear_error() }
    return compute(&digest, &length) ? Bytes(digest.prefix(Int(length))) : nil
  }
}
