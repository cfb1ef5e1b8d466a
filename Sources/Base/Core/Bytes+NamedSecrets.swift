extension Bytes {
  /// A piece of a body, with `***` for each value that is named like a secret: `"token":"***"`, `key=***`,
  /// `<password>***</password>`.
  package var maskingNamedValues: Bytes {
    var result = Bytes()
    var rest = array[...]
    while !rest.isEmpty {
      result += rest.take { !$0.isInName }
      let isTag = result.hasSuffix("<")
      let name = rest.take(while: \.isInName)
      let link = rest.take { $0.isSpace || "\"'\\:=>".utf8.contains($0) }
      result += name + link
      let hasValue = link.includes(":") || link.includes("=") || (isTag && link.hasPrefix(">"))
      guard hasValue, name.namesSecret, !name.namesError else { continue }
      let count = rest.count
      rest.dropValue(after: link)
      if rest.count < count { result += "***" }
    }
    return result
  }

  /// What follows `KeyError:` or `Unauthorized:` is a message.
  private var namesError: Bool {
    ["error", "exception", "unauthorized", "failed"].contains(where: lowercased.hasSuffix)
  }
}

extension ArraySlice<UInt8> {
  fileprivate mutating func take(while holds: (UInt8) -> Bool) -> Bytes {
    let taken = prefix(while: holds)
    self = dropFirst(taken.count)
    return Bytes(taken)
  }

  /// Up to the quote that `link` has opened, or through a list or an object, or to the end of the field.
  fileprivate mutating func dropValue(after link: Bytes) {
    if let quote = ["\\\"", "\"", "'"].first(where: link.hasSuffix) {
      while let first, !starts(with: quote.array) { self = dropFirst(first == "\\" ? 2 : 1) }
    } else if first.map("[{".utf8.contains) == true {
      var depth = 0
      repeat {
        let byte = removeFirst()
        depth += "[{".utf8.contains(byte) ? 1 : "]}".utf8.contains(byte) ? -1 : 0
      } while depth > 0 && !isEmpty
    } else {
      self = drop { !"\",;&<}\n".utf8.contains($0) }
    }
  }
}

extension UInt8 {
  fileprivate var isInName: Bool { isLetter || isDigit || self == "_" || self == "-" }
}
