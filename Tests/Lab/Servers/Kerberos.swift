import Foundation

/// A real key distribution centre, whose user `ada` may ask for tickets to `HTTP`, `other` and `rcmd`
/// on any host that was named.
package final class Kerberos: Sendable {
  private let environment: [String: String]
  private let daemon: Daemon

  package init(hosts: [String]) throws {
    let port = try Lab.freePort()
    let directory = try Scratch()
    let configuration = try directory.write(
      "krb5.conf",
      """
      [libdefaults]
      default_realm = LAB.EXAMPLE
      forwardable = true
      dns_lookup_kdc = false
      dns_canonicalize_hostname = false
      qualify_shortname = ""
      [realms]
      LAB.EXAMPLE = {
        kdc = 127.0.0.1:\(port)
        kdc_listen = 127.0.0.1:\(port)
        kdc_tcp_listen = 127.0.0.1:\(port)
        database_name = \(directory["principals"])
        key_stash_file = \(directory["stash"])
      }
      """)
    environment = ["KRB5_CONFIG": configuration, "KRB5_KDC_PROFILE": configuration]
    let inRealm = ["env"] + environment.map { "\($0)=\($1)" }
    try Command(inRealm, "kdb5_util", "create", "-s", "-P", "lab").check()
    let services = hosts.flatMap { host in ["HTTP", "other", "rcmd"].map { "\($0)/\(host)" } }
    var administration = Command(inRealm, "kadmin.local")
    let lines = ["addprinc -pw secret ada"] + services.map { "addprinc -randkey \($0)" }
    administration.input = .pipe(Data(lines.joined(separator: "\n") + "\n"))
    try administration.check()
    daemon = try Daemon(server: inRealm + ["krb5kdc", "-n"], ports: [port], log: directory["log"])
  }

  /// A new user who has logged in.
  package func client() throws -> Client {
    var client = try Client()
    client.environment.merge(environment) { $1 }
    client.environment["KRB5CCNAME"] = client.home["tickets"]
    try run(["kinit", "ada"], as: client, input: "secret\n")
    return client
  }

  /// The services, as `NAME/HOST`, to which the client's runs have asked for a ticket.
  package func services(askedBy client: Client) throws -> [String] {
    let listed = try run(["klist"], as: client).out.matches(of: #/(\S+/\S+?)@/#)
    return Set(listed.map { String($0.1) }).filter { !$0.hasPrefix("krbtgt/") }.sorted()
  }

  @discardableResult
  private func run(_ words: [String], as client: Client, input: String = "") throws -> Outcome {
    var command = Command(words)
    command.environment = client.environment
    command.input = .pipe(Data(input))
    return try command.check()
  }
}
