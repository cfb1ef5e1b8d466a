import Base
import HTTPDNS
import Testing

struct QueryQueueTests {
  /// Enters lookups of two queries each, and returns the tickets that were admitted at once.
  private func fill(_ queue: inout QueryQueue, with count: Int) -> [QueryQueue.Ticket] {
    (0..<count).map { _ in queue.enter(queries: 2, at: 0) }.filter(\.isAdmitted).map(\.ticket)
  }

  /// Admits all that fit, each on an open connection.
  private func admitAll(_ queue: inout QueryQueue, at now: Seconds) -> [QueryQueue.Ticket] {
    var admitted: [QueryQueue.Ticket] = []
    while let ticket = queue.admitNext(at: now) {
      queue.connected(ticket, isNewConnection: false, at: now)
      admitted.append(ticket)
    }
    return admitted
  }

  @Test func http1TakesSixQueriesAndTheRestInOrder() {
    var queue = QueryQueue(limit: nil)
    #expect(fill(&queue, with: 10) == [1, 2, 3])
    queue.replied(to: 2, overHTTP2: false, at: 1)
    queue.leave(2)
    queue.leave(4)
    #expect(admitAll(&queue, at: 1) == [5])
  }

  @Test func queriesWhoseSiblingsHaveEndedSoonStopCounting() {
    var queue = QueryQueue(limit: 4)
    for ticket in fill(&queue, with: 9) { queue.queryEnded(of: ticket, at: 0) }
    #expect(admitAll(&queue, at: 0) == [3])
    #expect(admitAll(&queue, at: 0.25) == [4])
  }

  @Test func limitGrowsWhileNobodyGetsAReply() {
    var queue = QueryQueue(limit: 2)
    #expect(fill(&queue, with: 9) == [1])
    #expect(admitAll(&queue, at: 0.9) == [])
    #expect(admitAll(&queue, at: 1) == [2])
    #expect(admitAll(&queue, at: 1.25) == [3, 4])
    queue.replied(to: 4, overHTTP2: false, at: 1.25)
    #expect(admitAll(&queue, at: 2) == [])
  }

  @Test func http2TakesMoreUntilTheServerNeedsFurtherConnections() {
    var queue = QueryQueue(limit: nil)
    for ticket in fill(&queue, with: 100) { queue.connected(ticket, isNewConnection: false, at: 0) }
    queue.replied(to: 1, overHTTP2: true, at: 1)
    let admitted = (0..<10).compactMap { _ in queue.admitNext(at: 1) }
    #expect(admitted == [4, 5, 6], "only six queries may be connecting")
    var crowded = queue
    for ticket in admitted {
      queue.connected(ticket, isNewConnection: false, at: 1)
      crowded.connected(ticket, isNewConnection: true, at: 1)
    }
    crowded.replied(to: 2, overHTTP2: true, at: 1.5)
    #expect(admitAll(&queue, at: 1.5).last == QueryQueue.http2Limit / 2)
    #expect(admitAll(&crowded, at: 1.5) == [])
  }

  @Test func onlyTheWaitBehindEarlierLookupsIsExcused() {
    var queue = QueryQueue(limit: 4)
    #expect(fill(&queue, with: 3) == [1, 2])
    queue.replied(to: 1, overHTTP2: false, at: 1)
    #expect(queue.wait(of: 1, at: 2) == nil)
    #expect(queue.wait(of: 2, at: 2).map { [$0.until, $0.lastReply] } == [1, 1])
    #expect(queue.wait(of: 3, at: 2).map { [$0.until, $0.lastReply] } == [2, 1])
  }
}
