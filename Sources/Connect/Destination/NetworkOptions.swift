import Base
import CCurl
import Curl

/// How packets leave this machine, for a request and for its resolvers alike.
package struct NetworkOptions {
  /// `nil` leaves it to the environment; empty is none.
  package var proxy: Bytes?
  /// For a proxy given without a scheme.
  package var proxyScheme = Proxy.Kind.http
  package var preProxy: Bytes?
  package var noProxy: Bytes?
  /// `USER:PASSWORD` for the proxy; empty is none.
  package var proxyLogin: Bytes?
  package var proxyAuthMethods: AuthMethods = []
  /// `--proxy-cacert` and `--proxy-capath`.
  package var proxyCAFile: Bytes?
  package var proxyCADirectory: Bytes?
  /// `--proxy-ca-native`.
  package var addsSystemAuthoritiesForProxy = false
  /// libcurl's proxy type for an HTTPS proxy that is offered HTTP/2 or HTTP/3.
  package var httpsProxyType: Int?
  /// The proxy options that only libcurl needs to know of.
  package var proxyPassThrough: [CurlOption] = []
  package var interface: Bytes?
  /// From `-4` and `-6`.
  package var family: IPAddress.Family?

  package init() {}

  /// Whether a flag logs in to the proxy, by a password, a ticket or a certificate.
  package var hasProxyLogin: Bool {
    proxyLogin?.isEmpty == false || !proxyAuthMethods.isEmpty
      || proxyPassThrough.contains { $0.id == CURLOPT_PROXY_SSLCERT }
  }

  /// The options for a connection that goes through a proxy, whichever proxy that is.
  package var proxyCurlOptions: [CurlOption] {
    var options = proxyPassThrough
    options.add(CURLOPT_PROXYUSERPWD, text: proxyLogin)
    options.add(CURLOPT_PROXY_CAINFO, file: proxyCAFile)
    options.add(CURLOPT_PROXY_CAPATH, file: proxyCADirectory)
    options.add(
      CURLOPT_PROXYAUTH, number: proxyAuthMethods.isEmpty ? nil : proxyAuthMethods.rawValue)
    return options
  }
}

/// A Unix socket that takes the place of the server's address.
package enum UnixSocket: Equatable {
  case path(Bytes)
  case abstract(name: Bytes)

  package var curlOption: CurlOption {
    switch self {
    case .path(let path): CurlOption(CURLOPT_UNIX_SOCKET_PATH, .file(path))
    case .abstract(let name): CurlOption(CURLOPT_ABSTRACT_UNIX_SOCKET, name)
    }
  }
}
