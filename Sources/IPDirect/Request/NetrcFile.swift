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

  /// Each is followed by its value. The last three mean nothing for HTTP.
  private static let keywords: [Bytes] = [
    "machine", "login", "password", "account", "port", "protocol",
  ]

  package private(set) var warnings: [String] = []
  let path: Bytes
  /// `nil` if there is no such file.
  let text: Bytes?
  private var entries: [Entry] = []

  /// Takes text that `TextFile` has decoded.
  package init(_ text: Bytes?, at path: Bytes) throws(Failure) {
    self.path = path
    self.text = text
    var keyword: (word: Bytes, line: TextLines.Line)?
    var macroEnd: Int?
    var skipped = SkippedLines(of: path)
    for line in TextLines(text ?? "") {
      // A macro runs until an empty line.
      macroEnd = macroEnd == line.number - 1 ? line.number : nil
      var rest = line.text.trimmedOfAnySpaces.array[...]
      var isUnderstood = true
      if macroEnd != nil, line.text.wordsBetweenAnySpaces.first?.lowercased == "machine" {
        skipped.add(line, because: "it is part of a macdef, which ends only at an empty line")
      }
      while macroEnd == nil, !rest.isEmpty, keyword != nil || rest.first != UInt8(ascii: "#") {
        guard let word = Self.takeWord(from: &rest, isPassword: keyword?.word == "password") else {
          throw Failure(
            .readError, "The netrc file '\(path)' has an open quote in line \(line.number)")
        }
        if let name = keyword?.word {
          if name == "machine", !word.isBareHost {
            skipped.add(line, part: "an entry", because: "its machine is not a host name alone")
          }
          isUnderstood = set(name, to: word) && isUnderstood
          keyword = nil
          continue
        }
        switch word.lowercased {
        case "macdef": macroEnd = line.number
        case "default": entries.append((nil, Login()))
        case let name where Self.keywords.contains(name): keyword = (name, line)
        default: isUnderstood = false
        }
      }
      if !isUnderstood {
        skipped.add(line, part: "a word", because: "it is no keyword, or follows no machine")
      }
    }
    if let keyword {
      skipped.add(keyword.line, part: "the last keyword", because: "it has no value")
    }
    warnings = skipped.warnings
  }

  /// The login of the first entry for the host. If `user` is given, that entry must have a password,
  /// and must be for that user or name none.
  package func login(for host: Bytes, user: Bytes?) -> Login? {
    let logins = entries.lazy.filter { $0.host?.equalsIgnoringCase(host) != false }.map(\.login)
    guard let user else { return logins.first { $0 != Login() } }
    return logins.first { $0.user ?? user == user && $0.password != nil }
      .map { Login(user: user, password: $0.password) }
  }

  /// False if the value belongs to no entry.
  private mutating func set(_ keyword: Bytes, to word: Bytes) -> Bool {
    guard keyword != "machine" else {
      entries.append(((try? Hostname.punycode(word)) ?? word, Login()))
      return true
    }
    guard let last = entries.last else { return false }
    if keyword == "login" {
      // A second login after one `machine` starts another user's entry.
      if last.login.user != nil { entries.append((last.host, Login())) }
      entries[entries.count - 1].login.user = word
    } else if keyword == "password" {
      entries[entries.count - 1].login.password = last.login.password ?? word
    }
    return true
  }

  /// `nil` if a quote is not closed. A no-break space ends a word too, but a password may hold one.
  private static func takeWord(from rest: inout ArraySlice<UInt8>, isPassword: Bool) -> Bytes? {
    defer { while let length = rest.lengthOfSpace { rest = rest.dropFirst(length) } }
    guard rest.first == UInt8(ascii: "\"") else {
      let end = rest.indices.first {
        isPassword ? rest[$0].isSpace : rest[$0...].lengthOfSpace != nil
      }
      let word = rest[..<(end ?? rest.endIndex)]
      rest = rest.dropFirst(word.count)
      return Bytes(word)
    }
    let (word, isClosed) = rest.takeQuoted(escapes: "tnr")
    return isClosed ? word : nil
  }
}
