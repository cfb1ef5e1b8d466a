import Base

/// Decides whether libcurl may send a hop's request once more.
///
/// libcurl does so for a round of authentication, after a 417, and when a reused connection turns
/// out to be dead. It must not once any of the response has come, because the server has then acted
/// on the request. It is a value, which a `ResponseRelay` tells of each response.
package struct ResendGuard {
  private let negotiatesLogin: Bool
  private var sendings = 0
  private var isResendAskedFor = false
  private var wasLastChance = false

  package init(negotiatesLogin: Bool) { self.negotiatesLogin = negotiatesLogin }

  /// For a complete head other than a 1xx.
  package mutating func receivedHead(status: Int) {
    isResendAskedFor = negotiatesLogin || [401, 407, 417].contains(status)
  }

  /// Call each time that libcurl is about to send the request. `nil` lets it.
  ///
  /// - Parameters:
  ///   - isLastChance: This sending may not be repeated for want of a response. That is so for an unsafe
  ///     request on an earlier command's connection, where a new process would have had a new one.
  ///   - hasResponse: Whether libcurl has read any of a response to the sending with that number. The
  ///     first is zero.
  package mutating func objectionToSending(isLastChance: Bool = false, hasResponse: (Int) -> Bool)
    -> Failure?
  {
    defer {
      isResendAskedFor = false
      wasLastChance = isLastChance
      sendings += 1
    }
    guard sendings > 0, !isResendAskedFor else { return nil }
    if hasResponse(sendings - 1) {
      return Failure(
        .emptyResponse, "The server broke off its response, so the request was not sent again")
    }
    return wasLastChance ? Failure(.emptyResponse, "Empty reply from server") : nil
  }
}
