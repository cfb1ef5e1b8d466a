import Base
import Connect
import Curl
import HTTPDNS
import TLS

/// What is derived from a request's options, made once for all the requests that share them.
package final class PreparedOptions {
  let options: RequestOptions
  package let profile: ConnectionProfile
  private(set) lazy var curlOptions = options.curlOptions
  private(set) lazy var nameService = client.nameService(for: options, trust: profile.trust.options)
  /// Whether a login may take more than one request.
  let negotiatesLogin: Bool
  /// Whether a request leaves no state in its easy handle. A handle remembers how it logged in, and
  /// saves Alt-Svc entries only when it is freed.
  let allowsHandleReuse: Bool
  private let holdsHandshakes: Bool
  private unowned let client: Client
  private var lastRouted: (destination: Destination, isFirstHost: Bool, route: Route)?

  init(_ options: RequestOptions, trust: TrustPolicy, client: Client) {
    self.options = options
    self.client = client
    // QUIC's handshake cannot be held, and a connection that is closed unused would block a single port.
    holdsHandshakes =
      options.overlapsLookup && !options.asksForHTTP3 && !options.socketOptions.sharesLocalPort
    negotiatesLogin = options.negotiatesLogin
    allowsHandleReuse =
      !negotiatesLogin && !options.usesNetrc && options.altSvcFile == nil
      && options.httpCache == nil
    profile = ConnectionProfile(
      network: options.network, unixSocket: options.unixSocket, resolveTable: options.resolveTable,
      tls: options.tls, trust: trust, defaults: client.defaults)
  }

  /// The last one is kept, because most runs ask one server many times.
  func route(to destination: Destination, isFirstHost: Bool) throws(Failure) -> Route {
    if let lastRouted, lastRouted.isFirstHost == isFirstHost,
      lastRouted.destination.goesSameWay(as: destination)
    {
      return lastRouted.route
    }
    let route = try client.router.route(to: destination, options: options, isFirstHost: isFirstHost)
    lastRouted = (destination, isFirstHost, route)
    return route
  }

  /// What the search for the destination's addresses may do.
  func rules(for destination: Destination) -> FallbackState.Rules {
    var rules = FallbackState.Rules(
      isVerified: destination.isVerified, fallsBack: options.dns.fallsBack,
      allowsExpired: options.dns.allowsExpired,
      // SOCKS4 can carry only IPv4 addresses.
      family: destination.proxy?.kind == .socks4 ? .v4 : options.network.family)
    rules.believesSystem = options.dns.believesSystem || destination.isTunnel
    rules.connectLimit = [options.connectTimeout, options.maxTime].compactMap { $0 }.min()
    rules.holdsHandshake = holdsHandshakes && !destination.offersHTTP3
    return rules
  }
}

extension Hop {
  /// The server to connect to. `--connect-to` can change it, and otherwise an Alt-Svc entry can.
  func destination(for prepared: PreparedOptions) -> Destination {
    let altSvcFile = prepared.options.altSvcFile
    let isPinned = isOnFirstHost && !prepared.options.pin.isEmpty
    let server = connectToTarget(in: prepared.options)
    var alternative: AltSvcFile.Alternative?
    if server == nil, !isPinned, let file = altSvcFile {
      let takesHTTP3 =
        prepared.options.chosenHTTPVersion == nil && Libcurl.features.contains("HTTP3")
        && prepared.profile.isDirect(to: url)
      alternative = AltSvcFile(at: file).alternative(to: url, takesHTTP3: takesHTTP3)
    }
    return Destination(
      url: url, server: server ?? alternative?.server, profile: prepared.profile,
      verifyName: isOnFirstHost ? prepared.profile.trust.options.verifyName : nil,
      overridesAltSvc: altSvcFile != nil, offersHTTP3: alternative?.isHTTP3 == true)
  }

  /// Where the first `--connect-to` rule that applies sends the hop.
  func connectToTarget(in options: RequestOptions) -> (host: Bytes, port: Int)? {
    options.connectTo.lazy.compactMap { $0.target(for: url) }.first
  }
}
