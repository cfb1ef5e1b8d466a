import Base
import Curl

/// The operating system's resolver, on the loop. Transfers to one host share a call.
package final class SystemLookups {
  package typealias Outcome = Result<[IPAddress], Failure>

  private struct Key: Hashable {
    let host: Bytes
    let family: IPAddress.Family?
  }

  /// The system tells no TTL. This is how long libcurl would keep its answer.
  private static let memory: Seconds = 60

  private unowned let loop: EventLoop
  private var waiting: [Key: [(Outcome) -> Void]] = [:]
  private var known: [Key: (addresses: [IPAddress], until: Seconds)] = [:]

  init(loop: EventLoop) { self.loop = loop }

  /// `completion` runs from the loop.
  package func lookUp(
    _ host: Bytes, family: IPAddress.Family?, completion: @escaping (Outcome) -> Void
  ) {
    let key = Key(host: host.lowercased, family: family)
    if let entry = known[key], Clock.now < entry.until {
      loop.soon { completion(.success(entry.addresses)) }
      return
    }
    waiting[key, default: []].append(completion)
    guard waiting[key]?.count == 1 else { return }
    do {
      let call = try SystemResolver(name: host, family: family)
      _ = loop.whenReadable(call.pipe.descriptor) { [weak self] in self?.finish(key, call.result())
      }
    } catch {
      loop.soon { [weak self] in
        self?.finish(key, .failure(Failure(.couldNotResolveHost, "\(error)")))
      }
    }
  }

  func forget() { known = [:] }

  private func finish(_ key: Key, _ outcome: Outcome) {
    if known.count >= 1024 { known = [:] }
    if case .success(let addresses) = outcome { known[key] = (addresses, Clock.now + Self.memory) }
    for completion in waiting.removeValue(forKey: key) ?? [] { completion(outcome) }
  }
}
