import Base

/// One side of a relay: a stream, with the bytes that have not fitted into it yet.
///
/// Whoever copies into a channel does so only while it `isDrained`, so it holds about one piece, and a
/// slow reader slows the other side's sender. A `ClientConnection` owns it.
final class Channel {
  private static let pieceSize = 16 << 10
  /// After this many pieces, the other connections have their turn.
  private static let piecesPerTurn = 64

  /// Nothing more will be read.
  private(set) var hasEnded = false
  /// The connection has failed, so nothing more can be written. What has arrived can still be read.
  private(set) var isBroken = false

  private let stream: any ByteStream
  private let poller: Poller
  private var watch: Poller.Watch?
  private var output = Bytes()
  private var returned = Bytes()
  private var piecesLeft = piecesPerTurn
  private var hasFinishedWriting = false

  /// `onChange` runs from the loop when there may be something to read, room to write, or a failure.
  init(_ stream: any ByteStream, poller: Poller, onChange: @escaping () -> Void) throws(SystemError)
  {
    self.stream = stream
    self.poller = poller
    watch = try poller.watch(stream.socket.file) { [unowned self] hasFailed in
      piecesLeft = Self.piecesPerTurn
      hasFailed ? markBroken() : flush()
      onChange()
    }
  }

  deinit { if let watch { poller.cancel(watch) } }

  var isDrained: Bool { output.isEmpty }

  var takesMore: Bool { isDrained && !isBroken }

  /// For a client. One that has only stopped sending, as BusyBox's wget does, still wants its response.
  var hasHungUp: Bool { hasEnded && stream.socket.isLocalPeerClosed }

  /// The next bytes. `nil` if there are none for now, or if it `hasEnded`.
  func read() -> Bytes? {
    guard returned.isEmpty else {
      defer { returned = Bytes() }
      return returned
    }
    guard !hasEnded, piecesLeft > 0 else { return nil }
    do {
      guard let piece = try Bytes(upTo: Self.pieceSize, filledBy: stream.read(into:)) else {
        return nil
      }
      hasEnded = piece.isEmpty
      piecesLeft -= 1
      if piecesLeft == 0, let watch { poller.reportAgain(watch) }
      return hasEnded ? nil : piece
    } catch {
      hasEnded = true
      markBroken()
      return nil
    }
  }

  /// Takes back the end of the last piece, for the next `read`.
  func unread(_ bytes: Bytes) { returned = bytes }

  func write(_ bytes: Bytes) {
    guard !isBroken, !bytes.isEmpty else { return }
    guard isDrained else {
      output += bytes
      return
    }
    output = bytes
    flush()
  }

  /// Half-closes the connection. Call it once it `isDrained`.
  func finishWriting() {
    if !hasFinishedWriting { stream.socket.finishWriting() }
    hasFinishedWriting = true
  }

  /// Lets the peer know, when this is closed, that the stream was cut short.
  func abortOnClose() { stream.socket.resetOnClose() }

  private func flush() {
    var written = 0
    do throws(SystemError) {
      try output.withBuffer { buffer throws(SystemError) in
        while written < buffer.count {
          let count = try stream.write(UnsafeRawBufferPointer(rebasing: buffer[written...]))
          guard count > 0 else { return }
          written += count
        }
      }
    } catch {
      return markBroken()
    }
    if written > 0 { output = output.dropping(written) }
  }

  private func markBroken() {
    isBroken = true
    output = Bytes()
  }
}
