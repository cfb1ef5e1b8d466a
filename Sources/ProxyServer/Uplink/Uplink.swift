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

  /// After this long, the health records, the vendors' server lists and the CA files are read again,
  /// and warnings may be repeated.
  private static let lifetime: Seconds = 600

  let client: Client
  private let settings: ProxySettings
  private let surroundings: Surroundings
  private let started = Clock.now
  private var checked = CheckedAddresses()
  private var checks: [Bytes: (check: AddressCheck, listeners: [Listener])] = [:]

  init(_ settings: ProxySettings, log: Log) {
    self.settings = settings
    surroundings = Surroundings(with: settings.hostsFiles)
    client = Client(transport: Transport(), environment: settings.environment, log: log)
  }

  var isOutdated: Bool {
    Clock.now - started > Self.lifetime
      || Surroundings(with: settings.hostsFiles).differ(from: surroundings)
  }

  func request(for url: URL) -> Request {
    var request = settings.template
    request.url = url
    return request
  }

  /// The header lines that go with each plain HTTP request to an upstream proxy.
  func headerLines(for proxy: Proxy) -> [Bytes] {
    let login = proxy.login ?? settings.template.options.network.proxyLogin ?? ""
    let lines = settings.proxyHeaders.filter { $0.cut(at: ":")?.after.trimmed.isEmpty == false }
    guard !login.isEmpty else { return lines }
    return lines + ["Proxy-Authorization: Basic \(Libcurl.unescape(login).base64)"]
  }

  /// Whether a handshake could decide between addresses for a tunnel to that HTTPS URL.
  func hasChoiceOfAddress(for url: URL) throws(Failure) -> Bool {
    switch try client.firstHop(of: request(for: url)).route {
    case .httpdns: true
    case .known(let addresses, let source): source == .pinned && addresses.count > 1
    case .system: false
    }
  }

  /// If it was checked a while ago, it is checked again meanwhile, for the tunnels to come.
  func checkedAddress(for url: URL) throws(Failure) -> Candidate? {
    guard let known = checked.candidate(for: url.origin.host, at: Clock.now) else { return nil }
    if checked.isDueForCheck(url.origin.host, at: Clock.now) { try startCheck(of: url) }
    return known
  }

  /// Finds the address for tunnels to that HTTPS URL anew. All who ask meanwhile share one check.
  func checkAddresses(for url: URL, listener: @escaping Listener) throws(Failure) {
    checked.forget(url.origin.host)
    try startCheck(of: url)
    checks[url.origin.host]?.listeners.append(listener)
  }

  /// Ends all that is under way, without telling the listeners.
  func close() {
    for entry in checks.values { entry.check.cancel() }
    checks = [:]
    client.transport.abandonLookups()
  }

  private func startCheck(of url: URL) throws(Failure) {
    let host = url.origin.host
    guard checks[host] == nil else { return }
    let check = try AddressCheck(for: request(for: url), client: client) { [self] outcome in
      checked.forget(host)
      let result = accept(outcome, for: host)
      for listener in checks.removeValue(forKey: host)?.listeners ?? [] { listener(result) }
    }
    checks[host] = (check, [])
  }

  private func accept(_ outcome: AddressCheck.Outcome, for host: Bytes) -> Result<
    Candidate, Failure
  > {
    switch outcome {
    case .passed(let candidate):
      checked.remember(candidate, for: host, hasPassed: true, at: Clock.now)
      return .success(candidate)
    case .unverified(let attempt):
      if CheckedAddresses.isWorthKeeping(attempt, for: host) {
        checked.remember(attempt.candidate, for: host, hasPassed: false, at: Clock.now)
      }
      client.log.warnOnce(
        "no address of \(host) passed a verified handshake, so the program has to judge"
          + " \(attempt.candidate.described): \(attempt.failure?.message ?? "it is silent")",
        topic: "unverified \(host)")
      return .success(attempt.candidate)
    case .failed(let failure): return .failure(failure)
    }
  }
}
