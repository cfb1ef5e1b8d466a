/// The one place that decides what a secret is in a URL. `Failure`, warnings, traces and reports all
/// pass their text through it.
extension Bytes {
  private static let mask: Bytes = "***"
  private static let secretWords: [Bytes] = [
    "auth", "cookie", "credential", "jwt", "key", "pass", "pwd", "secret", "sess", "sig", "token",
  ]
  /// Common names that hold one of those words by chance.
  private static let plainNames: [Bytes] = ["author", "authors", "design", "keyword", "keywords"]

  /// Whether a parameter or a header of this name is likely to hold a secret.
  package var namesSecret: Bool {
    let name = lowercased
    return Self.secretWords.contains(where: name.includes) && !Self.plainNames.contains(name)
  }

  /// The text with `***` for the login and the secret parameters of each URL in it. It does not
  /// parse the URLs, because it is most needed for those that are malformed.
  package var maskingSecrets: Bytes {
    guard array.contains(where: { $0 == "@" || $0 == "=" }) else { return self }
    return fields(" ").map(\.maskingLogin.maskingParameters).joined(by: " ")
  }

  /// A password may hold `/`, `?`, `#` or `@` by mistake, so all up to the last `@` goes.
  private var maskingLogin: Bytes {
    let scheme = offset(of: "://").map { $0 + 3 }
    let start = scheme ?? array.prefix { "'\"(".utf8.contains($0) }.count
    let rest = dropping(start)
    guard let after = rest.cut(atLast: "@")?.after else { return self }
    let authority = Bytes(rest.array.prefix { !"/?#".utf8.contains($0) })
    let port = authority.hasPrefix("[") ? nil : authority.cut(at: ":")?.after
    let hasLogin =
      authority.includes("@")
      ? scheme != nil || authority.upTo("@").includes(":")
      : port.map { $0.wholeNumber == nil } == true
    return hasLogin ? taking(start) + Self.mask + "@" + after : self
  }

  /// Parameters follow the path's `;`, the query's `?` and `&`, and the fragment's `#`.
  private var maskingParameters: Bytes {
    var result = Bytes(array.prefix { !";?#".utf8.contains($0) })
    var rest = array[result.count...]
    while let separator = rest.popFirst() {
      // In a query, `;`, `?` and `#` may be part of a secret.
      let name = Bytes(rest.prefix { !"=&;?#".utf8.contains($0) })
      let isSecret = rest.dropFirst(name.count).first == UInt8(ascii: "=") && name.namesSecret
      let ends = isSecret ? (separator == ";" ? "&?" : "&") : "&;?#"
      let parameter = Bytes(rest.prefix { !ends.utf8.contains($0) })
      rest = rest.dropFirst(parameter.count)
      result.append(separator)
      result += isSecret ? name + "=" + parameter.dropping(name.count + 1).maskingValue : parameter
    }
    return result
  }

  /// What ends the sentence or the quotation that the URL stands in is kept.
  private var maskingValue: Bytes {
    let ending = array.reversed().prefix { "'\")],.:;\n".utf8.contains($0) }.count
    return count == ending ? self : Self.mask + dropping(count - ending)
  }
}

extension String {
  package var maskingSecrets: String {
    utf8.contains { $0 == "@" || $0 == "=" } ? Bytes(self).maskingSecrets.string : self
  }
}
