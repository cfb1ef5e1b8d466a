import Base
import CCurl

/// A URL that libcurl's parser has accepted, so that we and libcurl agree on its host. It never changes,
/// and is a class because every layer of a transfer holds it.
package final class URL: Sendable, CustomStringConvertible {
  /// Scheme, host and port. Credentials are sent to one origin only.
  package struct Origin: Hashable, Sendable {
    package let scheme: String
    package let host: Bytes
    package let port: Int

    package init(scheme: String, host: Bytes, port: Int) {
      self.scheme = scheme
      self.host = host.lowercased
      self.port = port
    }

    package var isHTTPS: Bool { scheme == "https" }
  }

  /// The whole URL, credentials included, with an international name as punycode.
  package let text: Bytes
  /// In lower case.
  package let scheme: String
  /// As the URL spells it, IPv6 in brackets.
  package let host: Bytes
  package let explicitPort: Int?
  package let hasCredentials: Bool
  /// The whole URL before an international name became punycode.
  package let international: Bytes?
  package let origin: Origin
  package let isHTTPS: Bool

  private static let anyScheme = UInt32(CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS)

  /// Without a scheme the URL gets `defaultScheme`.
  package convenience init(_ typed: Bytes, defaultScheme: String = "http") throws(Failure) {
    let hasScheme = Self.startsWithScheme(typed)
    let text = hasScheme ? typed : "\(defaultScheme)://\(typed)"
    try self.init(Parts(text, flags: Self.anyScheme), text: text)
  }

  private init(_ parts: Parts, text: Bytes?) throws(Failure) {
    let spelled = parts[CURLUPART_HOST] ?? ""
    guard spelled.count <= 65535 else {
      throw Failure(.malformedURL, "URL rejected: the host is too long")
    }
    host = try Hostname.punycode(spelled)
    international = host == spelled ? nil : parts[CURLUPART_URL]
    if international != nil { try parts.set(CURLUPART_HOST, host) }
    self.text = (international == nil ? text : nil) ?? parts[CURLUPART_URL] ?? ""
    scheme = (parts[CURLUPART_SCHEME] ?? "").lowercased.string
    isHTTPS = scheme == "https"
    explicitPort = parts[CURLUPART_PORT]?.wholeNumber
    origin = Origin(scheme: scheme, host: host, port: explicitPort ?? (isHTTPS ? 443 : 80))
    hasCredentials =
      self.text.array.contains { $0 == "@" }
      && (parts[CURLUPART_USER] != nil || parts[CURLUPART_PASSWORD] != nil)
  }

  package static func startsWithScheme(_ text: Bytes) -> Bool {
    let length = text.array.prefix { $0.isLetter || $0.isDigit || "+-.".utf8.contains($0) }.count
    return length > 0 && text.has(":", at: length) && text.has("/", at: length + 1)
  }

  package var port: Int { origin.port }

  /// The host's address, if it is written as one.
  package var address: IPAddress? { IPAddress(host) }

  package var path: Bytes { part(CURLUPART_PATH) ?? "/" }
  package var query: Bytes? { part(CURLUPART_QUERY) }
  package var fragment: Bytes? { part(CURLUPART_FRAGMENT) }
  package var user: Bytes? { part(CURLUPART_USER) }
  package var password: Bytes? { part(CURLUPART_PASSWORD) }
  package var zone: Bytes? { part(CURLUPART_ZONEID) }

  /// As libcurl writes it back, with `.` and `..` resolved unless `keepingDots`.
  package func normalized(keepingDots: Bool = false) -> Bytes {
    let flags = keepingDots ? Self.anyScheme : UInt32(CURLU_NON_SUPPORT_SCHEME)
    return (try? Parts(text, flags: flags))?[CURLUPART_URL] ?? text
  }

  /// Without credentials and fragment, as a Referer or a cache key has it.
  package var anonymous: Bytes {
    let parts = [CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_FRAGMENT]
    return (try? changing(parts.map { ($0, nil) }))?.text ?? ""
  }

  /// For messages and reports: without credentials, since a user name alone is often a token, and
  /// with secret parameters masked.
  package var description: String {
    let bare =
      hasCredentials
      ? (try? changing([(CURLUPART_USER, nil), (CURLUPART_PASSWORD, nil)]))?.text : normalized()
    return bare?.maskingSecrets.string ?? ""
  }

  /// Whether `description` hides any of it.
  package var hasSecrets: Bool { hasCredentials || text.maskingSecrets != text }

  /// The URL as `description` shows it.
  package func withoutSecrets() throws(Failure) -> URL {
    hasSecrets ? try URL(Bytes(description)) : self
  }

  /// The target of a `Location` header, with spaces and raw bytes encoded as curl encodes them.
  package func following(_ location: Bytes, keepingDots: Bool) throws(Failure) -> URL {
    let flags = keepingDots ? Self.anyScheme : UInt32(CURLU_NON_SUPPORT_SCHEME)
    let parts = try Parts(international ?? text, flags: flags)
    try parts.set(
      CURLUPART_URL, location, flags: flags | UInt32(CURLU_URLENCODE | CURLU_ALLOW_SPACE))
    return try URL(parts, text: nil)
  }

  /// For `http://@host/`, to which libcurl would send a login without a name or a password.
  package func withoutEmptyLogin() throws(Failure) -> URL {
    guard hasCredentials, user?.isEmpty != false, password?.isEmpty != false else { return self }
    return try changing([(CURLUPART_USER, nil), (CURLUPART_PASSWORD, nil)])
  }

  package func appendingQuery(_ addition: Bytes) throws(Failure) -> URL {
    let parts = try Parts(text, flags: Self.anyScheme)
    try parts.set(CURLUPART_QUERY, addition, flags: UInt32(CURLU_APPENDQUERY))
    return try URL(parts, text: nil)
  }

  package func with(path: Bytes) throws(Failure) -> URL { try changing([(CURLUPART_PATH, path)]) }
  package func with(host: Bytes) throws(Failure) -> URL { try changing([(CURLUPART_HOST, host)]) }
  package func with(scheme: String) throws(Failure) -> URL {
    try changing([(CURLUPART_SCHEME, Bytes(scheme))])
  }

  private func part(_ part: CURLUPart) -> Bytes? {
    (try? Parts(text, flags: Self.anyScheme))?[part]
  }

  private func changing(_ changes: [(CURLUPart, Bytes?)]) throws(Failure) -> URL {
    let parts = try Parts(text, flags: Self.anyScheme)
    for (part, value) in changes { try parts.set(part, value) }
    return try URL(parts, text: nil)
  }
}

/// Owns a `CURLU` handle.
private final class Parts {
  private let raw = curl_url()

  init(_ text: Bytes, flags: UInt32) throws(Failure) { try set(CURLUPART_URL, text, flags: flags) }

  deinit { curl_url_cleanup(raw) }

  subscript(part: CURLUPart) -> Bytes? {
    var value: UnsafeMutablePointer<CChar>?
    guard curl_url_get(raw, part, &value, 0) == CURLUE_OK, let value else { return nil }
    defer { curl_free(value) }
    return Bytes(cString: value)
  }

  func set(_ part: CURLUPart, _ value: Bytes?, flags: UInt32 = 0) throws(Failure) {
    let code =
      value?.withCString { curl_url_set(raw, part, $0, flags) }
      ?? curl_url_set(raw, part, nil, flags)
    guard code == CURLUE_OK else {
      throw Failure(.malformedURL, "URL rejected: \(String(cString: curl_url_strerror(code)))")
    }
  }
}
