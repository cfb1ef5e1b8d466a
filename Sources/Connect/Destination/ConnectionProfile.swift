import Base
import Curl
import TLS

/// What the environment says about connecting: the proxies, and the default CAs.
package struct ConnectionDefaults {
  package let proxies: ProxyVariables
  package let authorities: DefaultAuthorities

  package init(_ environment: Environment) {
    let builtIn = Libcurl.builtInAuthorities
    proxies = ProxyVariables(environment)
    authorities = DefaultAuthorities(
      builtIn: .init(bundle: builtIn.bundle, directory: builtIn.directory), environment: environment
    )
  }
}

/// How to connect, whichever host it is to. It is made once for all the requests that have the same
/// options, so that their files are examined once.
package final class ConnectionProfile {
  package let network: NetworkOptions
  package let unixSocket: UnixSocket?
  package let resolveTable: ResolveTable
  package let trust: TrustPolicy
  let tls: TLSOptions
  package let defaults: ConnectionDefaults

  private(set) lazy var networkKey = ConnectionKey.Network(network, unixSocket: unixSocket)
  private(set) lazy var handshakeKey = ConnectionKey.Handshake(
    tls, trust: trust.options, defaults: defaults.authorities)
  private var lastWay: Way?

  package init(
    network: NetworkOptions, unixSocket: UnixSocket? = nil, resolveTable: ResolveTable,
    tls: TLSOptions, trust: TrustPolicy, defaults: ConnectionDefaults
  ) {
    self.network = network
    self.unixSocket = unixSocket
    self.resolveTable = resolveTable
    self.tls = tls
    self.trust = trust
    self.defaults = defaults
  }

  /// The last one is kept, because most runs ask one server many times.
  func way(between ends: Way.Ends) -> Way {
    if let lastWay, lastWay.ends == ends { return lastWay }
    let way = Way(ends, profile: self)
    lastWay = way
    return way
  }

  /// Whether neither a proxy nor a Unix socket carries the URL.
  package func isDirect(to url: URL) -> Bool {
    unixSocket == nil
      && Proxy(for: url.origin, options: network, variables: defaults.proxies) == nil
  }
}
