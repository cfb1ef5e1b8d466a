import Base

/// The CAs that apply unless `--cacert` replaces them: the system's, or
/// those that curl's environment variables name in their place.
package final class DefaultAuthorities {
  let builtIn: TrustStore
  /// The bundle that a variable names, and the name of that variable.
  let bundle: (path: Bytes, variable: String)?
  let directory: Bytes?

  /// The directories that a variable names, unless that is the built-in one.
  package var ownDirectory: Bytes? { directory == builtIn.directory ? nil : directory }

  /// The files and directories as they are when first asked for.
  package private(set) lazy var files: [FileReference?] =
    ([builtIn.bundle, builtIn.directory, bundle?.path] + (directory?.fields(":") ?? [])).map {
      $0.map(FileReference.init)
    }

  /// The system's CAs, whatever the variables say.
  package private(set) lazy var builtInStore = TrustStore.preferringDirectory(builtIn)

  /// - Parameter builtIn: The paths that libcurl was built to use, if any.
  package init(builtIn: TrustStore, environment: Environment) {
    self.builtIn = builtIn.isEmpty ? .search() : builtIn
    if let path = environment["CURL_CA_BUNDLE"] {
      bundle = (path, "CURL_CA_BUNDLE")
      directory = nil
    } else {
      bundle = environment["SSL_CERT_FILE"].map { ($0, "SSL_CERT_FILE") }
      directory = environment["SSL_CERT_DIR"]
    }
  }
}
