/// Decides whether libcurl may send a hop's request once more.
///
/// libcurl does so for a round of authentication, after a 417, and when a reused connection turns
/// out to be dead. It must not once any of the response has come, because the server has then acted
/// on the request. It is a value, which a `ResponseRelay` tells of each response.
package struct ResendGuard {
  private let negotiatesLogin: Bool
  private var sendings = 0
  private var isResendAskedFor = false

  package init(negotiatesLogin: Bool) { self.negotiatesLogin = negotiatesLogin }

  /// For a complete head other than a 1xx.
  package mutating func receivedHead(status: Int) {
    isResendAskedFor = negotiatesLogin || [401, 407, 417].contains(status)
  }

  /// Call each time that libcurl is about to send the request.
  ///
  /// - Parameter hasResponse: Whether libcurl has read any of a response to the sending with that
  ///   number. The first is zero.
  package mutating func permitsSending(hasResponse: (Int) -> Bool) -> Bool {
    defer {
      isResendAskedFor = false
      sendings += 1
    }
    return sendings == 0 || isResendAskedFor || !hasResponse(sendings - 1)
  }
}
