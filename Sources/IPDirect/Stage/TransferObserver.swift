import Base
import Curl

/// Takes a transfer's responses as they arrive. To throw ends the transfer with that failure.
package protocol TransferObserver: AnyObject {
  /// The responses that follow are from this URL.
  func redirected(to url: URL)
  /// Every line of every response, redirects included, with its line end.
  func received(headerLine: Bytes) throws(Failure)
  /// A response's headers are complete. `isFinal` is false for a redirect that will be followed.
  func received(head: ResponseHead, isFinal: Bool) throws(Failure)
  /// The final response's body, piece by piece. The buffer is valid only during the call.
  func received(body: UnsafeRawBufferPointer) throws(Failure)
  /// What it writes the body with, if anything. The transfer pauses while that asks for it.
  var writer: QueuedWriter? { get }
  /// The transfer pauses until this time, for a rate that it shares with others.
  var pauseEnd: Seconds? { get }
}

extension TransferObserver {
  package var writer: QueuedWriter? { nil }
  package var pauseEnd: Seconds? { nil }

  package func redirected(to url: URL) {}
  package func received(headerLine: Bytes) {}
  package func received(head: ResponseHead, isFinal: Bool) {}
  package func received(body: UnsafeRawBufferPointer) {}
}
