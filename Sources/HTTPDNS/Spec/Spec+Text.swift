import Base

extension Spec {
  private static let mask: Bytes = "***"

  /// The spec with its secrets' values. No value holds a NUL, so no two specs give the same.
  var identity: Bytes { ([head] + fields.map { "\($0.name)=\($0.value)" }).joined(by: "\0") }

  /// The spec without its secrets, and without the credentials and query of any URL.
  var masked: String { masked(keeping: [:]) }

  /// Whether `masked` hides anything.
  var hasSecrets: Bool { Bytes(masked).includes(Self.mask) }

  /// The same with `env:` and `file:` as they were typed, so that it can be given again.
  var repeatable: String { masked(keeping: references) }

  private func masked(keeping references: [String: Bytes]) -> String {
    let shown = fields.map { name, value -> Bytes in
      let text = name == "url" ? Self.masking(url: value) : value
      return "\(name)=\(service.secrets.contains(name) ? references[name] ?? Self.mask : text)"
    }
    return ([Self.masking(url: head)] + shown).joined(by: ",").string.printable
  }

  /// Masks the typed text, which need not parse. Everything up to the last `@` counts as
  /// credentials.
  private static func masking(url: Bytes) -> Bytes {
    guard let (scheme, rest) = url.cut(at: "://") else { return url }
    let whole = rest.removingSuffix("{?dns}") ?? rest
    let visible = whole.upTo("?").upTo("#")
    let place = visible.cut(atLast: "@").map { "\(mask)@\($0.after)" } ?? visible
    return "\(scheme)://\(place)\(whole.has("?", at: visible.count) ? "?" + mask : "")"
  }
}
