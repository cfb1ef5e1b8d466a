import Base

/// The resolvers to ask, and what to do if they give no address.
package struct DNSOptions: Equatable {
  package var resolvers: [Resolver] = []
  /// The built-in chain. It is not asked about local names, and its fastest resolver goes first.
  package var isDefaultChain = false
  /// Whether system DNS may be asked when the resolvers give no usable address. `DNSSettings` turns
  /// it off under `--no-fallback`, and under `--doh-url` unless `--fallback` is given.
  package var fallsBack = true
  /// `--fallback`: an unverified request falls back without proof that the address is the name's.
  package var believesSystem = false
  /// `--no-etc-hosts`.
  package var skipsEtcHosts = false
  package var only: [HostPattern] = []
  package var skip: [HostPattern] = []
  package var clientSubnet: Subnet?
  package var timeout: Seconds = 3
  /// `nil` keeps answers for this run only.
  package var cacheDirectory: Bytes?
  package var writesCache = true
  /// `--refresh`: answers on disk are ignored.
  package var refreshes = false
  /// Whether a denial serves the command's next requests for a few seconds. A proxy's are other programs'.
  package var reusesDenials = true
  package var maxStale: Seconds = 86400
  /// `--allow-expired`: a stale answer is used at once, while the chain is asked.
  package var allowsExpired = false
  /// `--tunnel-ip`: a proxy is given the address in place of the name.
  package var tunnelsAddress = false
  package var verifiesDoH = true
  package var checksDoHStatus = false

  package init() {}

  /// Whether a denial ends a lookup. If system DNS would be asked next, the other resolvers go
  /// first, because one of them may know the name.
  package var isDenialFinal: Bool { !fallsBack }

  /// Whether the user has named a resolver other than `system`.
  package var hasChosenResolver: Bool { !isDefaultChain && !resolvers.allSatisfy(\.isSystem) }
}
