import Base

/// All that a caller and a worker must have in common, because a call cannot bring it along: the outline of
/// the process's confinement, its limits, the program's file, and what the libraries read when they start.
package struct PoolIdentity {
  /// The beginnings of the variables that the libraries read themselves. A worker has only these.
  private static let libraryVariables: [Bytes] = [
    "ASAN_", "CURL_SSL_BACKEND=", "GCONV_PATH=", "GLIBC_", "GSS", "HOSTALIASES=", "KRB5", "LD_",
    "LOCALDOMAIN=", "MALLOC_", "OPENSSL_", "RESOLV_", "RES_OPTIONS=", "SWIFT_", "TZ=", "TZDIR=",
  ]
  /// Those of the usual build and of the static one, which share this program.
  private static let openSSLSettings: [Bytes] = [
    "/etc/ssl/openssl.cnf", "/etc/ipcurl/ssl/openssl.cnf",
  ]

  package let text: Bytes
  /// The environment of the pool's workers.
  let environment: Environment

  /// That of this process. `nil` if no worker can stand in for it.
  ///
  /// - Parameter engine: The path of `ipcurl`.
  package init?(engine: Bytes, environment given: Environment) {
    guard !Confinement.isSandboxed, let limits = Confinement.resourceLimits else { return nil }
    let variables = given.entries.filter { Self.libraryVariables.contains(where: $0.hasPrefix) }
    let settings = given["OPENSSL_CONF"].map { [$0] } ?? Self.openSSLSettings
    let files = [engine, "/etc/localtime"] + settings
    // A worker has another directory, in which a relative path would name another file.
    guard settings[0].hasPrefix("/") else { return nil }
    environment = Environment(entries: variables)
    text = ([Confinement.outline, limits] + files.map { FileReference($0).identity } + variables)
      .joined(by: "\0")
  }

  /// A short name for it: its FNV-1a hash. Two pools with one name only cost time, since a worker
  /// compares the whole text.
  var number: Int {
    let hash = text.array.reduce(UInt64(0xCBF2_9CE4_8422_2325)) {
      ($0 ^ UInt64($1)) &* 0x100_0000_01B3
    }
    return Int(hash >> 16)
  }
}
