import Base

/// `--warm-status` and `--warm-stop`. They cover all of the user's workers in the directory.
extension Pool {
  /// A line for each worker.
  var status: Bytes {
    slots.map { slot -> Bytes in
      let held = take(from: slot..<slot + 1)
      guard let link = link(to: slot) else {
        // A worker that was killed has left its socket.
        if held != nil { FileSystem.remove(socketPath(of: slot)) }
        return ""
      }
      return "\(Int(link.peer)) \(held == nil ? "busy" : "idle")\n"
    }.joined(by: "")
  }

  /// An idle worker has ended when this returns. A busy one finishes its call first.
  func stopWorkers() {
    for slot in slots {
      let held = take(from: slot..<slot + 1)
      let link = link(to: slot)
      FileSystem.remove(socketPath(of: slot))
      guard let link, link.send(.stop), held != nil else { continue }
      // Its end closes the connection.
      if !File.isReadable(link.socket.file.descriptor, within: Link.promptWait) {
        Process.kill(link.peer)
      }
    }
  }

  func link(to slot: Int) -> Link? {
    (try? LocalSocket(connectingTo: socketPath(of: slot))).flatMap(Link.init)
  }
}
