import Base

/// The logins of a netrc file.
///
/// libcurl has a reader of its own, but that of 7.88 gives a user who is not listed the password of
/// another.
package struct NetrcFile {
  package struct Login: Equatable {
    package var user: Bytes?
    package var password: Bytes?
  }

  /// `host` is `nil` for the default entry.
  private typealias Entry = (host: Bytes?, login: Login)

  let path: Bytes
  /// `nil` if there is no such file.
  let text: Bytes?
  private var entries: [Entry] = []

  /// Takes text that `TextFile` has decoded.
  package init(_ text: Bytes?, at path: Bytes) throws(Failure) {
    self.path = path
    self.text = text
    var keyword: Bytes?
    var isInMacro = false
    for (index, line) in (text?.fields("\n") ?? []).enumerated() {
      var rest = line.trimmed.array[...]
      // A macro runs until an empty line.
      isInMacro = isInMacro && !rest.isEmpty
      while !isInMacro, !rest.isEmpty, keyword != nil || rest.first != UInt8(ascii: "#") {
        guard let word = Self.takeWord(from: &rest) else {
          throw Failure(
            .readError, "The netrc file '\(path)' has an open quote in line \(index + 1)")
        }
        isInMacro = keyword == nil && word.equalsIgnoringCase("macdef")
        keyword = read(word, after: keyword)
      }
    }
  }

  /// The login of the first entry for the host. If `user` is given, that entry must have a password,
  /// and must be for that user or name none.
  package func login(for host: Bytes, user: Bytes?) -> Login? {
    let logins = entries.lazy.filter { $0.host?.equalsIgnoringCase(host) != false }.map(\.login)
    guard let user else { return logins.first { $0 != Login() } }
    return logins.first { $0.user ?? user == user && $0.password != nil }
      .map { Login(user: user, password: $0.password) }
  }

  /// Returns the word if it is a keyword whose value comes next.
  private mutating func read(_ word: Bytes, after keyword: Bytes?) -> Bytes? {
    switch keyword {
    case nil:
      let name = word.lowercased
      if name == "default" { entries.append((nil, Login())) }
      return ["machine", "login", "password", "account"].contains(name) ? name : nil
    case "machine": entries.append((word, Login()))
    case "login" where !entries.isEmpty:
      // A second login after one `machine` starts another user's entry.
      if let last = entries.last, last.login.user != nil { entries.append((last.host, Login())) }
      entries[entries.count - 1].login.user = word
    case "password" where !entries.isEmpty:
      entries[entries.count - 1].login.password = entries.last?.login.password ?? word
    default: break
    }
    return nil
  }

  /// `nil` if a quote is not closed.
  private static func takeWord(from rest: inout ArraySlice<UInt8>) -> Bytes? {
    defer { rest = rest.drop(while: \.isSpace) }
    guard rest.first == UInt8(ascii: "\"") else {
      let word = rest.prefix { !$0.isSpace }
      rest = rest.dropFirst(word.count)
      return Bytes(word)
    }
    rest = rest.dropFirst()
    var word = Bytes()
    while let byte = rest.popFirst() {
      guard byte != "\"" else { return word }
      switch byte == "\\" ? rest.popFirst() : nil {
      case nil: word.append(byte)
      case "n"?: word += "\n"
      case "r"?: word += "\r"
      case "t"?: word += "\t"
      case let escaped?: word.append(escaped)
      }
    }
    return nil
  }
}
