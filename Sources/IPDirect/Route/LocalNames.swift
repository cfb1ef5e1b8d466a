import Base
import HTTPDNS

/// The names that this machine or its network knows, and no public resolver does. It reads
/// `/etc/hosts`, `/etc/resolv.conf` and the public suffix list when they are first needed.
final class LocalNames {
  private lazy var hosts = SystemHosts()

  /// The local search domains, and below how many dots a name is first tried under them.
  private lazy var search: (domains: [Hostname], dotThreshold: Int) = {
    let stub = StubResolver()
    guard stub.dotThreshold > 1 else { return ([], 0) }
    return (stub.searchDomains.filter(isOutsidePublicDNS), stub.dotThreshold)
  }()

  /// Those that the file itself lists. The system would also take one from this machine's name.
  private lazy var searchDomains = Self.text(of: "/etc/resolv.conf").fields("\n").map(\.words)
    .filter { $0.first == "search" || $0.first == "domain" }
    .flatMap { $0.dropFirst().compactMap { try? Hostname($0).description } }

  func listing(of name: Hostname) -> SystemHosts.Listing { hosts.listing(of: name) }

  func isLocal(_ name: Hostname) -> Bool {
    !name.bytes.includes(".") || isOutsidePublicDNS(name)
      || searchDomains.contains(where: name.isWithin)
  }

  /// The local domains under which the system would try the host before it tries the host itself.
  func searchDomains(before host: Bytes) -> [Hostname] {
    guard !host.has(".", at: host.count - 1), !search.domains.isEmpty else { return [] }
    return host.array.count { $0 == "." } < search.dotThreshold ? search.domains : []
  }

  /// `home.arpa` is for local networks (RFC 8375), though the list has a rule for `arpa`.
  private func isOutsidePublicDNS(_ name: Hostname) -> Bool {
    name.isWithin("home.arpa") || !PublicSuffixList.hasRule(for: name)
  }

  private static func text(of path: Bytes) -> Bytes {
    (try? FileSystem.read(path, limit: TextFile.sizeLimit)) ?? ""
  }
}
