/// Certificates that many tests need, each made on first use. All leaves but `wrongName` are for
/// `*.lab.example`. Make others with `Certificate(...)`.
extension Certificate {
  /// The CA that `Client.fetch` trusts.
  package static let authority = stock(try Certificate("Lab Root", role: .authority, issuer: nil))
  package static let intermediate = stock(try Certificate("Lab Intermediate", role: .authority))
  package static let otherAuthority = stock(
    try Certificate("Other Root", role: .authority, issuer: nil))

  package static let valid = stock(try Certificate(anyHost))
  /// Also names the loopback addresses, for a resolver that is reached by one.
  package static let resolver = stock(try Certificate("dns.lab.example", "127.0.0.1", "::1"))
  package static let wrongName = stock(try Certificate("stranger.example"))
  package static let expired = stock(try Certificate(anyHost, days: -30 ... -2))
  package static let notYetValid = stock(try Certificate(anyHost, days: 2...30))
  package static let selfSigned = stock(try Certificate(anyHost, issuer: nil))
  package static let viaIntermediate = stock(try Certificate(anyHost, issuer: intermediate))
  package static let viaOtherAuthority = stock(try Certificate(anyHost, issuer: otherAuthority))
  package static let rsa1024 = stock(try Certificate(anyHost, key: .rsa(bits: 1024)))
  package static let rsa2000 = stock(try Certificate(anyHost, key: .rsa(bits: 2000)))
  package static let rsa2048 = stock(try Certificate(anyHost, key: .rsa(bits: 2048)))
  package static let sha1 = stock(try Certificate(anyHost, digest: "SHA1"))
  package static let sha224 = stock(try Certificate(anyHost, digest: "SHA224"))
  package static let client = stock(try Certificate("Lab Client", role: .client))

  private static let anyHost = "*.lab.example"

  private static func stock(_ make: @autoclosure () throws -> Certificate) -> Certificate {
    do { return try make() } catch { fatalError("Cannot make the lab's certificates: \(error)") }
  }
}

extension Certificate: CustomStringConvertible {
  package var description: String { "\(subject) by \((issuer ?? self).subject)" }
}
