import Foundation

/// A real Apache with HTTP/2, which answers an upload before it has read it. It also takes HTTP/2
/// without TLS, and is an HTTPS proxy too. `/private` demands a login that nobody has.
package struct Apache: Sendable {
  /// What it serves.
  package let files: Scratch
  package let proxyURL: String
  private let host = Lab.uniqueName()
  private let plainPort: Int
  private let securePort: Int
  private let daemon: Daemon

  package init() throws {
    let directory = try Scratch()
    files = try Scratch()
    plainPort = try Lab.freePort()
    securePort = try Lab.freePort()
    let proxyPort = try Lab.freePort()
    proxyURL = "https://127.0.0.1:\(proxyPort)"
    let modules = [
      "mpm_event", "auth_basic", "authn_core", "authn_file", "authz_core", "authz_user", "ssl",
      "http2", "proxy", "proxy_connect",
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
      Listen 127.0.0.1:\(proxyPort)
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
      <VirtualHost *:\(proxyPort)>
        SSLEngine on
        SSLCertificateFile \(Certificate.resolver.file)
        SSLCertificateKeyFile \(Certificate.resolver.keyFile)
        ProxyRequests on
        AllowCONNECT 1024-65535
      </VirtualHost>
      """)
    daemon = try Daemon(
      server: Self.withoutRoot + ["apache2", "-X", "-d", directory.path, "-f", configuration],
      ports: [plainPort, securePort], log: directory["log"])
  }

  /// As root it would change to a user who cannot read the files, so it is started as another who can.
  private static var withoutRoot: [String] {
    guard geteuid() == 0 else { return [] }
    let renamed = ["unshare", "--map-user=1000", "--map-group=1000"]
    guard (try? Command(renamed, "true").check()) == nil else { return renamed }
    // A chroot allows no user namespace.
    return ["setpriv", "--reuid=1000", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
  }

  package func url(_ path: String, secure: Bool = true) -> String {
    secure ? "https://\(host):\(securePort)\(path)" : "http://\(host):\(plainPort)\(path)"
  }

  package func stop() { daemon.stop() }
}
