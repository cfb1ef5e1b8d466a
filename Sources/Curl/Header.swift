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
  /// Whether a request with this method changes nothing on the server, and so may be repeated.
  package var isSafeMethod: Bool { self == "GET" || self == "HEAD" || self == "OPTIONS" }
}
