import Base
import Curl

/// What may be written to disk (RFC 9111, 3).
extension CacheEntry {
  /// Headers that apply to one response only. They are removed before it is stored.
  private static let unstoredHeaders: [Bytes] = [
    "set-cookie", "set-cookie2", "authentication-info", "www-authenticate", "proxy-authenticate",
    "proxy-authentication-info",
  ]
  /// A header with one of these in its name may be a secret that a script needs, so its response is
  /// not stored at all.
  private static let secretWords: [Bytes] = [
    "authorization", "token", "secret", "password", "api-key", "apikey", "session", "cookie",
  ]

  /// The request headers that `Vary` names, in lower case.
  var varyingNames: [Bytes] {
    headers.values("Vary").flatMap { $0.fields(",") }.map(\.trimmed.lowercased)
      .filter { !$0.isEmpty }
  }

  /// Whether the status reports a temporary condition of the server, and nothing about the
  /// resource.
  package var isTransientError: Bool {
    status == 408 || status == 429 || (status >= 500 && status != 501)
  }

  var withoutSecrets: CacheEntry {
    var entry = self
    entry.headers.removeAll { Self.unstoredHeaders.contains($0.name.lowercased) }
    return entry
  }

  /// Why the response must not be stored, or could never be served; `nil` if it can be stored.
  package var reasonNotToStore: String? {
    if status < 200 || [206, 304, 401, 407].contains(status) || isTransientError {
      return "its status is \(status)"
    }
    if control.has("no-store") { return "it says no-store" }
    if varyingNames.contains("*") { return "it varies on everything" }
    if explicitLifetime == nil, lifetime == 0, !isCacheableByDefault || conditions.isEmpty {
      return "it has no lifetime, and cannot be revalidated"
    }
    if hasBody, !hasFraming { return "nothing would show if its body were cut off" }
    return withoutSecrets.headers.first(where: Self.mayHoldSecret)
      .map { "its \($0.name) header may hold a secret" }
  }

  private var hasFraming: Bool {
    guard httpVersion.hasPrefix("1"), status != 204 else { return true }
    guard let coding = headers.values("Transfer-Encoding").last else {
      return announcedSize != nil
    }
    return coding.lowercased.hasSuffix("chunked")
  }

  package var announcedSize: Int? { headers.values("Content-Length").last?.wholeNumber }

  private static func mayHoldSecret(_ header: Header) -> Bool {
    let name = header.name.lowercased
    guard name == "location" || name == "content-location" else {
      return secretWords.contains(where: name.includes)
    }
    return header.value.cut(at: "//")?.after.upTo("/").includes("@") == true
  }
}
