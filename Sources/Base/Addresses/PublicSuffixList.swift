import CSystem

/// The public suffix list, as libpsl has it on this system.
package enum PublicSuffixList {
  /// The newer of the system's file and the library's own copy. It is loaded on first use, and kept.
  nonisolated(unsafe) private static let list = psl_latest(nil)

  /// Whether a rule of the list matches the name, other than the default rule for unknown endings.
  /// Without a list, every name counts as matched.
  package static func hasRule(for name: Hostname) -> Bool {
    guard let list else { return true }
    var suffix = Bytes()
    // Not only the last label is tried, because `co.za` is a rule and `za` is none.
    for label in name.bytes.fields(".").reversed() {
      suffix = suffix.isEmpty ? label : label + "." + suffix
      let type = PSL_TYPE_ICANN | PSL_TYPE_PRIVATE | PSL_TYPE_NO_STAR_RULE
      if suffix.withCString({ psl_is_public_suffix2(list, $0, type) }) != 0 { return true }
    }
    return false
  }

  /// The ending under which anyone can register a name, such as `co.uk`, or else the last label.
  /// Suffixes such as `github.io` do not count, because their owners answer every name.
  package static func suffix(of name: Hostname) -> Bytes {
    var suffix = name.bytes
    while let rest = suffix.cut(at: ".")?.after {
      suffix = rest
      let type = PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE
      if let list, suffix.withCString({ psl_is_public_suffix2(list, $0, type) }) != 0 { break }
    }
    return suffix
  }
}
