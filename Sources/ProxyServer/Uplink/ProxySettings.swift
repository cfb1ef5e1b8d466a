import Base
import Connect
import Curl
import HTTPDNS
import IPDirect
import TLS

/// What the flags ask of the proxy.
package struct ProxySettings {
  /// A program may have no time limit of its own.
  private static let defaultConnectTimeout: Seconds = 30

  private(set) var options: RequestOptions
  let trust: TrustPolicy
  private(set) var environment: Environment
  /// From `--proxy-header`.
  let proxyHeaders: [Bytes]

  /// Of a request's options it takes only those that say how to reach a host, and of the trust
  /// options only the CAs.
  package init(
    options given: RequestOptions, trust: TrustOptions, proxyHeaders: [Bytes],
    environment: Environment
  ) throws(Failure) {
    options = given.forHandshakes(within: given.connectTimeout ?? Self.defaultConnectTimeout)
    options.dns.reusesDenials = false
    self.trust = try TrustPolicy(trust.authorities)
    self.proxyHeaders = proxyHeaders
    self.environment = environment
  }

  package var dns: DNSOptions { options.dns }
  package var network: NetworkOptions { options.network }

  /// Whether whoever uses the proxy spends something of the user's: an upstream login, or a resolver's account.
  var holdsSecrets: Bool {
    let proxies =
      [network.proxy, network.preProxy] + ProxyVariables.proxyNames.map { environment[$0] }
    return dns.resolvers.contains(where: \.hasAccount)
      || proxies.contains { $0?.includes("@") == true }
      || network.hasProxyLogin || proxyHeaders.contains(where: \.headerName.namesSecret)
  }

  /// The files of the `hosts` resolvers.
  var hostsFiles: [Bytes] {
    dns.resolvers.compactMap(\.hostsFile?.path).filter {
      FileSystem.status(of: $0)?.isRegular == true
    }
  }

  /// Reads those files again. One that cannot be read keeps its earlier lines.
  mutating func rereadHostsFiles(warn: (String) -> Void) {
    let paths = hostsFiles
    for (index, resolver) in dns.resolvers.enumerated() {
      guard let path = resolver.hostsFile?.path, paths.contains(path) else { continue }
      do {
        let file = try HostsFile(reading: path)
        if file.warnings != resolver.hostsFile?.warnings { file.warnings.forEach(warn) }
        options.dns.resolvers[index].kind = .hosts(file)
      } catch {
        warn(error.message)
      }
    }
  }

  /// Drops each upstream proxy that is this proxy itself, as after `export https_proxy` in a profile.
  mutating func dropUpstreamProxies(atOwnPort port: Int, warn: (String) -> Void) {
    func isDropped(_ proxy: Bytes?, from origin: String) -> Bool {
      guard let proxy, let url = try? URL(proxy), url.explicitPort ?? 1080 == port,
        Self.isOwnAddress(url.host)
      else { return false }
      warn("\(origin) names this proxy itself, so it is not used")
      return true
    }
    for name in ProxyVariables.proxyNames
    where isDropped(environment[name], from: name) {
      environment.set(name, to: nil)
    }
    if isDropped(options.network.proxy, from: "--proxy") {
      options.network.proxy = nil
    }
  }

  private static func isOwnAddress(_ host: Bytes) -> Bool {
    if (try? Hostname(host))?.isWithin("localhost") == true { return true }
    let addresses =
      IPAddress(host).map { [$0] } ?? (try? SystemResolver.addresses(of: host, family: nil).get())
    return addresses?.contains { $0.isUnspecified || $0.octets.suffix(4) == [127, 0, 0, 1] } == true
  }
}
