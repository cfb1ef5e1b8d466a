import Base
import Connect
import Curl
import IPDirect
import TLS

/// All that one operation's options and environment say about its connections, whichever hosts they go
/// to.
///
/// Two calls share a `Transport` only if these are equal. libcurl's own rules for reusing a connection
/// are not relied on, since they compare files by their paths and leave some options out.
package struct ConnectionSetup: Equatable {
  private let network: ConnectionKey.Network
  private let handshake: ConnectionKey.Handshake
  private let socketOptions: SocketOptions
  private let options: [CurlOption]
  private let proxies: [Bytes?]
  /// It is sent with CONNECT, and a proxy may decide by it.
  private let userAgentAtProxy: Bytes?
  private let proxyVariables: ProxyVariables
  /// libcurl reuses a connection to a proxy by its name.
  private let proxyPins: [[IPAddress]?]
  /// A socket's file, the default CAs, and the files in the user's own directories of CAs.
  private let files: [FileReference?]

  package init(_ request: RequestOptions, trust: TrustOptions, defaults: ConnectionDefaults) {
    let route = request.network
    network = ConnectionKey.Network(route, unixSocket: request.unixSocket)
    handshake = ConnectionKey.Handshake(request.tls, trust: trust, defaults: defaults.authorities)
    socketOptions = request.socketOptions
    options = request.passThrough.filter { !$0.leavesConnection }
    proxies = [
      route.proxy, route.preProxy, "\(route.proxyScheme.rawValue) \(route.httpsProxyType ?? 0)",
    ]
    proxyVariables = defaults.proxies
    let hasProxy = route.proxy?.isEmpty == false || defaults.proxies.nameAnyProxy
    userAgentAtProxy = hasProxy ? request.userAgent : nil
    proxyPins = ["http", "https"].map { scheme in
      Proxy(
        for: URL.Origin(scheme: scheme, host: "", port: 0), options: route,
        variables: defaults.proxies)?
        .pinnedAddresses(in: request.resolveTable)
    }
    var paths = [trust.caDirectory, route.proxyCADirectory, defaults.authorities.ownDirectory]
      .flatMap { $0?.fields(":") ?? [] }.flatMap { directory in
        FileSystem.names(in: directory).map { directory + "/" + $0 }
      }
    if case .path(let path) = request.unixSocket { paths.append(path) }
    files = defaults.authorities.files + paths.map(FileReference.init)
  }
}
