import Foundation

/// A real unbound that asks no server but one of the lab's.
///
/// | Name under `lab.example` | Reply |
/// | --- | --- |
/// | `good` | 127.0.0.1 |
/// | `alias` | Two CNAMEs, and then `good`'s address |
/// | `dangling` | A CNAME to a name without an address |
/// | `x.child` | A referral |
/// | `filtered` | `0.0.0.0` and `::` |
/// | any other | NXDOMAIN |
///
/// `keyless.example` gets SERVFAIL, with the extended error of a missing DNSSEC key.
package final class Unbound: Sendable {
  package let port: Int
  private let daemon: Daemon

  package init() throws {
    port = try Lab.freePort()
    let directory = try Scratch()
    let start =
      "@ 600 SOA ns.lab.example. lab.lab.example. 1 600 600 600 600\n@ 600 NS ns.lab.example."
    let records = [
      "good A 127.0.0.1", "alias CNAME middle", "middle CNAME good", "dangling CNAME bare",
      "bare TXT none", "child NS ns.elsewhere.example.",
    ]
    let zone = try directory.write("zone", ([start] + records).joined(separator: "\n") + "\n")
    let unsigned = try DNSServer()
    let configuration = try directory.write(
      "unbound.conf",
      """
      server:
        interface: 127.0.0.1@\(port)
        do-daemonize: no
        username: ""
        chroot: ""
        pidfile: ""
        use-syslog: no
        directory: "\(directory.path)"
        ede: yes
        do-not-query-localhost: no
        val-log-level: 2
        local-zone: "." refuse
        local-zone: "lab.example." transparent
        local-zone: "keyless.example." transparent
        local-zone: "filtered.lab.example." always_null
        trust-anchor-signaling: no
        trust-anchor: "keyless.example. DS 1 13 2 \(String(repeating: "0", count: 64))"
      auth-zone:
        name: "lab.example."
        zonefile: "\(zone)"
        for-upstream: no
      forward-zone:
        name: "."
        forward-addr: 127.0.0.1@\(unsigned.port)
      """)
    daemon = try Daemon(
      server: ["unbound", "-d", "-c", configuration], ports: [port], log: directory["log"])
    // Its port is open before its zone is loaded, and a query that waits counts against a resolver.
    guard try eventually({ try directory.read("log").text.contains("start of service") }) else {
      throw LabError("unbound did not begin to serve")
    }
  }

  /// For `--resolver`.
  package var spec: String { "udp://127.0.0.1:\(port),name=unbound" }

  package func stop() { daemon.stop() }
}
