import Foundation

/// A real dnsdist in front of a zone, which so records what dnsdist was asked.
package final class Dnsdist: Sendable {
  package enum Transport: CaseIterable, Sendable { case https, tls, udp, tcp }

  package let zone: Zone
  package let plainPort: Int
  package let tlsPort: Int
  package let httpsPort: Int
  private let daemon: Daemon

  package init(_ zone: Zone) throws {
    self.zone = zone
    (plainPort, tlsPort, httpsPort) = (try Lab.freePort(), try Lab.freePort(), try Lab.freePort())
    let keys = "'\(Certificate.resolver.file)', '\(Certificate.resolver.keyFile)'"
    let directory = try Scratch()
    let configuration = try directory.write(
      "dnsdist.conf",
      """
      -- Otherwise dnsdist asks its maker's servers about security updates.
      setSecurityPollSuffix('')
      setLocal('127.0.0.1:\(plainPort)')
      addTLSLocal('127.0.0.1:\(tlsPort)', \(keys))
      addDOHLocal('127.0.0.1:\(httpsPort)', \(keys), '/dns-query')
      newServer({address = '\(try DNSServer(zone).endpoint)'}):setUp()
      """)
    daemon = try Daemon(
      server: ["dnsdist", "--supervised", "--disable-syslog", "-C", configuration],
      ports: [plainPort, tlsPort, httpsPort], log: directory["log"])
  }

  /// For `--resolver`.
  package func spec(_ transport: Transport = .https) -> String {
    let trust = "address=127.0.0.1,cacert=\(Certificate.authority.file)"
    switch transport {
    case .https: return "https://dns.lab.example:\(httpsPort)/dns-query,\(trust)"
    case .tls: return "tls://dns.lab.example:\(tlsPort),\(trust)"
    case .udp, .tcp: return "\(transport)://127.0.0.1:\(plainPort)"
    }
  }

  /// For `--doh-url`.
  package var dohURL: String { "https://127.0.0.1:\(httpsPort)/dns-query" }

  package func stop() { daemon.stop() }
}
