extension Option {
  /// What other parts of the program have to know of an option.
  struct Traits: OptionSet {
    let rawValue: Int

    /// The value is wiped from the process list, and shown as `***`.
    static let secret = Traits(rawValue: 1 << 0)
    /// The same, but only the login before an `@` is hidden where the value is shown.
    static let secretLogin = Traits(rawValue: 1 << 1).union(secret)
    /// The same for the password in `FILE:PASSWORD`.
    static let secretPassword = Traits(rawValue: 1 << 2).union(secret)
    /// No prefix matches it, because that prefix may mean another option in a script.
    static let needsWholeName = Traits(rawValue: 1 << 3)
    /// It decides which server is reached, so a suggested command repeats it.
    static let decidesAddress = Traits(rawValue: 1 << 4)
    /// It decides what a handshake offers or accepts, so a suggested command repeats it.
    static let decidesTrust = Traits(rawValue: 1 << 5)
    /// It rules out servers, so a line of `.curlrc` that fails to set it is an error.
    static let narrowsTrust = Traits(rawValue: 1 << 6).union(decidesTrust)
    /// It is about the URL's own host, and not about one that a redirect leads to.
    static let firstHostOnly = Traits(rawValue: 1 << 7)
    /// It names a resolver. A suggested command takes those from the chain.
    static let namesResolver = Traits(rawValue: 1 << 8).union(secret)
    static let holdsAcrossNext = Traits(rawValue: 1 << 9)
    /// Its file only adds to what is trusted or sent, so a default is dropped if that is missing.
    static let optionalFile = Traits(rawValue: 1 << 10)
    /// Its file may hold a key that needs a pass phrase.
    static let mayHoldKey = Traits(rawValue: 1 << 11)
    /// A worker of `ipcurl-warm` cannot run it as a process of its own would.
    static let needsOwnProcess = Traits(rawValue: 1 << 12)
    /// Its libcurl options get `CurlOption.leavesConnection`.
    static let leavesConnection = Traits(rawValue: 1 << 13)
    /// Its libcurl options get `CurlOption.leavesResponse`.
    static let leavesResponse = Traits(rawValue: 1 << 14)
    static let inShortHelp = Traits(rawValue: 1 << 15)
  }

  /// What an option asks for, where that may not go with what another asks for.
  enum Choice: String {
    case post = "POST (-d, --json)"
    case form = "a form (-F)"
    case put = "PUT (-T)"
    case head = "HEAD (-I)"
    case download, customMethod, resume, range, nameFromHeader, noClobber, removeOnError
    case unixSocket, address, family, insecure, trustRule, leastTLSVersion, greatestTLSVersion

    static let methods: [Choice] = [.post, .form, .put, .head]
  }
}
