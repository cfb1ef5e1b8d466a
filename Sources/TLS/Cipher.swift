import Base
import COpenSSL

/// The ciphers of the vendors' services. A sealed message is IV, ciphertext and tag, in that order.
package enum Cipher: Sendable, CaseIterable {
  case aes128CBC, aes128GCM, desECB

  package var keyLength: Int { self == .desECB ? 8 : 16 }

  package var ivLength: Int {
    switch self {
    case .aes128CBC: 16
    case .aes128GCM: 12
    case .desECB: 0
    }
  }

  private var tagLength: Int { self == .aes128GCM ? 16 : 0 }

  /// The IV is random unless given. `nil` if a length is wrong or OpenSSL lacks the cipher.
  package func seal(_ plaintext: Bytes, key: Bytes, iv: Bytes? = nil) -> Bytes? {
    guard let iv = iv ?? Bytes(randomCount: ivLength) else { return nil }
    var tag = [UInt8](repeating: 0, count: tagLength)
    return run(plaintext, key: key, iv: iv, tag: &tag, encrypting: true).map {
      iv + $0 + Bytes(tag)
    }
  }

  /// `nil` if the length, the padding or the tag is wrong.
  package func open(_ sealed: Bytes, key: Bytes) -> Bytes? {
    let end = sealed.count - tagLength
    guard end >= ivLength else { return nil }
    var tag = sealed.dropping(end).array
    return run(
      sealed.slice(ivLength..<end), key: key, iv: sealed.taking(ivLength), tag: &tag,
      encrypting: false)
  }

  private var algorithm: OpaquePointer? {
    switch self {
    case .aes128CBC: EVP_aes_128_cbc()
    case .aes128GCM: EVP_aes_128_gcm()
    // OpenSSL 3 has DES only in its legacy provider. Triple DES with one key repeated is the same.
    case .desECB: EVP_des_ede3_ecb()
    }
  }

  private func run(_ input: Bytes, key: Bytes, iv: Bytes, tag: inout [UInt8], encrypting: Bool)
    -> Bytes?
  {
    guard key.count == keyLength, iv.count == ivLength, let count = Int32(exactly: input.count),
      let context = EVP_CIPHER_CTX_new()
    else { return nil }
    defer {
      EVP_CIPHER_CTX_free(context)
      // libcurl would report an error that is left in OpenSSL's queue as one of its own.
      ERR_clear_error()
    }
    func exchangeTag(_ command: Int32) -> Bool {
      tagLength == 0 || EVP_CIPHER_CTX_ctrl(context, command, Int32(tagLength), &tag) == 1
    }
    let fullKey = self == .desECB ? key + key + key : key
    var body = [UInt8](repeating: 0, count: input.count + Int(EVP_MAX_BLOCK_LENGTH))
    var tail = [UInt8](repeating: 0, count: Int(EVP_MAX_BLOCK_LENGTH))
    var bodyLength: Int32 = 0
    var tailLength: Int32 = 0
    guard
      EVP_CipherInit_ex(context, algorithm, nil, fullKey.array, iv.array, encrypting ? 1 : 0) == 1,
      EVP_CipherUpdate(context, &body, &bodyLength, input.array, count) == 1,
      encrypting || exchangeTag(EVP_CTRL_AEAD_SET_TAG),
      EVP_CipherFinal_ex(context, &tail, &tailLength) == 1,
      !encrypting || exchangeTag(EVP_CTRL_AEAD_GET_TAG)
    else { return nil }
    return Bytes(body.prefix(Int(bodyLength))) + Bytes(tail.prefix(Int(tailLength)))
  }
}
