import Base
import Connect
import Curl
import HTTPDNS
import Resolve
import TLS

/// What belongs to one command and must not outlast it: cookies, HSTS hosts, the log with its
/// warnings, the environment, and the transfers that are under way.
///
/// Whoever runs the command owns it, starts transfers with `start`, runs its `loop`, and calls
/// `finish` at the end. The modules below see neither it nor its `Transport`: they are handed what
/// they need.
package final class Client {
  package let transport: Transport
  package let environment: Environment
  package let log: Log
  package let router: Router
  package let cookies: CookieStore
  /// Present if any request of the command uses `--hsts`.
  package let hsts: HSTSStore?

  let share: ShareHandle
  let handlePool = HandlePool()
  let connectionNumbers = ConnectionNumbers()
  private(set) lazy var hostLimiter = HostLimiter(loop: loop)
  /// What cancels each transfer that is under way, and keeps it alive.
  var transfers: [ObjectIdentifier: (Failure) -> Void] = [:]
  /// The same for the revalidations that go on after a stale response was served, by their key's digest.
  var revalidations: [Bytes: (Failure) -> Void] = [:]
  /// The addresses of system DNS that have had proof lately. A handshake proves nothing under other CAs.
  var provenAddresses = ExpiringMap<Hostname, (addresses: [IPAddress], trust: TrustOptions)>()
  var sockets = SocketsByPort()
  let defaults: ConnectionDefaults
  private var lastPrepared: (source: Request.OptionsBox, options: PreparedOptions)?

  package init(transport: Transport, environment: Environment, log: Log, usesHSTS: Bool = false) {
    self.transport = transport
    self.environment = environment
    self.log = log
    router = Router(log: log)
    defaults = ConnectionDefaults(environment)
    share = transport.shareForNewClient()
    cookies = CookieStore(share: share)
    hsts = usesHSTS ? HSTSStore() : nil
  }

  package var loop: EventLoop { transport.loop }

  /// The resolvers and caches for requests with these options.
  package func nameService(for options: RequestOptions, trust: TrustOptions) -> NameService {
    transport.nameService(
      for: ResolverAccess(
        options: options.dns, network: options.network, resolveTable: options.resolveTable,
        requestTrust: trust, defaults: defaults))
  }

  /// Ends every transfer that is under way. Their completions run before this returns.
  package func cancelTransfers(_ failure: Failure) {
    for cancel in transfers.values { cancel(failure) }
  }

  /// Call at the end of the command. It lets revalidations and refreshes end, and records which
  /// resolvers were silent.
  package func finish() {
    loop.run { revalidations.isEmpty }
    for cancel in revalidations.values { cancel(.interruption) }
    transport.finishLookups()
  }

  /// Requests with the same options come one after another, so only the last is kept.
  func preparedOptions(for request: Request) -> PreparedOptions {
    if let (source, known) = lastPrepared, source === request.box,
      known.profile.trust === request.trust
    {
      return known
    }
    let prepared = prepare(request.options, trust: request.trust)
    lastPrepared = (request.box, prepared)
    return prepared
  }

  package func prepare(_ options: RequestOptions, trust: TrustPolicy) -> PreparedOptions {
    PreparedOptions(options, trust: trust, client: self)
  }
}
