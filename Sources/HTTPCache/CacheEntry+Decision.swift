import Base
import Curl

extension CacheEntry {
  /// What a stored response is good for, for one request.
  package enum Decision: Equatable {
    /// It is fresh, and this many seconds old.
    case serve(age: Seconds)
    /// It is stale, and may be served while the server is asked (RFC 5861, 3).
    case serveWhileRevalidating(age: Seconds)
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
    if !alwaysRevalidates, !request.limitsAge,
      let age = age(ifStaleWithin: control.seconds("stale-while-revalidate"), at: now)
    {
      return .serveWhileRevalidating(age: age)
    }
    return conditions.isEmpty ? .fetch : .revalidate(conditions: conditions)
  }

  /// Its age, if it may be served in place of an error (RFC 5861, 4).
  package func ageIfUsableOnError(for request: CacheControl, at now: ClockReading) -> Seconds? {
    let own = request.limitsAge ? nil : control.seconds("stale-if-error")
    return age(ifStaleWithin: request.seconds("stale-if-error") ?? own, at: now)
  }

  private func age(ifStaleWithin allowance: Seconds?, at now: ClockReading) -> Seconds? {
    guard let allowance, !control.has("must-revalidate"), !control.has("no-cache"),
      let age = age(at: now), age < lifetime + allowance
    else { return nil }
    return age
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
