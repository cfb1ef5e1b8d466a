import Base
import CCurl
import Curl
import HTTPDNS
import TLS

/// Runs transfers and lookups on one loop. They share its connections, cookies and answers, and
/// two engines share nothing but the cache on disk.
package final class Engine {
  package let loop: EventLoop
  package let environment: Environment
  package let log: Log
  package let cookies: CookieStore
  /// Present if any request of the run uses `--hsts`.
  package let hsts: HSTSStore?

  let share: ShareHandle
  package let system: SystemLookups
  let pins = ResolvePins()
  let handlePool = HandlePool()
  private(set) lazy var proxyVariables = ProxyVariables(environment)
  private(set) lazy var localNames = LocalNames()
  private var nameServices: [NameService] = []

  package init(environment: Environment, log: Log, parallelism: Int = 1, usesHSTS: Bool = false) {
    self.environment = environment
    self.log = log
    loop = EventLoop(idleConnections: 2 * parallelism + 8)
    share = ShareHandle(withHSTS: usesHSTS)
    cookies = CookieStore(share: share)
    hsts = usesHSTS ? HSTSStore(share: share) : nil
    system = SystemLookups(loop: loop)
  }

  /// Begins a transfer. `completion` runs once, from the loop.
  @discardableResult
  package func start(
    _ request: Request, observer: any TransferObserver,
    completion: @escaping (TransferRecord) -> Void
  ) -> Transfer {
    let transfer = Transfer(request, engine: self, observer: observer, completion: completion)
    transfer.start()
    return transfer
  }

  /// The resolvers and caches for requests with these options.
  package func names(for options: RequestOptions, trust: TrustPolicy) -> NameService {
    if let known = nameServices.last(where: { $0.serves(options, trust: trust) }) { return known }
    let service = NameService(engine: self, options: options, requestTrust: trust)
    nameServices.append(service)
    return service
  }

  /// Drops the answers that this run has collected, so that the next request asks again.
  package func forgetAnswers() {
    system.forgetAnswers()
    for service in nameServices { service.answers.clearMemory() }
  }

  /// Whether `finish` has a refresh under `--allow-expired` to wait for.
  private var hasPendingRefresh: Bool { nameServices.contains(where: \.hasPendingRefresh) }

  /// Call before the engine is dropped: lets refreshes end, and notes which resolvers were silent.
  package func finish() {
    loop.run { !hasPendingRefresh }
    for service in nameServices { service.abandonLookups() }
    system.abandonLookups()
  }

  func store(for trust: TrustPolicy, asking handle: EasyHandle) throws(Failure) -> TrustStore {
    try trust.store(
      system: {
        .init(bundle: handle.text(CURLINFO_CAINFO), directory: handle.text(CURLINFO_CAPATH))
      },
      environment: environment)
  }
}
