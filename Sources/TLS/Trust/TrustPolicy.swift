import Base

/// The CAs, pins and other rules that a request applies to servers.
///
/// It reads the files that the flags name when it is made, so that a bad one stops the run before
/// any traffic. All requests of one operation share one policy.
package final class TrustPolicy {
  package let options: TrustOptions
  package private(set) var keyPins: [String] = []
  private var certificatePins: [(host: Hostname?, certificates: [Certificate])] = []
  private var extra: [Certificate] = []
  private var replacement: TrustStore?
  private var resolved: TrustStore?
  /// If set, later handshakes reuse the CAs that the first one loaded, on any loop.
  package var keepsAuthorities = false
  package var loadedAuthorities: LoadedAuthorities?

  package init(_ options: TrustOptions) throws(Failure) {
    self.options = options
    if let path = options.caFile, options.verifies {
      replacement = TrustStore()
      try replacement?.setBundle(path, flag: "--cacert")
    }
    for path in options.extraFiles {
      extra += try CertificateFile(path, flag: "--trust").certificates()
    }
    if let pins = options.keyPins { keyPins = try Self.readKeyPins(pins) }
    for pin in options.certificatePins {
      // A file's own name may hold a '=' too.
      let scoped = FileSystem.status(of: pin) == nil ? pin.cut(at: "=") : nil
      let host = scoped.flatMap { try? Hostname($0.before) }
      let file = try CertificateFile(host == nil ? pin : scoped?.after ?? pin, flag: "--pin-cert")
      certificatePins.append((host, try file.certificates()))
    }
  }

  private static func readKeyPins(_ text: Bytes) throws(Failure) -> [String] {
    guard text.hasPrefix("sha256//") else {
      return try CertificateFile(text, flag: "--pinnedpubkey", code: .pinMismatch).keyPins()
    }
    return text.fields(";").map(\.trimmed.string)
  }

  /// The CAs to give libcurl. The system's are located on the first call, which plain HTTP never
  /// makes.
  package func store(defaults: DefaultAuthorities, bundles: SearchedBundle.Cache) throws(Failure)
    -> TrustStore
  {
    if loadedAuthorities != nil {
      // A directory that cannot exist leaves libcurl nothing to load, and no CA to trust.
      return TrustStore(directory: "/dev/null/loaded", deferredBundle: resolved?.deferredBundle)
    }
    if let resolved { return resolved }
    guard options.verifies else { return TrustStore() }
    var store: TrustStore
    if let replacement {
      store = replacement
    } else {
      store = try TrustStore.system(defaults)
    }
    if let added = options.caDirectory {
      store.directory = store.directory.map { "\(added):\($0)" } ?? added
    }
    if options.addsSystemAuthorities { store.add(system: defaults.builtInStore) }
    try store.add(extra)
    guard !store.isEmpty else {
      throw Failure(
        .badCAFile,
        "This system has no CA certificates; install the package ca-certificates, or set"
          + " SSL_CERT_FILE to a bundle")
    }
    store.searchBundle(using: bundles)
    resolved = store
    return store
  }

  /// The certificates of which the chain of `host` must hold one; empty if it has no pin.
  package func pinnedCertificates(for host: Bytes) -> [Certificate] {
    guard !certificatePins.isEmpty else { return [] }
    let name = try? Hostname(host)
    return certificatePins.filter { $0.host == nil || $0.host == name }.flatMap(\.certificates)
  }

  /// Whether there is a rule that libcurl does not check, so that `violation` must be called.
  package var hasOwnRules: Bool {
    options.needsFullHandshake || !keyPins.isEmpty || options.verifyName != nil
  }

  /// The rule that a connection breaks, if any. `name` is set where we check it and not libcurl.
  package func violation(by peer: Peer, host: Bytes, name: Bytes?) -> TrustProblem? {
    if let name, !peer.leaf.covers(name) { return .wrongName(name.string) }
    if !keyPins.isEmpty, !keyPins.contains(peer.leaf.keyPin) { return .keyPin }
    // Only the verified chain counts, because any server can send a CA's certificate along.
    let proven = options.verifies ? peer.verifiedChain : [peer.leaf]
    let pinned = pinnedCertificates(for: host)
    if !pinned.isEmpty, !proven.contains(where: pinned.contains) { return .certificatePin }
    guard options.appliesATS else { return nil }
    return AppTransportSecurity.violation(by: peer.handshake)
      ?? AppTransportSecurity.violation(by: options.verifies ? proven : peer.sentChain)
  }
}
