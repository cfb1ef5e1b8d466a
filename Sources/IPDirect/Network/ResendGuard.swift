/// Decides whether libcurl may send a hop's request once more.
///
/// libcurl does so for a round of authentication, after a 417, and when a reused connection turns
/// out to be dead. It must not once any of the response has come, because the server has then acted
/// on the request. It is a value, which a `ResponseRelay` tells what has happened.
package struct ResendGuard {
  private enum Stage {
    case unsent, sent
    case receivedPart
    case receivedHead(status: Int)
  }

  private let negotiatesLogin: Bool
  private var stage = Stage.unsent
  private var sendings = 0

  package init(negotiatesLogin: Bool) { self.negotiatesLogin = negotiatesLogin }

  package mutating func receivedHeaderLine() {
    if case .sent = stage { stage = .receivedPart }
  }

  /// For a complete head other than a 1xx.
  package mutating func receivedHead(status: Int) { stage = .receivedHead(status: status) }

  /// Call each time that libcurl is about to send the request.
  ///
  /// - Parameter hasLostResponse: Whether libcurl has read, and not passed on, a response to the
  ///   sending with that number. The first is zero.
  package mutating func permitsSending(hasLostResponse: (Int) -> Bool) -> Bool {
    defer {
      stage = .sent
      sendings += 1
    }
    switch stage {
    case .unsent: return true
    case .sent: return !hasLostResponse(sendings - 1)
    case .receivedPart: return false
    case .receivedHead(let status): return negotiatesLogin || [401, 407, 417].contains(status)
    }
  }
}
