import Base
import IPDirect

/// The transports that a worker keeps between calls, each with its open connections and TLS sessions.
///
/// Nothing else passes from call to call: answers, health records and files are read anew, as by a new
/// process. The `Worker` owns it.
package final class KeptTransports {
  private struct Entry {
    let setups: [ConnectionSetup]
    let parallelism: Int
    let transport: Transport
    let made = Clock.now
  }

  private static let limit = 4
  /// After this long a server shows its certificate again, however busy its connection is.
  private static let lifetime: Seconds = 600

  /// The one that was used last is last.
  private var entries: [Entry] = []
  private var surroundings: Surroundings?
  private var connections: [OpenConnection] = []
  private weak var lastUser: AnyObject?

  /// Whether something of the last call is still alive, and so may hold its files open.
  var hasLeftovers: Bool { lastUser != nil }

  /// Calls `run` with the transport for a call with these operations.
  ///
  /// - Parameter run: Returns the object that owned all that the call used, and its result.
  package func use<Result>(
    for setups: [ConnectionSetup], parallelism: Int, sendsUnsafeRequest: Bool,
    run: (Transport) throws(Failure) -> (owner: AnyObject, result: Result)
  ) throws(Failure) -> Result {
    let entry = takeEntry(for: setups, parallelism: parallelism)
    let transport = entry.transport
    ConnectionWatch.start(
      on: connections, sendsUnsafeRequest: sendsUnsafeRequest, loop: transport.loop)
    defer { if transport.prepareForNextCommand() { entries.append(entry) } }
    let (owner, result) = try run(transport)
    lastUser = owner
    return result
  }

  /// Call between two calls, when nobody is waiting.
  func noteOpenConnections() { connections = OpenConnection.all }

  private func takeEntry(for setups: [ConnectionSetup], parallelism: Int) -> Entry {
    let current = Surroundings()
    if surroundings.map(current.differ(from:)) == true { entries = [] }
    surroundings = current
    entries.removeAll {
      Clock.now - $0.made > Self.lifetime
        || Clock.wall >= Seconds($0.transport.firstCertificateExpiry)
    }
    if let index = entries.lastIndex(where: { $0.parallelism == parallelism && $0.setups == setups }
    ) {
      return entries.remove(at: index)
    }
    if entries.count == Self.limit { entries.removeFirst() }
    return Entry(
      setups: setups, parallelism: parallelism,
      transport: Transport(parallelism: parallelism, isKept: true))
  }
}
