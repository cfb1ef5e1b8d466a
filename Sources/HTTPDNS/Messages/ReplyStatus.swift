/// A DNS reply's response code, with its extended errors (RFC 8914).
struct ReplyStatus {
  static let formatError = 1
  static let serverFailure = 2
  static let noSuchName = 3
  static let notImplemented = 4
  static let refused = 5

  private static let filterMeanings = [
    15: "on the resolver's list", 16: "censored", 17: "filtered",
  ]
  /// "Bogus", "expired" and "not yet valid". A resolver also sends the others about DNSSEC, such as "DNSKEY
  /// missing", when it cannot reach a server.
  private static let badSignatures = 6...8
  private static let cachedError = 13

  var code: Int
  var extendedErrors: [Int] = []

  var isNXDomain: Bool { code == Self.noSuchName }

  /// Why the resolver withholds the answer, if its extended errors say that it does. Any others are remarks,
  /// which leave an outage an outage and an answer an answer.
  var blockReason: String? {
    for number in extendedErrors {
      if let meaning = Self.filterMeanings[number] { return "extended error \(number): \(meaning)" }
    }
    let causes = extendedErrors.filter { $0 != Self.cachedError }
    guard code == Self.serverFailure, let first = causes.first,
      causes.allSatisfy(Self.badSignatures.contains)
    else { return nil }
    return "extended error \(first): DNSSEC bogus"
  }

  /// Throws for a code that says nothing of the name.
  func check() throws(LookupError) {
    guard code == 0 || isNXDomain || blockReason != nil else { throw .responseCode(code) }
  }
}
