import Base
import Connect
import Curl
import HTTPDNS
import TLS

/// How the resolvers of one chain are reached, for requests with the same options.
///
/// A resolver is reached by the request's interface and proxy. It never gets the request's TLS
/// options, client certificate or `-k`.
package struct ResolverAccess {
  /// Two requests can share resolvers' connections and answers if their keys are equal.
  package struct Key: Equatable {
    fileprivate let options: DNSOptions
    fileprivate let family: IPAddress.Family?
    /// What `--resolve` gives the resolvers and their proxies.
    fileprivate let pins: [[IPAddress]?]
    fileprivate let healthScope: Bytes
    /// One for each resolver on the network.
    fileprivate let connections: [ConnectionKey]
  }

  let options: DNSOptions
  /// The only family to ask for, from `-4` or `-6`.
  let family: IPAddress.Family?
  private(set) var network: NetworkOptions
  let resolveTable: ResolveTable
  private let requestTrust: TrustOptions
  private let defaults: ConnectionDefaults

  package init(
    options: DNSOptions, network: NetworkOptions, resolveTable: ResolveTable,
    requestTrust: TrustOptions, defaults: ConnectionDefaults
  ) {
    self.options = options
    family = network.family
    self.network = network
    // `-4` and `-6` limit the question, and not the address at which a resolver is reached.
    self.network.family = nil
    self.resolveTable = resolveTable
    self.requestTrust = requestTrust
    self.defaults = defaults
  }

  package var key: Key {
    let networkKey = ConnectionKey.Network(network, unixSocket: nil)
    let connections = options.resolvers.compactMap { resolver -> ConnectionKey? in
      guard case .network(let provider) = resolver.kind else { return nil }
      let endpoint = provider.endpoint
      return ConnectionKey(
        origin: endpoint.origin, proxy: proxy(for: endpoint), network: networkKey,
        handshake: handshakeKey(for: resolver))
    }
    return Key(
      options: options, family: family, pins: pins, healthScope: healthScope,
      connections: connections)
  }

  private var pins: [[IPAddress]?] {
    options.resolvers.flatMap { resolver -> [Endpoint] in
      guard case .network(let provider) = resolver.kind else { return [] }
      return [provider.endpoint] + (provider.schedulingService.map { [$0.endpoint] } ?? [])
    }.flatMap { endpoint in
      [
        resolveTable.entry(for: Bytes(endpoint.host), port: endpoint.port, byWildcard: false)?
          .addresses,
        proxy(for: endpoint)?.pinnedAddresses(in: resolveTable),
      ]
    }
  }

  /// Health is recorded separately for each interface and proxy, because a resolver may be
  /// reachable through one and not another.
  var healthScope: Bytes {
    "\(network.interface ?? "") \(network.proxy ?? defaults.proxies.https ?? "")"
  }

  /// The proxy for a connection to the endpoint. UDP has none, but its retry over TCP has this one.
  func proxy(for endpoint: Endpoint) -> Proxy? {
    Proxy(for: endpoint.origin, options: network, variables: defaults.proxies)
  }

  func profile(for resolver: Resolver, policies: ResolverTrust) throws(Failure) -> ConnectionProfile
  {
    let trust = try policies.policy(for: trust(for: resolver), key: handshakeKey(for: resolver))
    return ConnectionProfile(
      network: network, resolveTable: resolveTable, tls: TLSOptions(), trust: trust,
      defaults: defaults)
  }

  private func handshakeKey(for resolver: Resolver) -> ConnectionKey.Handshake {
    ConnectionKey.Handshake(
      TLSOptions(), trust: trust(for: resolver), defaults: defaults.authorities)
  }

  /// As in curl, `--doh-url` takes the request's CAs, and `--doh-insecure` applies to it alone.
  private func trust(for resolver: Resolver) -> TrustOptions {
    var trust = TrustOptions()
    trust.caFile = resolver.certificateAuthorities
    if resolver.isDoHURL {
      trust.verifies = options.verifiesDoH
      trust.caFile = requestTrust.caFile
      trust.caDirectory = requestTrust.caDirectory
      trust.extraFiles = requestTrust.extraFiles
    }
    return trust
  }
}

extension Endpoint {
  /// libcurl connects for DNS over TCP and TLS too, and is given an HTTP or HTTPS URL for them.
  var origin: URL.Origin {
    URL.Origin(scheme: isSecure ? "https" : "http", host: Bytes(host), port: port)
  }
}
