import Base

/// Where the CAs for a connection come from.
package struct TrustStore {
  package var bundle: Bytes?
  /// Hashed directories, separated by colons. OpenSSL opens only the CA that it needs.
  package var directory: Bytes?
  /// Certificates in PEM. libcurl takes these in place of `bundle`.
  package var pem: Bytes?
  /// The bundle with the same CAs as `directory`. It is read only if an issuer is not found there.
  package var deferredBundle: Bytes?
  /// Set in place of `bundle` by `searchBundle`.
  package private(set) var searchedBundle: SearchedBundle?

  package var isEmpty: Bool { bundle == nil && directory == nil && pem == nil }

  static func system(_ defaults: DefaultAuthorities) throws(Failure) -> TrustStore {
    let builtIn = defaults.builtIn
    if defaults.bundle?.path ?? builtIn.bundle == builtIn.bundle,
      defaults.directory ?? builtIn.directory == builtIn.directory
    {
      return defaults.builtInStore
    }
    var store = TrustStore(directory: defaults.directory)
    if let bundle = defaults.bundle { try store.setBundle(bundle.path, flag: bundle.variable) }
    return store
  }

  /// Parsing a bundle takes longer than all the rest of a request, so prefer the directory.
  static func preferringDirectory(_ location: TrustStore) -> TrustStore {
    let written = location.bundle.flatMap(FileSystem.status)
    let bundle = written == nil ? nil : location.bundle
    guard let directory = location.directory, let listed = FileSystem.status(of: directory),
      isHashed(directory)
    else { return TrustStore(bundle: bundle) }
    guard let written else { return TrustStore(directory: directory) }
    // The directory is current unless the bundle is clearly newer. Updating the CAs, or unpacking
    // an image, writes both within two seconds.
    return written.modified <= listed.modified + 2
      ? TrustStore(directory: directory, deferredBundle: bundle) : TrustStore(bundle: bundle)
  }

  static func isHashed(_ directory: Bytes) -> Bool {
    FileSystem.names(in: directory) { $0.hasSuffix(".0") }.last?.hasSuffix(".0") == true
  }

  /// Has the bundle searched and not parsed, if it is the only source. Beside a directory it would be
  /// asked last, and a parsed bundle is asked first.
  mutating func searchBundle(using cache: SearchedBundle.Cache) {
    guard directory == nil, let searched = bundle.flatMap(cache.bundle) else { return }
    searchedBundle = searched
    bundle = nil
    directory = searched.marker
  }

  /// Adds the system's CAs to those that have replaced them.
  package mutating func add(system: TrustStore) {
    // With any directory, libcurl shares no parsed bundle that the system's could be added to.
    let added = system.directory ?? "/dev/null/system"
    directory = directory.map { "\($0):\(added)" } ?? added
    deferredBundle = system.deferredBundle ?? system.bundle
  }

  package init(bundle: Bytes? = nil, directory: Bytes? = nil, deferredBundle: Bytes? = nil) {
    self.bundle = bundle
    self.directory = directory
    self.deferredBundle = deferredBundle
  }

  mutating func setBundle(_ path: Bytes, flag: String) throws(Failure) {
    let file = try CertificateFile(path, flag: flag)
    if file.isPlainPEM { bundle = path } else { try add(file.certificates()) }
  }

  mutating func add(_ certificates: [Certificate]) throws(Failure) {
    guard !certificates.isEmpty else { return }
    if let path = bundle {
      pem = try TextFile.bytes(path, purpose: "CA bundle", code: .badCAFile) + "\n"
      bundle = nil
    }
    pem = (pem ?? "") + certificates.map(\.pem).joined(by: "")
  }
}
