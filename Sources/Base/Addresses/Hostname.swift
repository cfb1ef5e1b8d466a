import CSystem

/// A valid DNS name: ASCII, in lower case, and without the trailing dot.
package struct Hostname: Hashable, Sendable, CustomStringConvertible {
  package let description: String

  package init(_ text: Bytes) throws(Failure) {
    let ascii = try Self.punycode(text).lowercased
    let name = ascii.removingSuffix(".") ?? ascii
    func syntaxError(_ cause: String) -> Failure {
      Failure(.malformedURL, "'\(text.maskingSecrets.taking(80))' is not a host name: \(cause)")
    }
    guard name.count <= 253 else { throw syntaxError("it is longer than 253 bytes") }
    guard name.fields(".").allSatisfy({ (1...63).contains($0.count) }) else {
      throw syntaxError("each part between dots needs 1 to 63 bytes")
    }
    guard name.array.allSatisfy({ $0.isLetter || $0.isDigit || "-._".utf8.contains($0) }) else {
      throw syntaxError("only letters, digits, '-', '_' and '.' may stand in one")
    }
    description = name.string
  }

  /// The name in ASCII, whatever the locale. An ASCII name is left exactly as it is.
  package static func punycode(_ text: Bytes) throws(Failure) -> Bytes {
    guard text.array.contains(where: { $0 >= 0x80 }) else { return text }
    var status: Int32 = 0
    // IDNA 2008 first, then the older rules, which allow emoji: the order that curl uses.
    for rules in [IDN2_NONTRANSITIONAL, IDN2_TRANSITIONAL] {
      var output: UnsafeMutablePointer<CChar>?
      let flags = Int32(rules.rawValue | IDN2_NFC_INPUT.rawValue)
      status = text.withCString { idn2_to_ascii_8z($0, &output, flags) }
      if status == 0, let output {
        defer { idn2_free(output) }
        return Bytes(cString: output)
      }
    }
    let cause = String(cString: idn2_strerror(status))
    throw Failure(.malformedURL, "'\(text.maskingSecrets.taking(80))' is not a host name: \(cause)")
  }

  /// A label that no zone has, to find out whether a DNS server answers every name.
  package static func randomLabel() -> String {
    "x" + String(UInt64.random(in: 0...UInt64.max), radix: 36)
  }

  package var bytes: Bytes { Bytes(description) }

  /// Whether this is `domain` or a name below it.
  package func isWithin(_ domain: String) -> Bool {
    let above = description.utf8.count - domain.utf8.count
    return description.hasSuffix(domain)
      && (above == 0 || description.utf8.dropFirst(above - 1).first == 0x2E)
  }
}

extension Bytes {
  /// False for a URL, a wildcard or a host with a port, which no request's host can equal. It is
  /// less strict than `Hostname`, because a proxy may know names that DNS does not allow.
  package var isBareHost: Bool {
    IPAddress(self) != nil || (!isEmpty && !array.contains { "/*@:".utf8.contains($0) })
  }
}
