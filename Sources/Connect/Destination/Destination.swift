import Base
import CCurl
import Curl
import TLS

/// A server to connect to and the way to it, whichever of its addresses is tried. It never changes,
/// and is a class because every layer of a hop holds it.
package final class Destination {
  package let url: URL
  /// The URL's own, unless `--connect-to` or Alt-Svc names another.
  package let host: Bytes
  package let port: Int
  package let profile: ConnectionProfile
  /// The name that ipcurl verifies in place of the URL's.
  package let verifyName: Bytes?
  /// Set under `--alt-svc`. libcurl would otherwise follow an entry itself, by system DNS.
  package let overridesAltSvc: Bool
  /// An Alt-Svc entry says that the server speaks HTTP/3.
  package let offersHTTP3: Bool
  /// Another program's bytes will pass untouched. Whatever the URL's scheme, it takes the proxy for
  /// HTTPS, and a tunnel through it.
  package let isTunnel: Bool
  private let way: Way

  package init(
    url: URL, server: (host: Bytes, port: Int)? = nil, profile: ConnectionProfile,
    verifyName: Bytes? = nil, overridesAltSvc: Bool = false, offersHTTP3: Bool = false,
    isTunnel: Bool = false
  ) {
    self.isTunnel = isTunnel
    self.offersHTTP3 = offersHTTP3
    self.url = url
    host = server?.host ?? url.host
    port = server?.port ?? url.port
    self.profile = profile
    self.verifyName = verifyName
    self.overridesAltSvc = overridesAltSvc
    way = profile.way(
      between: Way.Ends(
        origin: url.origin, host: host, port: port, isTunnel: isTunnel,
        checksHostName: verifyName == nil))
  }

  package var proxy: Proxy? { way.proxy }
  var key: ConnectionKey { way.key }
  var server: Bytes { way.server }
  package var trust: TrustPolicy { profile.trust }

  /// Whether a connection to one can serve the other.
  package func hasSameKey(as other: Destination) -> Bool {
    goesSameWay(as: other) || key == other.key
  }

  /// Whether the two are known to differ in nothing but the rest of their URLs.
  package func goesSameWay(as other: Destination) -> Bool { way === other.way }

  /// HTTPS with certificate verification on.
  package var isVerified: Bool { url.isHTTPS && trust.options.verifies }

  /// Whether the connection goes to another host or port than the URL's.
  package var isDiverted: Bool { host != url.host || port != url.port }

  /// That host and port, for a report.
  package var diversion: String? { isDiverted ? "\(host):\(port)" : nil }

  /// The CAs for an HTTPS proxy, if they include the system's. libcurl may not know where those are,
  /// or would parse their whole bundle for each connection.
  var proxyStore: TrustStore? {
    guard proxy?.kind == .https else { return nil }
    let network = profile.network
    let system = profile.defaults.authorities.builtInStore
    guard network.proxyCAFile != nil || network.proxyCADirectory != nil else { return system }
    guard network.proxyCAFile == nil || network.addsSystemAuthoritiesForProxy else { return nil }
    var store = TrustStore(bundle: network.proxyCAFile, directory: network.proxyCADirectory)
    store.add(system: system)
    return store
  }

  /// The options for the proxy, the interface, the family and the Unix socket.
  var networkOptions: [CurlOption] {
    let network = profile.network
    var options =
      proxy.map { $0.curlOptions + network.proxyCurlOptions } ?? [CurlOption(CURLOPT_PROXY, "")]
    if let store = proxyStore {
      options += [
        CurlOption(CURLOPT_PROXY_CAINFO, store.bundle),
        CurlOption(CURLOPT_PROXY_CAPATH, store.directory),
      ]
    }
    if isTunnel { options.append(CurlOption(CURLOPT_HTTPPROXYTUNNEL, true)) }
    options.add(CURLOPT_INTERFACE, text: network.interface)
    let family = network.family.map { Int($0 == .v4 ? CURL_IPRESOLVE_V4 : CURL_IPRESOLVE_V6) }
    options.add(CURLOPT_IPRESOLVE, number: family)
    if let socket = profile.unixSocket { options.append(socket.curlOption) }
    return options
  }

  /// The options for the handshake with the server. `markers` are from `ConnectionMarkers`.
  func handshakeOptions(_ store: TrustStore, markers: [Bytes]) -> [CurlOption] {
    let trust = trust.options
    let directories = (store.directory.map { [$0] } ?? []) + markers
    var options = (trust.appliesATS ? profile.tls.limitedToATS : profile.tls).curlOptions
    options += [
      CurlOption(CURLOPT_SSL_VERIFYPEER, trust.verifies),
      CurlOption(CURLOPT_SSL_VERIFYHOST, trust.verifies && verifyName == nil ? 2 : 0),
      CurlOption(CURLOPT_CAINFO, store.bundle),
      CurlOption(CURLOPT_CAPATH, directories.isEmpty ? nil : directories.joined(by: ":")),
    ]
    if let pem = store.pem { options.append(CurlOption(CURLOPT_CAINFO_BLOB, .blob(pem))) }
    if trust.needsFullHandshake { options.append(CurlOption(CURLOPT_SSL_SESSIONID_CACHE, false)) }
    return options
  }
}
