import Base
import CCurl
import Curl

/// The proxy for one URL. libcurl cannot be asked beforehand whether it would use one, so we
/// decide by its rules and tell it.
package struct Proxy: Equatable, CustomStringConvertible {
  /// The raw values are libcurl's proxy types.
  package enum Kind: Int, Sendable {
    case http = 0
    case http10 = 1
    case https = 2
    case socks4 = 4
    case socks5 = 5
    case socks4a = 6
    case socks5h = 7
  }

  /// As it was given, with any login.
  package let text: Bytes
  /// libcurl's proxy type.
  private let type: Int
  private let preProxy: Bytes?
  /// `nil` if it is malformed.
  private let url: URL?
  package let kind: Kind

  /// `nil` if the target is reached without a proxy.
  package init?(for target: URL.Origin, options: NetworkOptions, variables: ProxyVariables) {
    let preProxy = options.preProxy.flatMap { $0.isEmpty ? nil : $0 }
    let chosen =
      options.proxy ?? preProxy
      ?? (target.isHTTPS ? variables.https : variables.http)
    guard let chosen, !chosen.isEmpty else { return nil }
    let exceptions = options.noProxy ?? variables.exceptions
    guard !Self.exempts(exceptions, host: target.host) else { return nil }
    text = chosen
    self.preProxy = options.proxy == nil ? nil : preProxy
    url = Self.parse(chosen)
    kind =
      switch url?.scheme {
      case "https": .https
      case "socks", "socks4": .socks4
      case "socks4a": .socks4a
      case "socks5": .socks5
      case "socks5h": .socks5h
      default: options.proxyScheme
      }
    type = (kind == .https ? options.httpsProxyType : nil) ?? options.proxyScheme.rawValue
  }

  /// An `@` after the host shows that a password has an unescaped `/`, `?` or `#`, and that what was
  /// taken for the host and the port is part of the login. A Unix socket's path follows `localhost`.
  private static func parse(_ text: Bytes) -> URL? {
    guard let url = try? URL(text) else { return nil }
    guard text.includes("@"), url.host != "localhost" else { return url }
    return [url.path, url.query, url.fragment].contains { $0?.includes("@") == true } ? nil : url
  }

  /// libcurl's own error would quote the proxy, with its password.
  func checkSyntax() throws(Failure) {
    guard url == nil || preProxy.map({ Self.parse($0) == nil }) == true else { return }
    throw Failure(
      .couldNotResolveProxy,
      "Unsupported proxy syntax: it is not a URL or HOST:PORT. In a login, write"
        + " / as %2F, ? as %3F and # as %23")
  }

  package static func == (left: Proxy, right: Proxy) -> Bool {
    left.text == right.text && left.type == right.type && left.preProxy == right.preProxy
  }

  /// Whether the proxy is given the server's name, and looks it up itself.
  package var resolvesNames: Bool { kind != .socks4 && kind != .socks5 }

  /// Whether it speaks HTTP, and so can be given whole requests.
  package var takesRequests: Bool { kind == .http || kind == .http10 || kind == .https }

  /// `USER:PASSWORD` from its URL, still percent-encoded.
  package var login: Bytes? {
    guard let url, url.hasCredentials else { return nil }
    return "\(url.user ?? ""):\(url.password ?? "")"
  }

  private var port: Int { url?.explicitPort ?? (kind == .https ? 443 : 1080) }

  /// Without credentials.
  package var description: String { url.map { "\($0.host):\(port)" } ?? "(unreadable)" }

  /// The addresses that `--resolve` gives the proxy itself.
  package func pinnedAddresses(in table: ResolveTable) -> [IPAddress]? {
    url.flatMap { table.entry(for: $0.host, port: port)?.addresses }
  }

  /// The proxy's own entry in `--resolve`, as libcurl takes it.
  func pin(from table: ResolveTable) -> Bytes? {
    guard let host = url?.host, url?.address == nil,
      let addresses = table.addresses(of: host, port: port)
    else { return nil }
    return "\(host):\(port):\(addresses.map(\.bracketed).joined(separator: ","))"
  }

  package var curlOptions: [CurlOption] {
    [
      CurlOption(CURLOPT_PROXY, text), CurlOption(CURLOPT_PROXYTYPE, type),
      CurlOption(CURLOPT_PRE_PROXY, preProxy), CurlOption(CURLOPT_NOPROXY, ""),
      // libcurl's versions disagree on the default.
      CurlOption(CURLOPT_PROXYPORT, url?.explicitPort == nil && preProxy == nil ? port : 0),
    ]
  }

  /// `no_proxy`: domains with all below them, addresses and networks, or a lone `*`.
  private static func exempts(_ list: Bytes, host: Bytes) -> Bool {
    if list == "*" { return true }
    let entries = list.replacing(",", with: " ").words
    if let address = IPAddress(host) {
      return entries.contains { Subnet($0)?.contains(address) == true }
    }
    let name = (host.removingSuffix(".") ?? host).lowercased
    return entries.contains { entry in
      let bare = entry.removingPrefix(".") ?? entry
      let domain = (bare.removingSuffix(".") ?? bare).lowercased
      return name == domain || name.hasSuffix("." + domain)
    }
  }
}
