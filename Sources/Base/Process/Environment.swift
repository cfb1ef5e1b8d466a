import CSystem
import Glibc

/// Environment variables, passed in so that decisions can be tested.
package struct Environment: Sendable {
  /// `nil` for those of this process.
  private var given: [Bytes]?
  private var isOfRealUser = true

  /// The variables of this process.
  package init() {}

  /// Those of another process of this user, each as `NAME=VALUE`.
  package init(entries: [Bytes]) { given = entries }

  /// Those of a user who has no account.
  package init(_ variables: [String: Bytes]) {
    given = variables.map { "\($0)=\($1)" }
    isOfRealUser = false
  }

  /// Each variable as `NAME=VALUE`.
  package var entries: [Bytes] {
    if let given { return given }
    var entries: [Bytes] = []
    while let entry = ipcurl_environment()?[entries.count] { entries.append(Bytes(cString: entry)) }
    return entries
  }

  /// The variable's value, even if it is empty.
  package func value(_ name: String) -> Bytes? {
    guard let given else { return getenv(name).map { Bytes(cString: $0) } }
    let length = name.utf8.count
    return given.first { $0.has("=", at: length) && $0.array.starts(with: name.utf8) }?
      .dropping(length + 1)
  }

  /// `nil` removes the variable.
  package mutating func set(_ name: String, to value: Bytes?) {
    let start = Bytes(name) + "="
    given = entries.filter { !$0.hasPrefix(start) } + (value.map { [start + $0] } ?? [])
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
    isOfRealUser ? getpwuid(geteuid())?.pointee.pw_dir.map { Bytes(cString: $0) } : nil
  }
}
