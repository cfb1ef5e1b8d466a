import Base
import Curl
import HTTPDNS

extension Engine {
  /// The route for a hop. `isFirstHost` says whether `--ip` is about its host.
  func route(to destination: Destination, options: RequestOptions, isFirstHost: Bool)
    throws(Failure) -> Route
  {
    if options.unixSocket != nil { return .known([], .proxy) }
    if !options.addresses.isEmpty, isFirstHost {
      if destination.host.isSameHost(as: destination.url.host) {
        return .known(options.addresses, .pinned)
      }
      log.warnOnce(
        "--ip was not used for \(destination.url.host): the connection goes to \(destination.host)")
    }
    if let proxy = destination.proxy, proxy.resolvesNames, !options.dns.tunnelsAddress {
      if options.dns.namesAResolver, IPAddress(destination.host) == nil {
        log.warnOnce(
          "the resolver was not used: the proxy \(proxy.label) resolves \(destination.host) itself"
            + " (--tunnel-ip changes that)", topic: "proxy")
      }
      return .known([], .proxy)
    }
    if let addresses = options.resolveTable.addresses(of: destination.host, port: destination.port)
    {
      return .known(addresses, .pinned)
    }
    return try route(toHost: destination.host, dns: options.dns)
  }

  /// The rules that depend on the host alone.
  package func route(toHost host: Bytes, dns: DNSOptions) throws(Failure) -> Route {
    if let address = IPAddress(host) { return .known([address], .literal) }
    if host.has("[", at: 0) { return .known([], .literal) }
    let name: Hostname
    do {
      name = try localNames.name(of: host)
    } catch {
      throw Failure(.couldNotResolveHost, "Could not resolve host: \(error.message)")
    }
    if name.isWithin("localhost") {
      return .known(["127.0.0.1", "::1"].compactMap(IPAddress.init), .literal)
    }
    if name.isWithin("onion") {
      throw Failure(
        .couldNotResolveHost,
        "Could not resolve host: \(name): .onion names go to no resolver (RFC 7686); use --socks5-hostname"
      )
    }
    if dns.resolvers.allSatisfy(\.isSystem) { return .system(host: host, reason: .chosenByUser) }
    if dns.skip.contains(where: { $0.matches(name) })
      || !(dns.only.isEmpty || dns.only.contains { $0.matches(name) })
    {
      return .system(host: host, reason: .filter)
    }
    if localNames.isInHostsFile(name) {
      if dns.namesAResolver {
        log.warnOnce("the resolver was not used for \(name): it is in /etc/hosts")
      }
      return .system(host: name.bytes, reason: .hostsFile)
    }
    if dns.isDefaultChain, localNames.isPrivate(name) {
      return .system(host: host, reason: .localName)
    }
    return .httpdns(name)
  }
}

extension DNSOptions {
  fileprivate var namesAResolver: Bool { !isDefaultChain && !resolvers.allSatisfy(\.isSystem) }
}
