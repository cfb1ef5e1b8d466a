import COpenSSL
import Foundation

/// OpenSSL's digests, by its names for them.
package enum Crypto {
  package static func digest(_ name: String, _ data: Data) -> Data {
    var (result, count) = ([UInt8](repeating: 0, count: Int(EVP_MAX_MD_SIZE)), UInt32(0))
    EVP_Digest(Array(data), data.count, &result, &count, EVP_get_digestbyname(name), nil)
    return Data(result.prefix(Int(count)))
  }

  static func hmacSHA256(_ data: Data, key: Data) -> Data {
    var result = [UInt8](repeating: 0, count: 32)
    HMAC(EVP_sha256(), Array(key), Int32(key.count), Array(data), data.count, &result, nil)
    return Data(result)
  }
}

/// The vendors' ciphers. A message is the IV, the ciphertext and, for GCM, the tag.
package enum Cipher: Sendable {
  case cbc, gcm, des

  package func encrypt(_ plain: Data, key: Data) -> Data {
    let vector = Data((0..<vectorSize).map { _ in UInt8.random(in: 0...255) })
    return vector + (transform(plain, key: key, vector: vector, expectedTag: nil) ?? Data())
  }

  /// Nil when the padding or the tag is wrong.
  package func decrypt(_ message: Data, key: Data) -> Data? {
    guard message.count > vectorSize + tagSize else { return nil }
    return transform(
      message.dropFirst(vectorSize).dropLast(tagSize), key: key, vector: message.prefix(vectorSize),
      expectedTag: message.suffix(tagSize))
  }

  private var vectorSize: Int { self == .cbc ? 16 : self == .gcm ? 12 : 0 }
  private var tagSize: Int { self == .gcm ? 16 : 0 }

  /// Decrypts when a tag is expected, even an empty one.
  private func transform(_ input: Data, key: Data, vector: Data, expectedTag: Data?) -> Data? {
    // Triple DES with one key thrice is single DES, which OpenSSL 3 no longer loads by default.
    let key = self == .des ? key + key + key : key
    let cipher =
      self == .cbc ? EVP_aes_128_cbc() : self == .gcm ? EVP_aes_128_gcm() : EVP_des_ede3_ecb()
    guard key.count == EVP_CIPHER_get_key_length(cipher) else { return nil }
    let context = EVP_CIPHER_CTX_new()
    defer { EVP_CIPHER_CTX_free(context) }
    EVP_CipherInit_ex(context, cipher, nil, Array(key), Array(vector), expectedTag == nil ? 1 : 0)
    var (body, bodyCount) = ([UInt8](repeating: 0, count: input.count + 16), Int32(0))
    var (last, lastCount) = ([UInt8](repeating: 0, count: 16), Int32(0))
    var tag = Array(expectedTag ?? Data(count: tagSize))
    EVP_CipherUpdate(context, &body, &bodyCount, Array(input), Int32(input.count))
    if self == .gcm, expectedTag != nil {
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, &tag)
    }
    guard EVP_CipherFinal_ex(context, &last, &lastCount) == 1 else { return nil }
    let output = Data(body.prefix(Int(bodyCount)) + last.prefix(Int(lastCount)))
    guard self == .gcm, expectedTag == nil else { return output }
    EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, &tag)
    return output + tag
  }
}
