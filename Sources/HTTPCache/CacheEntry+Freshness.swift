import Base
import Curl

/// When a stored response is fresh enough to be served (RFC 9111, 4.2).
extension CacheEntry {
  private static let maxHeuristicLifetime: Seconds = 86400

  var control: CacheControl { CacheControl(headers.values("Cache-Control")) }

  /// Whether the response may be stored although it names no lifetime (RFC 9110, 15.1).
  var isCacheableByDefault: Bool {
    [200, 203, 204, 300, 301, 308, 404, 405, 410, 414, 501].contains(status)
      || control.has("public") || control.has("private")
  }

  /// The lifetime that the server gave. An unreadable one counts as zero.
  var explicitLifetime: Seconds? {
    if let maxAge = control.seconds("max-age") { return maxAge }
    guard !headers.values("Expires").isEmpty else { return nil }
    return time("Expires").map { max(0, $0 - date) } ?? 0
  }

  package var lifetime: Seconds {
    if let explicitLifetime { return explicitLifetime }
    guard isCacheableByDefault, let modified = time("Last-Modified") else { return 0 }
    return min(max(0, date - modified) / 10, Self.maxHeuristicLifetime)
  }

  /// `nil` if the clock was set back, so that the age is unknown.
  package func age(at now: ClockReading) -> Seconds? {
    guard let resident = received.age(at: now) else { return nil }
    let stated = headers.values("Age").first?.upTo(",").trimmed.deltaSeconds ?? 0
    return max(Seconds(received.wall / 1000) - date, stated + Seconds(delay) / 1000) + resident
  }

  package func satisfies(_ request: CacheControl, at now: ClockReading) -> Bool {
    let control = control
    guard !request.has("no-cache"), !control.has("no-cache"), let age = age(at: now),
      age < request.seconds("max-age") ?? .infinity
    else { return false }
    let allowedStaleness =
      control.has("must-revalidate") ? nil : request.seconds("max-stale", bare: .infinity)
    return age + (request.seconds("min-fresh") ?? 0) < lifetime + (allowedStaleness ?? 0)
  }

  private var date: Seconds { time("Date") ?? Seconds(received.wall / 1000) }

  private func time(_ name: Bytes) -> Seconds? {
    headers.values(name).first.flatMap(Libcurl.parseDate).map { Seconds($0) }
  }
}
