import Base
import TLS

/// What a response says about which version of a resource its body belongs to.
package struct BodyVersion: Equatable {
  package var tag: Bytes?
  /// The text of `Last-Modified`.
  package var modified: Bytes?
  /// Of the whole body, also if the response has only a part.
  package var size: Int?
  /// The text of `Content-Encoding`.
  package var coding: Bytes?
  /// The SHA-256 of the path that a redirect led to, because a validator holds for one URL only. The
  /// path itself may hold a token. The host and the query of a signed link change with each request.
  package var target: Bytes?

  package init() {}

  package init(_ head: ResponseHead, redirectedTo path: Bytes? = nil) {
    target = path.map { Bytes(SHA256.digest($0).hex) }
    func value(_ name: Bytes) -> Bytes? { head.headers.values(name).last { !$0.isEmpty } }
    tag = value("ETag")
    modified = value("Last-Modified")
    coding = value("Content-Encoding").flatMap { $0.equalsIgnoringCase("identity") ? nil : $0 }
    if let range = ContentRange(in: head) {
      size = range.total
    } else if head.status == 200 {
      size = head.bodyLength
    }
  }

  /// It stands for parts with different validators. Its tag is weak, and is no server's.
  package var mixed: BodyVersion {
    var version = self
    version.tag = "W/mixed"
    return version
  }

  var hasValidator: Bool { tag != nil || modified != nil }

  /// Whether any other response could be joined to bytes of this version. A digest decides in the end.
  package func allowsJoining(hasDigest: Bool) -> Bool { hasDigest || isIdentifiable }

  /// Whether a part of the other may be joined to bytes of this one.
  package func joins(_ other: BodyVersion, hasDigest: Bool) -> Bool {
    hasShape(of: other) && (hasDigest || hasValidator(of: other))
  }

  /// Whether another response could be shown to be of this very version. A weak ETag promises only
  /// the same meaning (RFC 9110, 8.8.1), and a time is too coarse without a size.
  private var isIdentifiable: Bool {
    guard let tag else { return modified != nil && size != nil }
    return !tag.hasPrefix("W/")
  }

  /// Whether the other has the same size and coding, as far as this one states them.
  func hasShape(of other: BodyVersion) -> Bool {
    (size == nil || size == other.size) && coding == other.coding
  }

  /// Whether the other has this one's ETag or, without one, its Last-Modified, for the same target.
  package func hasValidator(of other: BodyVersion) -> Bool {
    if let target, let otherTarget = other.target, target != otherTarget { return false }
    return tag == nil ? modified == nil || modified == other.modified : tag == other.tag
  }

  /// For a 200 in answer to a range. A page without validators in place of a file that had some is
  /// more likely an error page with this status, such as a hotspot's.
  package func isErrorPage(inPlaceOf earlier: BodyVersion) -> Bool {
    earlier.hasValidator && !hasValidator && size != earlier.size
  }
}

/// Its lines of `NAME VALUE`, in the notes that an unfinished file has.
extension BodyVersion {
  package var lines: [Bytes] {
    let fields: KeyValuePairs<Bytes, Bytes?> = [
      "size": size.map { "\($0)" }, "etag": tag, "last-modified": modified,
      "content-encoding": coding, "target": target,
    ]
    return fields.compactMap { name, value in value.map { name + " " + $0 } }
  }

  /// False if the line is none of those.
  package mutating func read(line: Bytes) -> Bool {
    switch line.cut(at: " ") {
    case ("size", let value)?: size = value.wholeNumber
    case ("etag", let value)?: tag = value
    case ("last-modified", let value)?: modified = value
    case ("content-encoding", let value)?: coding = value
    case ("target", let value)?: target = value
    default: return false
    }
    return true
  }
}

/// The value of `Content-Range`. As in libcurl, the unit may be missing.
package struct ContentRange {
  /// `nil` for `*`, as in a 416.
  let first: Int?
  /// One past the last byte.
  package let end: Int?
  let total: Int?

  package init?(in head: ResponseHead) {
    guard let value = head.headers.values("Content-Range").last else { return nil }
    let numbers = Bytes(value.array.drop { !$0.isDigit && $0 != "*" })
    let span = numbers.upTo("/")
    let last = span.cut(at: "-")?.after.trimmed.wholeNumber
    first = span.upTo("-").trimmed.wholeNumber
    end = last.flatMap { $0 < .max ? $0 + 1 : nil }
    total = numbers.cut(at: "/")?.after.trimmed.wholeNumber
  }
}

extension ResponseHead {
  /// A server need not announce ranges.
  package var takesRanges: Bool {
    let units = headers.values("Accept-Ranges")
    return units.isEmpty || units.contains { $0.lowercased.includes("bytes") }
  }

  /// The `Content-Length`, unless a transfer coding overrules it.
  package var bodyLength: Int? {
    guard headers.values("Transfer-Encoding").isEmpty else { return nil }
    return headers.values("Content-Length").last?.wholeNumber
  }
}
