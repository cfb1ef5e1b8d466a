import Base
import Connect
import Curl
import HTTPDNS
import IPDirect
import TLS

/// The way to the servers, with all that has been learnt about it: a `Client` on a `Transport` of its
/// own, and the addresses that have been checked.
///
/// The `ProxyServer` owns one at a time, and replaces it when what it has learnt may be out of date.
/// Open tunnels do not depend on it.
final class Uplink {
  typealias Listener = (Result<Candidate, Failure>) -> Void

  /// A race of verified handshakes with one name's addresses, on which nothing is sent. The program's own
  /// handshake cannot tell ipcurl that an address is wrong.
  private struct Check {
    let connection: BareConnection
    var listeners: [Listener] = []
    var timeout: EventLoop.Timer?
  }

  /// How long a check waits once an address has accepted TCP, since a server that speaks no TLS may keep
  /// silent. It begins anew whenever another address is tried or accepts.
  private static let handshakeLimit: Seconds = 5
  /// After this long, the health records, the vendors' server lists and the CA files are read again,
  /// and warnings may be repeated.
  private static let lifetime: Seconds = 600

  let client: Client
  private let settings: ProxySettings
  private let prepared: PreparedOptions
  private let machineState: MachineState
  private let started = Clock.now
  private var checked = CheckedAddresses()
  private var checks: [Bytes: Check] = [:]

  init(_ settings: ProxySettings, log: Log) {
    self.settings = settings
    machineState = MachineState(with: settings.hostsFiles)
    client = Client(transport: Transport(), environment: settings.environment, log: log)
    prepared = client.prepare(settings.options, trust: settings.trust)
  }

  var isOutdated: Bool {
    Clock.now - started > Self.lifetime
      || MachineState(with: settings.hostsFiles).differs(from: machineState)
  }

  /// - Parameter isTunnel: False if requests will follow. A proxy can take plain ones as they are.
  func connect(to url: URL, isTunnel: Bool, route: Route? = nil, completion: @escaping Listener)
    -> BareConnection
  {
    BareConnection(
      to: Destination(url: url, profile: prepared.profile, isTunnel: isTunnel), route: route,
      using: prepared,
      client: client, completion: completion)
  }

  /// The header lines that go with each plain HTTP request to an upstream proxy.
  func headerLines(for proxy: Proxy) -> [Bytes] {
    let login = proxy.login ?? settings.options.network.proxyLogin ?? ""
    let lines = settings.proxyHeaders.filter { $0.cut(at: ":")?.after.trimmed.isEmpty == false }
    guard !login.isEmpty else { return lines }
    return lines + ["Proxy-Authorization: Basic \(Libcurl.unescape(login).base64)"]
  }

  /// Whether a handshake could decide between addresses for a tunnel to that HTTPS URL.
  func hasChoiceOfAddress(for url: URL) throws(Failure) -> Bool {
    let destination = Destination(url: url, profile: prepared.profile)
    return
      switch try client.router.route(to: destination, options: settings.options, isFirstHost: true)
    {
    case .httpdns, .pinnedNames: true
    case .known(let addresses, let source): source == .pinned && addresses.count > 1
    case .system: false
    }
  }

  /// If it was checked a while ago, it is checked again meanwhile, for the tunnels to come.
  func checkedAddress(for url: URL) -> Candidate? {
    guard let known = checked.candidate(for: url.origin.host, at: Clock.now) else { return nil }
    if checked.isDueForCheck(url.origin.host, at: Clock.now) { startCheck(of: url) }
    return known
  }

  /// Finds the address for tunnels to that HTTPS URL anew. All who ask meanwhile share one check.
  func checkAddresses(for url: URL, listener: @escaping Listener) {
    checked.forget(url.origin.host)
    startCheck(of: url)
    checks[url.origin.host]?.listeners.append(listener)
  }

  /// Ends all that is under way, without telling the listeners.
  func close() {
    for check in checks.values { check.connection.close() }
    checks = [:]
    client.transport.abandonLookups()
  }

  private func startCheck(of url: URL) {
    let host = url.origin.host
    guard checks[host] == nil else { return }
    let connection = connect(to: url, isTunnel: true) { [self] result in
      guard let check = checks.removeValue(forKey: host) else { return }
      let accepted = accept(result, among: check.connection.attempts, for: host)
      check.connection.close()
      for listener in check.listeners { listener(accepted) }
    }
    checks[host] = Check(connection: connection)
    connection.onAdvance = { [unowned self, unowned connection] in
      guard connection.attempts.contains(where: \.hasConnected) else { return }
      let timeout = client.loop.afterListening(Self.handshakeLimit, connection.timeOut)
      checks[host]?.timeout = timeout
    }
  }

  /// If no address has passed, the best of those that accept TCP serves.
  private func accept(
    _ result: Result<Candidate, Failure>, among attempts: [AttemptRecord], for host: Bytes
  )
    -> Result<Candidate, Failure>
  {
    checked.forget(host)
    if case .success(let candidate) = result {
      checked.remember(candidate, for: host, hasPassed: true, at: Clock.now)
      client.log.forget(topics: ["unverified \(host)"])
      return result
    }
    guard let best = CheckedAddresses.best(among: attempts, for: host) else { return result }
    if CheckedAddresses.isWorthKeeping(best, for: host) {
      checked.remember(best.candidate, for: host, hasPassed: false, at: Clock.now)
    }
    client.log.warnOnce(
      "no address of \(host) passed a verified handshake, so the program has to judge"
        + " \(best.candidate.described): \(best.failure?.message ?? "it is silent")",
      topic: "unverified \(host)")
    return .success(best.candidate)
  }
}
