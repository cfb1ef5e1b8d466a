import Base

/// Takes a transfer's responses as they arrive. To throw ends the transfer with that failure.
package protocol TransferObserver: AnyObject {
  /// Every line of every response, redirects included, with its line end.
  func received(headerLine: Bytes) throws(Failure)
  /// A response's headers are complete. `isFinal` is false for a redirect that will be followed.
  func received(head: ResponseHead, isFinal: Bool) throws(Failure)
  /// The final response's body, piece by piece. The buffer is valid only during the call.
  func received(body: UnsafeRawBufferPointer) throws(Failure)
  /// What it writes the body with, if anything. The transfer pauses while that asks for it.
  var writer: QueuedWriter? { get }
}

/// How far a transfer has come, in bytes.
package struct Progress {
  /// The raw value ends the words "waiting for".
  package enum Wait: String, CaseIterable {
    case lookup = "DNS"
    case connection = "a connection"
    case handshake = "the TLS handshake"
    case response = "a response"
    case body = "more data"
    /// Under `--parallel-max-host`.
    case turn = "its turn"
    case retry = "a retry"
  }

  /// What it is waiting for, if nothing is moving.
  package var wait = Wait.body
  package var downloaded = 0
  package var downloadSize: Int?
  package var uploaded = 0
  package var uploadSize: Int?

  package init() {}
}
