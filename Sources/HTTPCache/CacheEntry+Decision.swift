import Base
import Curl

extension CacheEntry {
  /// What a stored response is good for, for one request.
  package enum Decision: Equatable {
    /// It is fresh, and this many seconds old.
    case serve(age: Seconds)
    /// The server is asked with these header lines whether it has changed.
    case revalidate(conditions: [Bytes])
    /// It is of no use.
    case fetch
  }

  package func decision(for request: CacheControl, alwaysRevalidates: Bool, at now: ClockReading)
    -> Decision
  {
    if !alwaysRevalidates, satisfies(request, at: now), let age = age(at: now) {
      return .serve(age: age)
    }
    return conditions.isEmpty ? .fetch : .revalidate(conditions: conditions)
  }

  /// The entry as it is served, with its present age in the `Age` header (RFC 9111, 4).
  package func with(age: Seconds) -> CacheEntry {
    var entry = self
    entry.headers.removeAll { $0.name.equalsIgnoringCase("Age") }
    // HTTP/2 and HTTP/3 have header names in lower case.
    let name: Bytes = httpVersion.hasPrefix("1") ? "Age" : "age"
    entry.headers.append(Header(name: name, value: "\(Int(age))"))
    return entry
  }

  /// The response to an `only-if-cached` request that the cache cannot serve (RFC 9111, 5.2.1.7).
  package static func gatewayTimeout(at now: ClockReading) -> CacheEntry? {
    CacheEntry(
      statusLine: "HTTP/1.1 504 Gateway Timeout",
      headers: [Header(name: "Content-Length", value: "0")], received: now)
  }
}
