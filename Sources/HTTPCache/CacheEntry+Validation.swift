import Base
import Curl

/// Revalidation of a stored response (RFC 9111, 4.3).
extension CacheEntry {
  /// They describe the stored bytes, or the connection that the 304 came on.
  private static let neverUpdated: [Bytes] = [
    "content-length", "content-encoding", "content-range", "transfer-encoding", "connection",
    "keep-alive",
  ]

  /// The conditional request headers. Only a 2xx response can be confirmed by a 304.
  package var conditions: [Bytes] {
    guard (200...299).contains(status) else { return [] }
    let pairs: [(validator: Bytes, condition: Bytes)] = [
      ("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"),
    ]
    return pairs.compactMap { pair -> Bytes? in
      guard let value = headers.values(pair.validator).first, !value.isEmpty,
        !value.contains(where: { $0 < 0x20 })
      else { return nil }
      return "\(pair.condition): \(value)"
    }
  }

  /// The entry with a 304's headers, or `nil` if that is about another version.
  package func updated(by notModified: CacheEntry) -> CacheEntry? {
    if let tag, let confirmed = notModified.tag, tag != confirmed { return nil }
    let newHeaders = notModified.headers.filter { !Self.neverUpdated.contains($0.name.lowercased) }
    let outdated = Set(newHeaders.map(\.name.lowercased) + ["age", "date"])
    var entry = self
    entry.headers = headers.filter { !outdated.contains($0.name.lowercased) } + newHeaders
    entry.received = notModified.received
    entry.delay = notModified.delay
    return entry
  }

  /// For the weak comparison: a server that compresses often weakens the tag of the 200 alone.
  private var tag: Bytes? { headers.values("ETag").first.map { $0.removingPrefix("W/") ?? $0 } }
}
