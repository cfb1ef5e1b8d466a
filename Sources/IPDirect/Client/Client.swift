import Base
import Connect
import Curl
import HTTPDNS
import Resolve
import TLS

/// Work that a `Client` keeps alive until it ends, and can cancel.
protocol Cancellable: AnyObject {
  func cancel(_ failure: Failure)
}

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
  /// The revalidations that go on after a stale response was served, by the digest of their key.
  var revalidations: [Bytes: any Cancellable] = [:]
  var provenAddresses = ProvenAddresses()
  var sockets = SocketsByPort()
  private let defaults: ConnectionDefaults
  private var lastPrepared: (source: Request.OptionsBox, options: PreparedOptions)?
  private var running: [ObjectIdentifier: any Cancellable] = [:]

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
    transport.nameService(for: ResolverAccess(options, trust: trust, defaults: defaults))
  }

  /// Ends every transfer that is under way. Their completions run before this returns.
  package func cancelTransfers(_ failure: Failure) {
    for work in running.values { work.cancel(failure) }
  }

  /// Call at the end of the command. It lets revalidations and refreshes end, and records which
  /// resolvers were silent.
  package func finish() {
    loop.run { revalidations.isEmpty }
    for work in revalidations.values { work.cancel(.interruption) }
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
    PreparedOptions(options, trust: trust, defaults: defaults, transport: transport)
  }

  func add(_ work: any Cancellable) { running[ObjectIdentifier(work)] = work }

  func remove(_ work: any Cancellable) { running[ObjectIdentifier(work)] = nil }
}
