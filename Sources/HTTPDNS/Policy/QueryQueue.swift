import Base

/// Decides when each lookup's queries may go to one resolver, so that many lookups share a few
/// connections. They go in the order in which they came.
///
/// Slow names must not hold up the others. So a query stops counting soon after its lookup's other
/// query has ended, and the limit grows while the resolver replies to nobody. Every lookup is thus
/// sent within a few seconds of the last reply.
///
/// It also keeps how long each was behind others, which `ChainState` does not count against the
/// resolver. It is a value, and its times are on `EventLoop.listeningTime`.
package struct QueryQueue {
  /// Names one lookup's queries, which are sent together. Later ones have higher numbers.
  package typealias Ticket = Int

  /// The values of `ChainState.Event.waitedItsTurn`.
  package struct Wait: Equatable {
    package let until: Seconds
    package let lastReply: Seconds
  }

  private struct Entry {
    let ticket: Ticket
    /// Those that have not ended.
    var queries: Int
    /// Set once one of its queries has ended.
    var countsUntil = Seconds.infinity
    var hasConnection = false
    var wait: Wait?
  }

  /// Over HTTP/1.1 each query takes a connection. This is also the most that may be connecting.
  package static let httpLimit = 6
  /// Most HTTP/2 servers allow 100 streams on a connection.
  package static let http2Limit = 96
  /// An HTTP/2 server that takes this many further connections within `connectionSpan` allows
  /// fewer streams, and gets no more queries at once than it has.
  private static let http2Connections = 2
  private static let connectionSpan: Seconds = 5
  /// After lookups have waited this long without any reply, the limit doubles with each `step`.
  private static let silenceLimit: Seconds = 1
  private static let step = ResolverHealth.hedgeDelay

  private let connectingLimit: Int
  private var limit: Int
  private var waiting: [Entry] = []
  private var sent: [Entry] = []
  private var lastTicket = 0
  private var lastReply: Seconds = 0
  /// The last reply, or when lookups began to wait if that is later.
  private var silentSince: Seconds = 0
  private var recentConnections: [Seconds] = []

  /// - Parameter limit: The most queries at once; `nil` for HTTP, where it depends on the version.
  package init(limit: Int?) {
    self.limit = limit ?? Self.httpLimit
    connectingLimit = self.limit
  }

  /// Time alone can make room, so while this is true `admitNext` has to be called now and then.
  package var hasWaiting: Bool { !waiting.isEmpty }

  /// Adds a lookup, and says whether it may be sent at once. Otherwise `admitNext` names it later.
  package mutating func enter(queries: Int, at now: Seconds) -> (ticket: Ticket, isAdmitted: Bool) {
    lastTicket += 1
    let entry = Entry(ticket: lastTicket, queries: queries)
    if waiting.isEmpty { silentSince = now }
    let isAdmitted = waiting.isEmpty && hasRoom(for: entry, at: now)
    if isAdmitted { sent.append(entry) } else { waiting.append(entry) }
    return (entry.ticket, isAdmitted)
  }

  /// The next lookup that has waited, if there is room for it now.
  package mutating func admitNext(at now: Seconds) -> Ticket? {
    guard var entry = waiting.first, hasRoom(for: entry, at: now) else { return nil }
    waiting.removeFirst()
    entry.wait = Wait(until: now, lastReply: lastReply)
    sent.append(entry)
    return entry.ticket
  }

  package mutating func connected(_ ticket: Ticket, isNewConnection: Bool, at now: Seconds) {
    if let index = sent.firstIndex(where: { $0.ticket == ticket }) {
      sent[index].hasConnection = true
    }
    guard isNewConnection, limit > connectingLimit else { return }
    recentConnections = recentConnections.filter { now - $0 < Self.connectionSpan } + [now]
    guard recentConnections.count >= Self.http2Connections else { return }
    limit = max(connectingLimit, queries(in: sent.filter(\.hasConnection), at: now))
  }

  /// A server may answer in order, so this reply excuses the wait of the lookups sent after it.
  package mutating func replied(to ticket: Ticket, overHTTP2: Bool, at now: Seconds) {
    lastReply = now
    silentSince = now
    for index in sent.indices where sent[index].ticket > ticket {
      sent[index].wait = Wait(until: now, lastReply: now)
    }
    if overHTTP2, recentConnections.allSatisfy({ now - $0 >= Self.connectionSpan }) {
      limit = Self.http2Limit
    }
  }

  /// One of the lookup's queries has ended.
  package mutating func queryEnded(of ticket: Ticket, at now: Seconds) {
    guard let index = sent.firstIndex(where: { $0.ticket == ticket }) else { return }
    sent[index].queries -= 1
    sent[index].countsUntil = min(sent[index].countsUntil, now + Self.step)
  }

  /// The lookup has ended or has been cancelled.
  package mutating func leave(_ ticket: Ticket) {
    sent.removeAll { $0.ticket == ticket }
    waiting.removeAll { $0.ticket == ticket }
  }

  /// `nil` if the lookup has never been behind another.
  package func wait(of ticket: Ticket, at now: Seconds) -> Wait? {
    if let entry = sent.first(where: { $0.ticket == ticket }) { return entry.wait }
    return waiting.contains { $0.ticket == ticket } ? Wait(until: now, lastReply: lastReply) : nil
  }

  private func hasRoom(for entry: Entry, at now: Seconds) -> Bool {
    let overdue = now - silentSince - Self.silenceLimit
    let doublings = overdue < 0 ? 0 : 1 + Int(min(overdue / Self.step, 16))
    let connecting = sent.filter { !$0.hasConnection }
    return queries(in: sent, at: now) + entry.queries <= limit << doublings
      && queries(in: connecting, at: now) + entry.queries <= connectingLimit << doublings
  }

  private func queries(in entries: [Entry], at now: Seconds) -> Int {
    entries.reduce(0) { $0 + (now < $1.countsUntil ? $1.queries : 0) }
  }
}
