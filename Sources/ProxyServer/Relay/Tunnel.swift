/// Copies bytes both ways, untouched. Each direction ends by itself, so a half-close passes through.
struct Tunnel {
  let client: Channel
  let server: Channel

  /// Copies what can be copied now. Returns false once both directions have ended.
  func advance() -> Bool {
    let directions = [(client, server), (server, client)]
    for (source, target) in directions {
      while target.takesMore, let piece = source.read() { target.write(piece) }
    }
    var isOpen = false
    for (source, target) in directions where !target.isBroken {
      if !source.hasEnded || !target.isDrained {
        isOpen = true
      } else if !source.isBroken {
        target.finishWriting()
      }
    }
    guard !isOpen else { return true }
    for (source, target) in directions where source.isBroken { target.abortOnClose() }
    return false
  }
}
