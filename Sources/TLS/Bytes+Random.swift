import Base
import COpenSSL

extension Bytes {
  /// Unpredictable bytes, for IVs and nonces. `nil` if OpenSSL has no source of them.
  package init?(randomCount count: Int) {
    var bytes = [UInt8](repeating: 0, count: count)
    guard count == 0 || RAND_bytes(&bytes, Int32(clamping: count)) == 1 else { return nil }
    self.init(bytes)
  }
}
