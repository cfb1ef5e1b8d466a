import Base
import Connect
import Curl
import Resolve
import TLS

/// What may outlast a command: the loop with its open connections, the TLS sessions, the pins, and
/// the resolvers' answers.
///
/// Cookies, HSTS hosts and the log are in a `Client`, and it serves one client at a time. Each
/// `NameService` keeps the proxy and the CAs that it was made with, and serves only requests that
/// have the same. Whoever runs commands owns the transport. Two share nothing but the caches on
/// disk, so `--compare` makes one for each sample.
package final class Transport {
  package let loop: EventLoop
  let dialer: Dialer
  /// It serves one command after another, so a connection may be older than the command that uses it.
  let isKept: Bool
  /// When the first of the sites' certificates expires, in seconds since 1970. A connection or a resumed
  /// session would outlast that. It is recorded only if the transport `isKept`.
  package private(set) var firstCertificateExpiry = Int.max
  /// `MachineState.network`, if the owner knows it already.
  package var network: String?
  /// Called when a request has been lost to a connection that an earlier command opened.
  package var inheritedConnectionDied: (() -> Void)?
  private let system: SystemLookups
  private let resolverTrust: ResolverTrust
  private let isolatesClients: Bool
  private var share: ShareHandle?
  private var nameServices: [(key: ResolverAccess.Key, service: NameService)] = []

  /// - Parameters:
  ///   - parallelism: The most transfers that will run at once.
  ///   - isolatesClients: A client inherits the connections to resolvers, but no connection to a
  ///     site and no TLS session with one.
  package init(
    parallelism: Int = 1, resolverTrust: ResolverTrust = ResolverTrust(),
    isolatesClients: Bool = false, isKept: Bool = false
  ) {
    self.isKept = isKept
    self.isolatesClients = isolatesClients
    loop = EventLoop(idleConnections: 2 * parallelism + 8)
    system = SystemLookups(loop: loop)
    dialer = Dialer(loop: loop, translator: NAT64(system: system))
    self.resolverTrust = resolverTrust
  }

  /// Drops the answers in memory, so that the next request reads the disk or asks again.
  package func forgetAnswers() {
    system.forgetAnswers()
    for entry in nameServices { entry.service.forgetAnswers() }
  }

  /// Waits for the refreshes of `--allow-expired`, and ends all other lookups.
  func finishLookups() {
    loop.run { !nameServices.contains(where: \.service.hasPendingRefresh) }
    abandonLookups()
  }

  /// Ends all lookups, and records which resolvers were silent.
  package func abandonLookups() {
    for entry in nameServices { entry.service.abandonLookups() }
    system.abandonLookups()
  }

  /// Keeps only the connections of the loop, the pins and the TLS sessions. Returns false if something
  /// is still under way, so that it cannot serve another command.
  package func prepareForNextCommand() -> Bool {
    for entry in nameServices { entry.service.close() }
    nameServices = []
    system.forgetAnswers()
    return loop.dropPendingWork()
  }

  /// Call between two commands. The TLS sessions are kept.
  package func closeConnections() { dialer.closeConnections() }

  func note(_ certificate: Certificate) {
    // One that has expired already can only have been accepted under -k.
    guard Seconds(certificate.notAfter) > Clock.wall else { return }
    firstCertificateExpiry = min(firstCertificateExpiry, certificate.notAfter)
  }

  func nameService(for access: ResolverAccess) -> NameService {
    let key = access.key
    if let known = nameServices.last(where: { $0.key == key }) { return known.service }
    let service = NameService(
      access, dialer: dialer, system: system, trust: resolverTrust, network: network)
    nameServices.append((key, service))
    return service
  }

  /// A share without cookies. It keeps the TLS sessions of the client before, unless
  /// that client or one of its handles is still alive.
  func shareForNewClient() -> ShareHandle {
    if isolatesClients { return ShareHandle(ownsConnections: true) }
    if isKnownUniquelyReferenced(&share), let share, share.resetCookies() {
      return share
    }
    let new = ShareHandle()
    share = new
    return new
  }
}
