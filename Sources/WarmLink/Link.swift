import Base

/// The connection between a front end and a worker.
package struct Link {
  /// How long the other side may take over a step in which it has no work to do.
  package static let promptWait: Seconds = 2

  package let socket: LocalSocket
  /// The process at the other end. For a worker that is still starting, the kernel names the front end
  /// that made its socket, so `Message.accepted` names it again.
  package let peer: Int32

  /// `nil` if that is another user's.
  package init?(_ socket: LocalSocket) {
    guard let peer = socket.peer else { return nil }
    self.socket = socket
    self.peer = peer
  }

  /// False if the other side has gone.
  @discardableResult
  package func send(_ message: Message, passing files: [File] = []) -> Bool {
    (try? socket.send(message.encoded, passing: files)) != nil
  }

  /// `nil` if the other side has gone, is silent for too long, or sends something else.
  package func receive(within limit: Seconds? = nil) -> (message: Message, files: [File])? {
    guard let head = read(Message.lengthSize, within: limit),
      case let length = head.bytes.reduce(0, { $0 << 8 | Int($1) }), length <= Message.sizeLimit,
      let body = read(length, within: limit), let message = Message(body: body.bytes)
    else { return nil }
    return (message, head.files)
  }

  private func read(_ count: Int, within limit: Seconds?) -> (bytes: Bytes, files: [File])? {
    var all: (bytes: Bytes, files: [File]) = ("", [])
    while all.bytes.count < count {
      guard limit.map({ File.isReadable(socket.file.descriptor, within: $0) }) != false,
        let piece = try? socket.receive(upTo: count - all.bytes.count), !piece.bytes.isEmpty
      else { return nil }
      all.bytes += piece.bytes
      all.files += piece.files
    }
    return all
  }
}
