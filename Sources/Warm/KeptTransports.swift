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
  /// The connections of earlier calls that have not shown in this one that they are alive.
  private var unproven: [OpenConnection] = []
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
    if sendsUnsafeRequest { transport.closeConnections() }
    for connection in unproven where connection.isReadable { connection.end() }
    let start = Clock.now
    transport.inheritedConnectionDied = { [unowned self, unowned loop = transport.loop] in
      judgeConnections(on: loop, since: start, hasOneDied: true)
    }
    watchConnections(on: transport.loop, since: start)
    defer { if transport.prepareForNextCommand() { entries.append(entry) } }
    let (owner, result) = try run(transport)
    lastUser = owner
    return result
  }

  /// Call between two calls, when nobody is waiting.
  func noteOpenConnections() { unproven = OpenConnection.all }

  /// A safe request is repeated on a new connection once the old one ends, so that end only has to come
  /// soon.
  private func watchConnections(on loop: EventLoop, since start: Seconds) {
    guard !unproven.isEmpty else { return }
    nextJudgement = loop.after(Self.judgementInterval) { [self, unowned loop] in
      judgeConnections(on: loop, since: start, hasOneDied: false)
      watchConnections(on: loop, since: start)
    }
  }

  /// If one old connection has died without a sign, the others are suspect too.
  private func judgeConnections(on loop: EventLoop, since start: Seconds, hasOneDied: Bool) {
    let verdicts = unproven.indices.map { unproven[$0].judge(after: Clock.now - start) }
    let judged = zip(unproven, verdicts)
    unproven = judged.filter { $1 == .unused || $1 == .awaitingAcknowledgement }.map(\.0)
    guard hasOneDied || verdicts.contains(.forgotten) else { return }
    for case (let connection, .unused) in judged { connection.end() }
    // libcurl 8.23 takes an ended connection for alive within a second of its last use or check.
    loop.retireConnections()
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
