/// Stand-ins for `/etc/resolv.conf` and `/etc/hosts`, with a system DNS server of their own.
/// Needs `Lab.isIsolated`.
package struct SystemFiles: Sendable {
  /// What system DNS answers from.
  package let zone: Zone
  private let directory: Scratch

  /// - Parameters:
  ///   - settings: Further lines of `resolv.conf`.
  ///   - hosts: Further lines of `hosts`.
  package init(_ zone: Zone, settings: String = "", hosts: String = "") throws {
    let number = Lab.nextNumber()
    let address = "127.53.\(number / 250 % 250).\(1 + number % 250)"
    self.zone = try DNSServer(zone, address: address, port: 53).zone
    directory = try Scratch()
    try directory.write("resolv.conf", "nameserver \(address)\n\(settings)\n")
    try directory.write("hosts", "127.0.0.1 localhost\n\(hosts)\n")
  }

  /// What is written into this file is seen at once in `/etc/hosts`.
  package var hostsFile: String { directory["hosts"] }

  /// The same user, whose runs alone see these files.
  package func applied(to client: Client) -> Client {
    // Nothing can be mounted on the files that `scripts/isolate` has mounted and removed.
    let script = """
      umount /etc/resolv.conf /etc/hosts &&
      mount --bind "$1/resolv.conf" /etc/resolv.conf && mount --bind "$1/hosts" /etc/hosts &&
      shift && exec "$@"
      """
    var client = client
    client.program =
      ["unshare", "--mount", "sh", "-c", script, "sh", directory.path] + client.program
    return client
  }
}
