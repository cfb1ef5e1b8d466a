import Glibc

/// Environment variables, passed in so that decisions can be tested.
package struct Environment: Sendable {
  private let fixed: [String: Bytes]?
  /// These count as unset.
  package var hidden: [String] = []

  /// The variables of this process.
  package init() { fixed = nil }
  package init(_ variables: [String: Bytes]) { fixed = variables }

  /// The variable's value, even if it is empty.
  package func value(_ name: String) -> Bytes? {
    guard !hidden.contains(name) else { return nil }
    if let fixed { return fixed[name] }
    return getenv(name).map { Bytes(cString: $0) }
  }

  /// The variable's value. Empty counts as unset.
  package subscript(name: String) -> Bytes? { value(name).flatMap { $0.isEmpty ? nil : $0 } }

  /// `$variable`, else `fallback` below the home directory. XDG says to ignore a relative path.
  package func baseDirectory(_ variable: String, fallback: Bytes) -> Bytes? {
    if let path = self[variable], path.hasPrefix("/") { return path }
    return self["HOME"].map { "\($0)/\(fallback)" }
  }

  /// The home directory in the account database.
  package var accountHome: Bytes? {
    fixed == nil ? getpwuid(geteuid())?.pointee.pw_dir.map { Bytes(cString: $0) } : nil
  }
}
