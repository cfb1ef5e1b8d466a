import Base

/// Decides when each lookup's queries may go to one resolver, so that many lookups share a few
/// connections. They go in the order in which they came.
///
/// It also keeps how long each was behind others, which `ChainState` does not count against the
/// resolver. It is a value, and its times are on `EventLoop.waitedTime`.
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
    let queries: Int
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

  private let connectingLimit: Int
  private var limit: Int
  private var waiting: [Entry] = []
  private var sent: [Entry] = []
  private var lastTicket = 0
  private var lastReply: Seconds = 0
  private var recentConnections: [Seconds] = []

  /// - Parameter limit: The most queries at once; `nil` for HTTP, where it depends on the version.
  package init(limit: Int?) {
    self.limit = limit ?? Self.httpLimit
    connectingLimit = self.limit
  }

  package var hasWaiting: Bool { !waiting.isEmpty }

  /// Adds a lookup, and says whether it may be sent at once. Otherwise `admitNext` names it later.
  package mutating func enter(queries: Int) -> (ticket: Ticket, isAdmitted: Bool) {
    lastTicket += 1
    let entry = Entry(ticket: lastTicket, queries: queries)
    let isAdmitted = waiting.isEmpty && hasRoom(for: entry)
    if isAdmitted { sent.append(entry) } else { waiting.append(entry) }
    return (entry.ticket, isAdmitted)
  }

  /// The next lookup that has waited, if there is room for it now.
  package mutating func admitNext(at now: Seconds) -> Ticket? {
    guard var entry = waiting.first, hasRoom(for: entry) else { return nil }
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
    limit = max(connectingLimit, queries(in: sent.filter(\.hasConnection)))
  }

  /// A server may answer in order, so this reply excuses the wait of the lookups sent after it.
  package mutating func replied(to ticket: Ticket, overHTTP2: Bool, at now: Seconds) {
    lastReply = now
    for index in sent.indices where sent[index].ticket > ticket {
      sent[index].wait = Wait(until: now, lastReply: now)
    }
    if overHTTP2, recentConnections.allSatisfy({ now - $0 >= Self.connectionSpan }) {
      limit = Self.http2Limit
    }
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

  private func hasRoom(for entry: Entry) -> Bool {
    queries(in: sent) + entry.queries <= limit
      && queries(in: sent.filter { !$0.hasConnection }) + entry.queries <= connectingLimit
  }

  private func queries(in entries: [Entry]) -> Int { entries.reduce(0) { $0 + $1.queries } }
}
