import Base

/// A public RFC 8484 service that needs no account, and is reached without system DNS.
struct Preset: Sendable {
  static let alidns = Preset(
    name: "alidns", host: "dns.alidns.com",
    addresses: ["223.5.5.5", "223.6.6.6", "2400:3200::1", "2400:3200:baba::1"])
  static let cloudflare = Preset(
    name: "cloudflare", host: "cloudflare-dns.com",
    addresses: ["1.1.1.1", "1.0.0.1", "2606:4700:4700::1111", "2606:4700:4700::1001"])
  static let dnspod = Preset(
    name: "dnspod", host: "doh.pub", addresses: ["1.12.12.12", "120.53.53.53"])
  static let google = Preset(
    name: "google", host: "dns.google",
    addresses: ["8.8.8.8", "8.8.4.4", "2001:4860:4860::8888", "2001:4860:4860::8844"])

  /// The default chain. It alternates between mainland China and the rest of the world.
  static let all = [alidns, cloudflare, dnspod, google]
  static let path: Bytes = "/dns-query"

  let name: String
  /// The name that its certificate is for.
  let host: String
  let addresses: [Bytes]

  /// The built-in addresses for that host, if it is a preset's.
  static func servers(of host: String) -> [Endpoint.Server] {
    all.first { $0.host == host }?.endpoint.servers ?? []
  }

  var endpoint: Endpoint { Endpoint(httpsHost: host, addresses: addresses) }
}
