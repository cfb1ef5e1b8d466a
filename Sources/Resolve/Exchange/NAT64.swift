import Base
import Connect

/// Maps IPv4 addresses into the network's NAT64 prefix, which it learns from system DNS when it is
/// first needed (RFC 7050). The `Dialer` owns it.
package final class NAT64: AddressTranslator {
  private static let timeout: Seconds = 2

  private let system: SystemLookups
  /// It is also kept if the network has no prefix, so that many failures do not ask many times.
  private var known: (prefix: NAT64Prefix?, expiry: Seconds)?

  package init(system: SystemLookups) { self.system = system }

  package func translate(_ address: IPAddress, completion: @escaping (IPAddress?) -> Void) {
    if let known, Clock.now < known.expiry {
      return system.loop.post { completion(known.prefix?.map(address)) }
    }
    system.lookUp(NAT64Prefix.discoveryName, family: .v6, timeout: Self.timeout) {
      [weak self] result in
      let prefix = NAT64Prefix(discoveredIn: (try? result.get()) ?? [])
      self?.known = (prefix, Clock.now + SystemLookups.lifetime)
      completion(prefix?.map(address))
    }
  }
}
