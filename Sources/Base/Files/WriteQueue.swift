/// What has been written to one pipe or socket and has not fitted into it yet, in order.
///
/// `QueuedWriter`s add to it, and the event loop calls `flush` when the pipe has room.
package final class WriteQueue {
  private struct Chunk {
    var bytes: ArraySlice<UInt8>
    let writer: QueuedWriter
  }

  /// Past this many bytes a write blocks after all, so that memory stays bounded. Only writers that
  /// cannot pause get here: a trace, or a body that is being decompressed.
  private static let sizeLimit = 16 << 20
  /// A reader that keeps up makes room within this time, which saves copying the bytes.
  private static let shortWait: Seconds = 0.001
  /// After Ctrl-C, a reader has this long to take the last messages.
  private static let waitAfterInterruption: Seconds = 0.2

  /// curl buffers this much and writes it at once, so it does not notice a reader such as `grep -q`
  /// that leaves in the middle.
  private static let shortOutput = 4096
  /// Shorter pieces are joined for one write, up to this many bytes.
  private static let joinLimit = 16384

  private(set) var size = 0
  let pipe: NonBlockingPipe
  private let owner: WriteQueues
  private var chunks: ArraySlice<Chunk> = []
  /// All the bytes that writers have passed in.
  private var offered = 0
  private var hasHadReader = false
  private var hasFailed = false
  /// Once Ctrl-C has been seen: when to stop waiting for the reader.
  private var deadline: Seconds?

  init(_ pipe: NonBlockingPipe, in owner: WriteQueues) {
    self.pipe = pipe
    self.owner = owner
  }

  /// The descriptor to watch for room.
  package var descriptor: Int32 { pipe.file.descriptor }

  /// Writes as much as there is room for.
  package func flush() { try? writeChunks() }

  func write(_ buffer: UnsafeRawBufferPointer, for writer: QueuedWriter) throws(SystemError) {
    offered += buffer.count
    // The first bytes, and any after a failure, go at once, so that their writer hears what is wrong.
    if owner.isGathering, offered > Self.shortOutput, !hasFailed,
      size + buffer.count < Self.joinLimit
    {
      return enqueue(buffer, for: writer)
    }
    do {
      try writeOrQueue(buffer, for: writer)
      hasHadReader = true
    } catch {
      let isShort = offered <= Self.shortOutput
      guard error == .brokenPipe, writer.letsReaderLeave, hasHadReader, isShort else { throw error }
    }
  }

  private func writeOrQueue(_ buffer: UnsafeRawBufferPointer, for writer: QueuedWriter)
    throws(SystemError)
  {
    // Joining the chunks is in vain while the pipe is full.
    if !chunks.isEmpty, File.isWritable(descriptor) { try writeChunks() }
    var rest = buffer
    while chunks.isEmpty, !rest.isEmpty {
      rest = UnsafeRawBufferPointer(rebasing: rest.dropFirst(try pipe.write(rest)))
      guard rest.isEmpty || File.isWritable(descriptor, within: Self.shortWait) else { break }
    }
    enqueue(rest, for: writer)
    try drain(to: Self.sizeLimit)
  }

  private func enqueue(_ buffer: UnsafeRawBufferPointer, for writer: QueuedWriter) {
    guard !buffer.isEmpty else { return }
    if chunks.isEmpty { owner.backlogged.append(self) }
    chunks.append(Chunk(bytes: ArraySlice(buffer), writer: writer))
    size += buffer.count
    writer.queuedBytes += buffer.count
  }

  /// Blocks until no more than that many bytes are left.
  func drain(to remainder: Int = 0) throws(SystemError) {
    while size > remainder {
      if Signals.wasInterrupted { deadline = deadline ?? Clock.now + Self.waitAfterInterruption }
      if let deadline, Clock.now >= deadline { throw fail(.interrupted) }
      _ = File.isWritable(descriptor, within: Self.waitAfterInterruption)
      try writeChunks()
    }
  }

  func discardChunks(of writer: QueuedWriter) {
    for chunk in chunks where chunk.writer === writer { release(chunk.bytes.count, of: writer) }
    chunks.removeAll { $0.writer === writer }
    unlistIfEmpty()
  }

  private func writeChunks() throws(SystemError) {
    while !chunks.isEmpty {
      let count: Int
      do {
        count = try nextBytes.withUnsafeBufferPointer { buffer throws(SystemError) in
          try pipe.write(UnsafeRawBufferPointer(buffer))
        }
      } catch {
        throw fail(error)
      }
      guard count > 0 else { return }
      removeWritten(count)
    }
  }

  /// The first chunk, with as many more as fit within `joinLimit`.
  private var nextBytes: ArraySlice<UInt8> {
    var bytes = chunks[chunks.startIndex].bytes
    for chunk in chunks.dropFirst() {
      guard bytes.count + chunk.bytes.count <= Self.joinLimit else { break }
      bytes += chunk.bytes
    }
    return bytes
  }

  private func removeWritten(_ count: Int) {
    var rest = count
    while rest > 0, let chunk = chunks.first {
      let written = min(rest, chunk.bytes.count)
      let isWhole = written == chunk.bytes.count
      rest -= written
      release(written, of: chunk.writer)
      // Emptying the chunk frees its bytes, which the slice of chunks would keep.
      chunks[chunks.startIndex].bytes = isWhole ? [] : chunk.bytes.dropFirst(written)
      if isWhole { chunks.removeFirst() }
    }
    unlistIfEmpty()
  }

  private func fail(_ error: SystemError) -> SystemError {
    hasFailed = true
    for chunk in chunks {
      chunk.writer.fail(error, in: self)
      release(chunk.bytes.count, of: chunk.writer)
    }
    chunks = []
    unlistIfEmpty()
    return error
  }

  private func release(_ count: Int, of writer: QueuedWriter) {
    size -= count
    writer.queuedBytes -= count
  }

  private func unlistIfEmpty() {
    guard chunks.isEmpty else { return }
    chunks = []
    owner.backlogged.removeAll { $0 === self }
  }
}
