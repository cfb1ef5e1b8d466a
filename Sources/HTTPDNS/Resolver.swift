import Base

/// One resolver of the chain, as a `--resolver` spec describes it.
package struct Resolver: Sendable {
  package enum Kind: Sendable {
    case system
    case hosts(HostsFile)
    case network(any Provider)
  }

  package var kind: Kind
  /// Its name in messages and reports. Holds no secret.
  package var label: String
  /// The spec with secrets masked, for `--dry-run`.
  package var maskedSpec: String
  /// The same with `env:` and `file:` in place of the mask, for a suggested command.
  package var repeatableSpec: String
  /// The whole spec with its secrets' values. Only ever hashed, as part of cache keys.
  package var identity: Bytes
  /// The `cacert=` field.
  package var certificateAuthorities: Bytes?
  /// Given as `--doh-url`, which follows curl's rules of trust.
  package var isDoHURL = false
  /// It has a vendor's account, or a URL that may hold a login or a token.
  package var hasAccount = false

  package var isSystem: Bool { if case .system = kind { true } else { false } }

  package var hostsFile: HostsFile? { if case .hosts(let file) = kind { file } else { nil } }
}

extension Resolver: Equatable {
  package static func == (left: Resolver, right: Resolver) -> Bool {
    left.identity == right.identity && left.isDoHURL == right.isDoHURL
  }
}
