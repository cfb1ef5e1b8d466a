import Base
import COpenSSL

extension Bytes {
  /// Standard base64, padded, on one line.
  package var base64: String {
    var text = [UInt8](repeating: 0, count: (count + 2) / 3 * 4 + 1)
    let length = EVP_EncodeBlock(&text, array, Int32(clamping: count))
    return Bytes(text).taking(Int(length)).string
  }

  package init?(base64 text: Bytes) {
    var data = [UInt8](repeating: 0, count: text.count / 4 * 3 + 3)
    let length = Int(EVP_DecodeBlock(&data, text.array, Int32(clamping: text.count)))
    // OpenSSL decodes the padding too, as zeros.
    let padding = text.trimmed.suffix(2).filter { $0 == "=" }.count
    guard length >= padding else { return nil }
    self.init(data.prefix(length - padding))
  }
}
