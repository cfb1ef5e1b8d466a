import Base
import Connect
import HTTPDNS

/// Chooses where a host's addresses come from first: the first rule below that applies.
///
/// It sends a name straight to system DNS for the four reasons in `Route.SystemReason`, and
/// `--no-fallback` does not change that. A name that it sends to HTTPDNS can still reach system
/// DNS: under a local search domain, as the fallback that `FallbackState` decides on, or through a
/// `system` resolver in the chain. A `Client` owns the router, so `/etc/hosts` is read once for each command.
package struct Router {
  private let log: Log
  private let localNames = LocalNames()

  init(log: Log) { self.log = log }

  /// The route for a hop. `isFirstHost` says whether `--ip` applies to its host.
  package func route(to destination: Destination, options: RequestOptions, isFirstHost: Bool)
    throws(Failure) -> Route
  {
    let host = destination.host
    if options.unixSocket != nil { return .known([], .proxy) }
    if !options.pin.isEmpty, isFirstHost {
      if host.isSameHost(as: destination.url.host) {
        return try route(to: options.pin, dns: options.dns)
      }
      log.warnOnce("--ip was not used for \(destination.url.host): the connection goes to \(host)")
    }
    if let proxy = destination.proxy, proxy.resolvesNames, !options.dns.tunnelsAddress {
      if options.dns.hasChosenResolver, IPAddress(host) == nil {
        log.warnOnce(
          "the resolver was not used: the proxy \(proxy) resolves \(host) itself"
            + " (--tunnel-ip changes that)", topic: "proxy")
      }
      return .known([], .proxy)
    }
    if let addresses = options.resolveTable.addresses(of: host, port: destination.port) {
      return .known(addresses, .pinned)
    }
    do {
      return try route(toHost: host, dns: options.dns)
    } catch {
      throw Failure(.couldNotResolveHost, "Could not resolve host: \(error.message)")
    }
  }

  private func route(to pin: Pin, dns: DNSOptions) throws(Failure) -> Route {
    guard !pin.names.isEmpty else { return .known(pin.addresses, .pinned) }
    let names = try pin.names.map { name throws(Failure) in
      Route.PinnedName(name: name, route: try route(toHost: name.bytes, dns: dns))
    }
    return .pinnedNames(names, beside: pin.addresses)
  }

  /// The rules that depend on the host alone. `--lookup` applies only these, and so ignores
  /// `--resolve` and whether a proxy would resolve the name.
  package func route(toHost host: Bytes, dns: DNSOptions) throws(Failure) -> Route {
    if let address = IPAddress(host) { return .known([address], .literal) }
    // An IPv6 address with a zone, which libcurl reads itself.
    if host.has("[", at: 0) { return .known([], .literal) }
    let name = try Hostname(host)
    if name.isWithin("localhost") {
      return .known(["127.0.0.1", "::1"].compactMap(IPAddress.init), .literal)
    }
    if name.isWithin("onion") {
      throw Failure(
        .couldNotResolveHost,
        "\(name): .onion names go to no resolver (RFC 7686); use --socks5-hostname")
    }
    if dns.resolvers.allSatisfy(\.isSystem) { return .system(host: host, reason: .chosenByUser) }
    if dns.excludes(name) { return .system(host: host, reason: .filter) }
    let listing = dns.skipsEtcHosts ? .absent : localNames.listing(of: name)
    if case .unreadable(let line) = listing {
      log.warnOnce("/etc/hosts:\(line): the line has \(name), but the system cannot read it")
    }
    if listing == .listed {
      if dns.hasChosenResolver {
        log.warnOnce(
          "the resolver was not used for \(name): it is in /etc/hosts (--no-etc-hosts skips that)")
      }
      return .system(host: name.bytes, reason: .hostsFile)
    }
    if dns.isDefaultChain, localNames.isLocal(name) {
      return .system(host: host, reason: .localName)
    }
    return .httpdns(name, searchDomains: localNames.searchDomains(before: host))
  }
}

extension DNSOptions {
  /// By `--httpdns-skip` and `--httpdns-only`.
  fileprivate func excludes(_ name: Hostname) -> Bool {
    skip.contains { $0.matches(name) } || !(only.isEmpty || only.contains { $0.matches(name) })
  }
}
