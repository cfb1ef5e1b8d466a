import Base
import Curl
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
  private static let judgementInterval: Seconds = 0.05

  /// The one that was used last is last.
  private var entries: [Entry] = []
  private var networkWatch = NetworkWatch()
  private var machineState: MachineState?
  private var connections: [OpenConnection] = []
  private var nextJudgement: EventLoop.Timer?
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
    let network = networkWatch.current()
    dropOutdatedEntries(on: network)
    let entry = takeEntry(for: setups, parallelism: parallelism)
    let transport = entry.transport
    transport.network = network
    // An unsafe request may be neither repeated nor lost, so it never gets an old connection.
    for connection in connections where sendsUnsafeRequest || connection.isReadable {
      connection.end()
    }
    watchConnections(on: transport.loop, since: Clock.now)
    defer { if transport.prepareForNextCommand() { entries.append(entry) } }
    let (owner, result) = try run(transport)
    lastUser = owner
    return result
  }

  /// Call between two calls, when nobody is waiting.
  func noteOpenConnections() { connections = OpenConnection.all }

  /// A safe request is repeated on a new connection once the old one ends, so that end only has to come
  /// soon. If one connection has been forgotten, the other old ones are suspect too.
  private func watchConnections(on loop: EventLoop, since start: Seconds) {
    guard !connections.isEmpty else { return }
    nextJudgement = loop.after(Self.judgementInterval) { [self, unowned loop] in
      let verdicts = connections.indices.map { connections[$0].judge(after: Clock.now - start) }
      let judged = zip(connections, verdicts)
      if verdicts.contains(.forgotten) {
        for case (let connection, .unused) in judged { connection.end() }
      }
      connections = judged.filter { $1 == .unused || $1 == .awaitingAcknowledgement }.map(\.0)
      watchConnections(on: loop, since: start)
    }
  }

  private func dropOutdatedEntries(on network: String) {
    let current = MachineState(on: network)
    if machineState.map(current.differs(from:)) == true { entries = [] }
    machineState = current
    entries.removeAll {
      Clock.now - $0.made > Self.lifetime
        || Clock.wall >= Seconds($0.transport.firstCertificateExpiry)
    }
  }

  private func takeEntry(for setups: [ConnectionSetup], parallelism: Int) -> Entry {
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
