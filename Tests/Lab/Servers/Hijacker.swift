/// A DNS server that lies about every name, and the web server that it sends people to.
package struct Hijacker: Sendable {
  package static let address = "127.0.0.66"
  package static let page = "Buy now! This is not the site you asked for.\n"

  package let dns: DNSServer
  package let http: WebServer
  package let https: WebServer

  /// Takes the same ports as the site that it stands in for.
  package init(httpPort: Int, httpsPort: Int) throws {
    dns = try DNSServer(Self.lies())
    let certificate = try Certificate("ads.hijacker.example", issuer: nil)
    http = try WebServer(address: Self.address, port: httpPort) { _ in .text(Self.page) }
    https = try WebServer(tls: TLS(certificate), address: Self.address, port: httpsPort) { _ in
      .text(Self.page)
    }
  }

  /// For `--resolver` and `--baseline`.
  package var spec: String { "udp://\(dns.endpoint)" }

  static func lies() -> Zone { Zone(["*": [address]]) }
}
