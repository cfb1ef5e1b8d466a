import Base
import HTTPDNS

/// The names that this machine or its network knows, and no public resolver does. It reads
/// `/etc/hosts` and `/etc/resolv.conf` once, when they are first needed.
final class LocalNames {
  private static let domains = [
    "local", "lan", "home", "corp", "internal", "home.arpa", "svc", "test", "invalid",
  ]

  private lazy var hosts = HostsFile(text: Self.text(of: "/etc/hosts"))

  private lazy var searchDomains = Self.text(of: "/etc/resolv.conf").fields("\n").map(\.words)
    .filter { $0.first == "search" || $0.first == "domain" }
    .flatMap { $0.dropFirst().compactMap { try? Hostname($0).description } }

  private var lastParsed: (host: Bytes, name: Hostname)?
  private var lastAsked: (name: Hostname, isListed: Bool)?

  /// The last result is kept, because most runs ask about one host many times.
  func name(of host: Bytes) throws(Failure) -> Hostname {
    if let lastParsed, lastParsed.host == host { return lastParsed.name }
    let name = try Hostname(host)
    lastParsed = (host, name)
    return name
  }

  func isInHostsFile(_ name: Hostname) -> Bool {
    if let lastAsked, lastAsked.name == name { return lastAsked.isListed }
    let isListed = !hosts.addresses(of: name).isEmpty
    lastAsked = (name, isListed)
    return isListed
  }

  func isLocal(_ name: Hostname) -> Bool {
    !name.bytes.includes(".") || Self.domains.contains(where: name.isWithin)
      || searchDomains.contains(where: name.isWithin)
  }

  private static func text(of path: Bytes) -> Bytes {
    (try? FileSystem.read(path, limit: TextFile.sizeLimit)) ?? ""
  }
}
