import Base
import Connect
import HTTPDNS

/// Asks system DNS for a name under the local search domains, as a Kubernetes pod does.
///
/// The domains are asked together, and the first in order that has the name wins. An address does not
/// count if a random name under the domain gets it too. Nor does it if the server answers a name that
/// merely contains this one, as a filter by keyword does. A `NameService` owns it.
final class SearchDomains {
  private let system: SystemLookups
  private let options: DNSOptions
  private let family: IPAddress.Family?
  private let randomLabel = Hostname.randomLabel()
  /// The names that system DNS does not have, which `SystemLookups` does not keep.
  private var missing = ExpiringMap<Bytes, Bool>()

  init(system: SystemLookups, options: DNSOptions, family: IPAddress.Family?) {
    self.system = system
    self.options = options
    self.family = family
  }

  /// `completion` gets no address if no domain has the name.
  func lookUp(
    _ name: Hostname, under domains: [Hostname], log: Log,
    completion: @escaping ([IPAddress]) -> Void
  ) {
    var results = [[IPAddress]?](repeating: nil, count: domains.count)
    var failed: Hostname?
    var isOver = false
    for (index, domain) in domains.enumerated() {
      lookUp(name, under: domain) { addresses in
        results[index] = addresses ?? []
        if addresses == nil { failed = domain }
        // `nil` while a domain ahead of the first hit is still being asked.
        let decided = results.first { $0?.isEmpty != true } ?? []
        guard let decided, !isOver else { return }
        isOver = true
        if decided.isEmpty, let failed {
          log.warnOnce(
            "system DNS failed for the search domain \(failed), so \(name) goes to the resolvers",
            topic: "search \(name)")
        }
        completion(decided)
      }
    }
  }

  /// `completion` gets `nil` if system DNS has failed for the name, or for a made-up one.
  private func lookUp(
    _ name: Hostname, under domain: Hostname, completion: @escaping ([IPAddress]?) -> Void
  ) {
    ask("\(name).\(domain).") { [self] addresses in
      guard let addresses, !addresses.isEmpty else { return completion(addresses) }
      ask("\(randomLabel).\(domain).") { [self] invented in
        guard let invented else { return completion(nil) }
        guard !invented.contains(where: addresses.contains) else { return completion([]) }
        ask("\(name).\(randomLabel).\(domain).") { containing in
          // A wildcard under the domain would give both of the made-up names its address.
          completion(containing.map { $0.allSatisfy(invented.contains) ? addresses : [] })
        }
      }
    }
  }

  /// `completion` gets `nil` if system DNS has failed, which says nothing of the name.
  private func ask(_ host: Bytes, completion: @escaping ([IPAddress]?) -> Void) {
    if missing.value(for: host, at: Clock.now) == true {
      return system.loop.post { completion([]) }
    }
    system.lookUp(
      host, family: family, skipsEtcHosts: options.skipsEtcHosts, timeout: options.timeout
    ) { [self] result in
      if case .failure(let failure) = result, failure.code == .timedOut { return completion(nil) }
      let addresses = (try? result.get()) ?? []
      if addresses.isEmpty {
        missing.set(true, for: host, until: Clock.now + SystemLookups.lifetime)
      }
      completion(addresses)
    }
  }

  func forgetAnswers() { missing = ExpiringMap() }
}
