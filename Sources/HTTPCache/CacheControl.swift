import Base

/// The directives in the `Cache-Control` fields of a request or a response (RFC 9111, 5.2).
package struct CacheControl {
  private var directives: [(name: Bytes, argument: Bytes?)] = []

  package init(_ values: [Bytes]) {
    for value in values {
      var isQuoted = false
      var isEscaped = false
      let items = value.array.split { byte in
        if byte == "\"", !isEscaped { isQuoted.toggle() }
        isEscaped = isQuoted && !isEscaped && byte == "\\"
        return byte == "," && !isQuoted
      }
      for item in items.map(Bytes.init) {
        let argument = item.cut(at: "=")?.after.replacing("\"", with: "").trimmed
        directives.append((item.upTo("=").trimmed.lowercased, argument))
      }
    }
  }

  /// From `-H` lines. `Pragma: no-cache` counts where there is no `Cache-Control`.
  package init(requestLines lines: [Bytes]) {
    func values(_ name: Bytes) -> [Bytes] {
      lines.filter { $0.headerName == name }.compactMap { $0.cut(at: ":")?.after }
    }
    let own = values("cache-control")
    self.init(own.isEmpty && CacheControl(values("pragma")).has("no-cache") ? ["no-cache"] : own)
  }

  package func has(_ name: Bytes) -> Bool { directives.contains { $0.name == name } }

  /// For a request: it wants a response that is fresh, or fresher.
  var limitsAge: Bool { has("no-cache") || has("max-age") || has("min-fresh") }

  /// The first such directive's time: `bare` if it has none, and zero if it is unreadable.
  package func seconds(_ name: Bytes, bare: Seconds = 0) -> Seconds? {
    directives.first { $0.name == name }.map { $0.argument.map { $0.deltaSeconds ?? 0 } ?? bare }
  }
}

extension Bytes {
  /// RFC 9111, 1.2.2: digits, with 2^31 for any larger number.
  var deltaSeconds: Seconds? {
    guard !isEmpty, allSatisfy(\.isDigit) else { return nil }
    return Seconds(Swift.min(wholeNumber ?? .max, 1 << 31))
  }
}
