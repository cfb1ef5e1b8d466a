import Base
import Curl
import HTTPDNS

/// System DNS (`getaddrinfo`), on the loop. Transfers to one host share a call and its answer.
///
/// Every query that ipcurl itself sends to system DNS goes through `lookUp`. Its callers are:
/// - `AddressSearch`, for a name that `Router` sends to the system, or as the fallback that
///   `FallbackState` decides on, or for the baseline of `--lookup --all`, `--compare` and
///   `--probe`;
/// - `ResolverCall`, for the `system` resolver in a chain;
/// - `ResolverConnection`, for the host name of a resolver that has no known address;
/// - `SearchDomains`, for a name under a local search domain, and a random name beside it;
/// - `AddressProof`, for a random name under the public suffix of one that is to fall back;
/// - `NAT64`, for `ipv4only.arpa`, when an IPv4 address has no route.
///
/// libcurl also asks system DNS, for the names of a proxy and a pre-proxy, and for a host name in
/// `--interface`. It is never given a server's name to look up: see `ResolvePins`.
///
/// `--no-fallback` turns off only the fallback among these uses.
package final class SystemLookups {
  package typealias Completion = (Result<[IPAddress], Failure>) -> Void

  private struct Key: Hashable {
    let host: Bytes
    let family: IPAddress.Family?
    let skipsEtcHosts: Bool
  }

  /// `getaddrinfo` gives no TTL. This is how long libcurl would keep its answer.
  package static let lifetime: Seconds = 60

  let loop: EventLoop
  private var watches: [Key: EventLoop.Timer] = [:]
  private var waiting: [Key: [Completion]] = [:]
  private var known = ExpiringMap<Key, [IPAddress]>()

  package init(loop: EventLoop) { self.loop = loop }

  /// `completion` runs once, from the loop. A call that passes `timeout` goes on, for other
  /// callers.
  package func lookUp(
    _ host: Bytes, family: IPAddress.Family?, skipsEtcHosts: Bool = false, timeout: Seconds? = nil,
    completion: @escaping Completion
  ) {
    let key = Key(host: host.lowercased, family: family, skipsEtcHosts: skipsEtcHosts)
    if let addresses = known.value(for: key, at: Clock.now) {
      return loop.post { completion(.success(addresses)) }
    }
    let isUnderWay = waiting[key] != nil
    waiting[key, default: []].append(timeout.map { limiting(completion, to: $0) } ?? completion)
    if !isUnderWay { startCall(for: host, key: key) }
  }

  package func forgetAnswers() { known = ExpiringMap() }

  /// Drops the completions of the calls that are under way. `getaddrinfo` cannot be cancelled.
  package func abandonLookups() { waiting = waiting.mapValues { _ in [] } }

  private func limiting(_ completion: @escaping Completion, to timeout: Seconds) -> Completion {
    var pending: Completion? = completion
    let timer = loop.afterListening(timeout) {
      pending.take()?(.failure(Failure(.timedOut, "timed out")))
    }
    return { result in withExtendedLifetime(timer) { pending.take()?(result) } }
  }

  private func startCall(for host: Bytes, key: Key) {
    do {
      let call = try SystemResolver { Self.addresses(of: host, for: key) }
      watches[key] = loop.whenReadable(call.pipe.descriptor) { [weak self] in
        self?.finish(key, call.answer)
      }
    } catch {
      loop.post { [weak self] in
        self?.finish(key, .failure(Failure(.couldNotResolveHost, "\(error)")))
      }
    }
  }

  /// Blocks. `getaddrinfo` cannot be told to skip `/etc/hosts`, so the name servers are asked
  /// directly about a name that is listed there.
  private static func addresses(of host: Bytes, for key: Key) -> Result<[IPAddress], Failure> {
    guard key.skipsEtcHosts, let name = try? Hostname(host),
      SystemHosts().listing(of: name) == .listed
    else { return SystemResolver.addresses(of: host, family: key.family) }
    let families = key.family.map { [$0] } ?? IPAddress.Family.allCases
    return .success(StubResolver().addresses(of: host, families: families))
  }

  private func finish(_ key: Key, _ result: Result<[IPAddress], Failure>) {
    watches[key] = nil
    if case .success(let addresses) = result {
      known.set(addresses, for: key, until: Clock.now + Self.lifetime)
    }
    for completion in waiting.removeValue(forKey: key) ?? [] { completion(result) }
  }
}
