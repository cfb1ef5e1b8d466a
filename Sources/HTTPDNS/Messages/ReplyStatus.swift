/// A DNS reply's response code, with its extended errors (RFC 8914).
struct ReplyStatus {
  static let formatError = 1
  static let serverFailure = 2
  static let noSuchName = 3
  static let notImplemented = 4
  static let refused = 5

  var code: Int
  var extendedErrors: [Int] = []

  var isNXDomain: Bool { code == Self.noSuchName }

  /// Why the resolver withholds the answer, if an extended error says that it does.
  var blockReason: String? {
    for number in extendedErrors {
      if let meaning = blockMeaning(of: number) { return "extended error \(number): \(meaning)" }
    }
    return nil
  }

  /// Throws for a code that says nothing of the name.
  func check() throws(LookupError) {
    guard code == 0 || isNXDomain || blockReason != nil else { throw .responseCode(code) }
  }

  private func blockMeaning(of number: Int) -> String? {
    switch number {
    case 6: "DNSSEC bogus"
    // These name the reason why validation failed. With an answer, they are only remarks.
    case 7...12 where code == Self.serverFailure: "DNSSEC bogus"
    case 15: "on the resolver's list"
    case 16: "censored"
    case 17: "filtered"
    default: nil
    }
  }
}
