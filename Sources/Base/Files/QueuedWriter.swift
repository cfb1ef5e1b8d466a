/// Writes without waiting for the reader of a pipe, so that a slow reader does not stop the event
/// loop. What does not fit goes into that pipe's `WriteQueue`, and counts as this writer's.
package final class QueuedWriter {
  /// A transfer whose output waits in a queue of more than this many bytes is paused.
  private static let pauseThreshold = 1 << 20

  /// Why bytes that had been queued could not be written.
  package private(set) var failure: SystemError?
  package internal(set) var queuedBytes = 0
  /// How each output is named in an error, by the queue that it has waited in.
  private var subjects: [(queue: ObjectIdentifier, subject: String)] = []
  private var failedQueue: ObjectIdentifier?

  /// Whether a reader may leave once it has had the start of a short output.
  let letsReaderLeave: Bool
  package let queues: WriteQueues

  package init(in queues: WriteQueues, letsReaderLeave: Bool = false) {
    self.queues = queues
    self.letsReaderLeave = letsReaderLeave
  }

  /// Whether nothing of this writer's is left in a queue.
  package var isDrained: Bool { queuedBytes == 0 }

  /// Whether its owner should write no more until it `isDrained`.
  package var shouldPause: Bool {
    !isDrained && queues.backlogged.contains { $0.size > Self.pauseThreshold }
  }

  package func write(_ buffer: UnsafeRawBufferPointer, to file: File) throws(SystemError) {
    guard let queue = queues.queue(of: file) else { return try file.write(buffer) }
    try queue.write(buffer, for: self)
  }

  package func write(_ bytes: Bytes, to file: File) throws(SystemError) {
    try bytes.withBuffer { buffer throws(SystemError) in try write(buffer, to: file) }
  }

  /// Writes, and names the output in an error: in the one that it throws, and in `lateFailure`.
  package func write(
    _ buffer: UnsafeRawBufferPointer, to file: File, subject: @autoclosure () -> String
  )
    throws(Failure)
  {
    try Failure.prefixing(subject(), code: .writeError) { try write(buffer, to: file) }
    guard let queue = queues.queue(of: file), queue.size > 0 else { return }
    subjects.removeAll { $0.queue == ObjectIdentifier(queue) }
    subjects.append((ObjectIdentifier(queue), subject()))
  }

  package func write(_ bytes: Bytes, to file: File, subject: @autoclosure () -> String)
    throws(Failure)
  {
    try bytes.withBuffer { buffer throws(Failure) in try write(buffer, to: file, subject: subject())
    }
  }

  /// `failure`, with the name of the output that it is about.
  package var lateFailure: Failure? {
    guard let failure else { return nil }
    let subject = subjects.first { $0.queue == failedQueue }?.subject
    return Failure(.writeError, subject ?? "Failure writing output", because: failure)
  }

  func fail(_ error: SystemError, in queue: WriteQueue) {
    failure = error
    failedQueue = ObjectIdentifier(queue)
  }

  /// Drops what is still queued.
  package func discard() {
    for queue in queues.backlogged where !isDrained { queue.discardChunks(of: self) }
  }
}
