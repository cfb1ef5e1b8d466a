import Base

/// A header of a response.
package struct Header: Equatable, Sendable {
  package let name: Bytes
  package let value: Bytes

  package init(name: Bytes, value: Bytes) {
    self.name = name
    self.value = value
  }
}

extension [Header] {
  /// The values of every header of that name, in order.
  package func values(_ name: Bytes) -> [Bytes] {
    filter { $0.name.equalsIgnoringCase(name) }.map(\.value)
  }

  /// The wait that `Retry-After` asks for, if it asks for one.
  package var retryAfter: Seconds? {
    guard let text = values("Retry-After").first else { return nil }
    let wait =
      text.wholeNumber.map(Seconds.init) ?? Libcurl.parseDate(text).map { Seconds($0) - Clock.wall }
    return wait ?? 0 > 0 ? wait : nil
  }
}

extension Bytes {
  /// The name in a `-H` line, in lower case. A semicolon ends it in `Name;`.
  package var headerName: Bytes {
    Bytes(array.prefix { $0 != ":" && $0 != ";" }).trimmed.lowercased
  }
}

extension [Bytes] {
  /// The value in the first `-H` line with that name, which is given in lower case.
  package func headerValue(_ name: Bytes) -> Bytes? {
    first { $0.headerName == name }.map { $0.cut(at: ":")?.after.trimmed ?? "" }
  }
}

extension Bytes {
  /// Whether it can be a method or a header's name (RFC 9110, 5.6.2).
  package var isToken: Bool {
    !isEmpty
      && array.allSatisfy { $0.isLetter || $0.isDigit || "!#$%&'*+-.^_`|~".utf8.contains($0) }
  }

  /// Whether a request with this method changes nothing on the server, and so may be repeated.
  package var isSafeMethod: Bool { Self.safeMethods.contains(self) }

  /// Each use of a literal allocates, and every request needs these several times.
  package static let getMethod: Bytes = "GET"
  private static let safeMethods: [Bytes] = [getMethod, "HEAD", "OPTIONS"]
}
