import Base

/// Decides whether libcurl may send a hop's request once more.
///
/// libcurl does so for a round of authentication, after a 417, after a refused HTTP/2 stream, and
/// when a reused connection turns out to be dead. It must not once any of the response has come,
/// because the server has then acted on the request. Nor may it repeat a request of an unsafe method
/// after a dead connection, because the server may have acted. It is a value, which a `NetworkStage`
/// tells of each response and of libcurl's notes.
package struct ResendGuard {
  private enum Stream {
    case unknown
    /// libcurl 7.88 has opened one. It reports no refusal, and an error for any other end.
    case openedSilently
    case refused
  }

  private let isSafeMethod: Bool
  private let negotiatesLogin: Bool
  private var sendings = 0
  private var isResendAskedFor = false
  private var stream = Stream.unknown
  /// None of the latest sending has left, as on a connection that had been closed before.
  package private(set) var wasNotSent = false

  package init(isSafeMethod: Bool, negotiatesLogin: Bool) {
    self.isSafeMethod = isSafeMethod
    self.negotiatesLogin = negotiatesLogin
  }

  /// For a complete head other than a 1xx.
  package mutating func receivedHead(status: Int) {
    isResendAskedFor = negotiatesLogin || [401, 407, 417].contains(status)
  }

  /// A refused stream has not been processed (RFC 9113, 8.7). libcurl tells of it only in the text of
  /// its notes, so a version that words them differently does not get to resend.
  package mutating func receivedNote(_ text: Bytes) {
    if text.hasPrefix("Using Stream ID") { stream = .openedSilently }
    if text.hasPrefix("HTTP/2 stream"), text.includes("refused by server") { stream = .refused }
  }

  /// Call after `permitsSending`, if nothing can leave on the connection.
  package mutating func noteNotSent() { wasNotSent = true }

  /// Call each time that libcurl is about to send the request.
  ///
  /// - Parameters:
  ///   - hasError: Whether libcurl has reported an error in this transfer.
  ///   - hasResponse: Whether it has read any of a response to the sending with that number. The
  ///     first is zero.
  package mutating func permitsSending(hasError: Bool, hasResponse: (Int) -> Bool) -> Bool {
    defer {
      isResendAskedFor = false
      stream = .unknown
      wasNotSent = false
      sendings += 1
    }
    return wouldPermitSending(hasError: hasError, hasResponse: hasResponse)
  }

  /// The same answer, for a sending that is not yet due.
  package func wouldPermitSending(hasError: Bool, hasResponse: (Int) -> Bool) -> Bool {
    guard sendings > 0, !isResendAskedFor, !wasNotSent else { return true }
    let wasRefused = stream == .refused || (stream == .openedSilently && !hasError)
    return !hasResponse(sendings - 1) && (isSafeMethod || wasRefused)
  }
}
