import Base
import Curl

/// How the requests for one origin reach its server. The `Destination`s of URLs that follow one another
/// share it, so that the proxy and the key are worked out once.
final class Way {
  /// All that it follows from, besides the profile.
  struct Ends: Equatable {
    let origin: URL.Origin
    let host: Bytes
    let port: Int
    let isTunnel: Bool
    let checksHostName: Bool
  }

  let ends: Ends
  let proxy: Proxy?
  let key: ConnectionKey
  /// `host:port`, under which its pin and the health of its addresses are kept.
  let server: Bytes

  init(_ ends: Ends, profile: ConnectionProfile) {
    self.ends = ends
    let origin = ends.origin
    let proxied =
      ends.isTunnel ? URL.Origin(scheme: "https", host: origin.host, port: origin.port) : origin
    proxy =
      profile.unixSocket == nil
      ? Proxy(for: proxied, options: profile.network, variables: profile.defaults.proxies) : nil
    key = ConnectionKey(
      origin: origin, server: (ends.host, ends.port), proxy: proxy, network: profile.networkKey,
      handshake: profile.handshakeKey, checksHostName: ends.checksHostName)
    server = "\(ends.host.lowercased):\(ends.port)"
  }
}
