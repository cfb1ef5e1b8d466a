import Base
import Curl
import IPDirect

/// Waits, without stopping the loop, until a pipe has taken all that a `BodySink` has for it. A job owns it.
final class ReaderWait {
  private static let stalledReaderLimit: Seconds = 1

  /// The reader lacks bytes in the middle, so nothing may follow them.
  private(set) var hasDiscarded = false

  private let sink: BodySink
  private let loop: EventLoop
  private let maxTime: Seconds?
  private var wait: EventLoop.Timer?
  /// Set while it waits after `--max-time`.
  private var limit: EventLoop.Timer?

  init(for sink: BodySink, maxTime: Seconds?, loop: EventLoop) {
    self.sink = sink
    self.maxTime = maxTime
    self.loop = loop
  }

  /// `proceed` runs at once if nothing is queued.
  func whenOutputIsTaken(after record: TransferRecord, _ proceed: @escaping () -> Void) {
    guard !sink.writer.isDrained else { return proceed() }
    wait = loop.whenDrained(sink.writer) { [self] in
      limit = nil
      proceed()
    }
    guard record.failure?.code == .timedOut, let maxTime, let first = record.hops.first,
      Clock.now >= first.timestamps.started + maxTime
    else { return }
    discardOnceStalled()
  }

  /// Gives the reader what the sink has held back. It goes on from the loop whenever a pipe is full.
  func publish(after record: TransferRecord, completion: @escaping (Failure?) -> Void) {
    do {
      while sink.lateFailure == nil, !sink.writer.shouldPause, try sink.publishPiece() {}
    } catch {
      return completion(error)
    }
    guard !sink.writer.isDrained else { return completion(sink.lateFailure) }
    whenOutputIsTaken(after: record) { [self] in publish(after: record, completion: completion) }
  }

  /// Drops what is queued. No closure runs afterwards.
  func cancel() {
    wait = nil
    limit = nil
    sink.writer.discard()
  }

  /// After `--max-time`, a reader that goes on reading still gets all that was received.
  private func discardOnceStalled() {
    let queued = sink.writer.queuedBytes
    limit = loop.after(Self.stalledReaderLimit) { [self] in
      guard sink.writer.queuedBytes >= queued else { return discardOnceStalled() }
      hasDiscarded = true
      sink.dropHeldBytes()
      sink.writer.discard()
    }
  }
}
