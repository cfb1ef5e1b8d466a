import Base
import TLS

/// A cipher with the key that an account shares with its service.
struct Encryption: Sendable {
  var cipher: Cipher
  var key: Bytes

  /// The sealed text in hexadecimal digits, as it goes in a query.
  func seal(_ plaintext: Bytes) throws(LookupError) -> Bytes {
    guard let sealed = cipher.seal(plaintext, key: key) else {
      throw .unavailable(cipher == .desECB ? "DES" : "AES")
    }
    return Bytes(sealed.hex)
  }

  func open(_ sealed: Bytes) throws(LookupError) -> Bytes {
    guard let plaintext = cipher.open(sealed, key: key) else { throw .undecryptable }
    return plaintext
  }
}
