/// The whole scene: a site on nginx, an honest dnsdist, and a hijacker.
package struct Network: Sendable {
  private static let instance = Result { try Network() }

  package let nginx: Nginx
  /// Knows nginx's hosts as 127.0.0.1. A test may add names of its own to its zone.
  package let dnsdist: Dnsdist
  package let hijacker: Hijacker

  /// Started on first use, for all tests, and gone when the process ends.
  package static func shared() throws -> Network { try instance.get() }

  package init() throws {
    nginx = try Nginx()
    dnsdist = try Dnsdist(Zone(nginx.certificates.mapValues { _ in ["127.0.0.1"] }))
    hijacker = try Hijacker(httpPort: nginx.httpPort, httpsPort: nginx.httpsPort)
  }

  /// Returns once the real servers have ended.
  package func stop() {
    nginx.stop()
    dnsdist.stop()
  }
}
