/// Keeps one `WriteQueue` for each pipe, so that bodies, headers and messages keep their order wherever they
/// share one. A process has one, which only its main thread uses.
package final class WriteQueues {
  private struct Known {
    weak var queue: WriteQueue?
  }

  /// The queues that hold bytes.
  package internal(set) var backlogged: [WriteQueue] = []
  /// While it is set, short pieces wait in their queues, so that those of many transfers share a write.
  package var isGathering = false
  private var known: [Known] = []

  package init() {}

  /// Whether any queue still holds its pipe open.
  package var isAnyOpen: Bool { known.contains { $0.queue != nil } }

  /// Blocks until every queue is written. Each writer learns of its own failure.
  package func drain() { for queue in backlogged { try? queue.drain() } }

  /// Writes what has been gathered, as far as there is room.
  package func endGathering() {
    guard isGathering else { return }
    isGathering = false
    for queue in backlogged { queue.flush() }
  }

  /// `nil` for a file or a device, which is written directly.
  func queue(of file: File) -> WriteQueue? {
    if let queue = file.queue { return queue }
    let queue = NonBlockingPipe.status(of: file).flatMap { self.queue(of: file, status: $0) }
    file.queue = .some(queue)
    return queue
  }

  private func queue(of file: File, status: FileStatus) -> WriteQueue? {
    known.removeAll { $0.queue == nil }
    if let same = known.first(where: { $0.queue?.pipe.identity == status.identity }) {
      return same.queue
    }
    let queue = (try? NonBlockingPipe(file, status: status)).map { WriteQueue($0, in: self) }
    known.append(Known(queue: queue))
    return queue
  }
}
