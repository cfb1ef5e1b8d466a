import Foundation

/// A real Apache with HTTP/2, which answers an upload before it has read it. It also takes HTTP/2
/// without TLS. `/private` demands a login that nobody has.
package struct Apache: Sendable {
  /// What it serves.
  package let files: Scratch
  private let host = Lab.uniqueName()
  private let plainPort: Int
  private let securePort: Int
  private let daemon: Daemon

  package init() throws {
    let directory = try Scratch()
    files = try Scratch()
    plainPort = try Lab.freePort()
    securePort = try Lab.freePort()
    let modules = [
      "mpm_event", "auth_basic", "authn_core", "authn_file", "authz_core", "authz_user", "ssl",
      "http2",
    ].map { "LoadModule \($0)_module /usr/lib/apache2/modules/mod_\($0).so" }
    let configuration = try directory.write(
      "conf",
      """
      \(modules.joined(separator: "\n"))
      ServerName \(host)
      PidFile pid
      DefaultRuntimeDir \(directory.path)
      ErrorLog /dev/stderr
      Listen 127.0.0.1:\(plainPort)
      Listen 127.0.0.1:\(securePort)
      Protocols h2 h2c http/1.1
      H2Direct on
      DocumentRoot \(files.path)
      <Location /private>
        AuthType Basic
        AuthName lab
        AuthUserFile /dev/null
        Require valid-user
      </Location>
      <VirtualHost *:\(securePort)>
        SSLEngine on
        SSLCertificateFile \(Certificate.valid.file)
        SSLCertificateKeyFile \(Certificate.valid.keyFile)
      </VirtualHost>
      """)
    // As root it would change to a user who cannot read the files, so it is given another number.
    let asUser = geteuid() == 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : []
    daemon = try Daemon(
      server: asUser + ["apache2", "-X", "-d", directory.path, "-f", configuration],
      ports: [plainPort, securePort], log: directory["log"])
  }

  package func url(_ path: String, secure: Bool = true) -> String {
    secure ? "https://\(host):\(securePort)\(path)" : "http://\(host):\(plainPort)\(path)"
  }

  package func stop() { daemon.stop() }
}
