import Base
import Curl

/// System DNS (`getaddrinfo`), on the loop. Transfers to one host share a call and its answer.
///
/// Every query that ipcurl itself sends to system DNS goes through `lookUp`. Its callers are:
/// - `AddressSearch`, for a name that `Router` sends to the system, or as the fallback that
///   `FallbackState` decides on, or for the baseline of `--lookup --all`, `--compare` and
///   `--probe`;
/// - `ResolverCall`, for the `system` resolver in a chain;
/// - `ConnectedExchange`, for the host name of a resolver that has no known address.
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
  }

  /// `getaddrinfo` gives no TTL. This is how long libcurl would keep its answer.
  private static let lifetime: Seconds = 60
  private static let memoryLimit = 1024

  private let loop: EventLoop
  private var waiting: [Key: [Completion]] = [:]
  private var known: [Key: (addresses: [IPAddress], expiry: Seconds)] = [:]

  package init(loop: EventLoop) { self.loop = loop }

  /// `completion` runs once, from the loop. A call that passes `timeout` goes on, for other
  /// callers.
  package func lookUp(
    _ host: Bytes, family: IPAddress.Family?, timeout: Seconds? = nil,
    completion: @escaping Completion
  ) {
    let key = Key(host: host.lowercased, family: family)
    if let entry = known[key], Clock.now < entry.expiry {
      loop.soon { completion(.success(entry.addresses)) }
      return
    }
    let isUnderWay = waiting[key] != nil
    waiting[key, default: []].append(timeout.map { limiting(completion, to: $0) } ?? completion)
    if !isUnderWay { startCall(for: host, key: key) }
  }

  package func forgetAnswers() { known = [:] }

  /// Drops the completions of the calls that are under way. `getaddrinfo` cannot be cancelled.
  package func abandonLookups() { waiting = waiting.mapValues { _ in [] } }

  private func limiting(_ completion: @escaping Completion, to timeout: Seconds) -> Completion {
    var hasTimedOut = false
    let timer = loop.after(timeout) {
      hasTimedOut = true
      completion(.failure(Failure(.couldNotResolveHost, "timed out")))
    }
    return { [loop] result in
      loop.cancel(timer)
      if !hasTimedOut { completion(result) }
    }
  }

  private func startCall(for host: Bytes, key: Key) {
    do {
      let call = try SystemResolver(name: host, family: key.family)
      _ = loop.whenReadable(call.pipe.descriptor) { [weak self] in
        self?.finish(key, call.result())
      }
    } catch {
      loop.soon { [weak self] in
        self?.finish(key, .failure(Failure(.couldNotResolveHost, "\(error)")))
      }
    }
  }

  private func finish(_ key: Key, _ result: Result<[IPAddress], Failure>) {
    if known.count >= Self.memoryLimit { known = [:] }
    if case .success(let addresses) = result { known[key] = (addresses, Clock.now + Self.lifetime) }
    for completion in waiting.removeValue(forKey: key) ?? [] { completion(result) }
  }
}
