import Base
import CCurl
import Curl
import TLS

/// A server to connect to, whichever of its addresses is tried.
struct Destination {
  let url: URL
  /// The URL's own, unless `--connect-to` or Alt-Svc says otherwise.
  var host: Bytes
  var port: Int
  var proxy: Proxy?
  let network: NetworkOptions
  let resolveTable: ResolveTable
  var trust: TrustPolicy
  /// The name to verify in place of the URL's.
  var verifyName: Bytes?
  /// libcurl would otherwise follow Alt-Svc by itself.
  var overridesAltSvc = false

  init(
    url: URL, network: NetworkOptions, trust: TrustPolicy, proxies: ProxyVariables,
    resolveTable: ResolveTable
  ) {
    self.resolveTable = resolveTable
    self.url = url
    self.network = network
    self.trust = trust
    host = url.host
    port = url.port
    proxy = Proxy(for: url, options: network, variables: proxies)
  }

  var isDiverted: Bool { host != url.host || port != url.port }

  /// What address health is kept under.
  var server: Bytes { "\(host.lowercased):\(port)" }

  var networkSettings: [CurlOption] {
    var settings = proxy.map { $0.settings + network.settings } ?? [CurlOption(CURLOPT_PROXY, "")]
    if let interface = network.interface {
      settings.append(CurlOption(CURLOPT_INTERFACE, interface))
    }
    return settings
  }

  func trustSettings(_ store: TrustStore) -> [CurlOption] {
    let options = trust.options
    var bundle = store.bundle
    var directory = store.directory
    // The spare is loaded by a hook that cannot tell a proxy's handshake from the server's.
    if proxy?.kind == .https, store.pem == nil { bundle = bundle ?? store.deferredBundle }
    // libcurl reuses a connection or a session only if its CA path is the same. A directory that
    // cannot exist keeps those apart that differ in ways that libcurl knows nothing of.
    for (applies, mark) in [
      (!options.sendsServerName, "no-sni"), (trust.needsFullHandshake, "full"),
    ] where applies {
      directory = directory.map { "\($0):/dev/null/\(mark)" } ?? "/dev/null/\(mark)"
    }
    var settings = [
      CurlOption(CURLOPT_SSL_VERIFYPEER, options.verifies),
      CurlOption(CURLOPT_SSL_VERIFYHOST, options.verifies && verifyName == nil ? 2 : 0),
      CurlOption(CURLOPT_CAINFO, bundle), CurlOption(CURLOPT_CAPATH, directory),
    ]
    if let pem = store.pem { settings.append(CurlOption(CURLOPT_CAINFO_BLOB, .blob(pem))) }
    if trust.needsFullHandshake { settings.append(CurlOption(CURLOPT_SSL_SESSIONID_CACHE, false)) }
    return settings
  }
}
