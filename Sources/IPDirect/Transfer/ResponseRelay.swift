import Base
import CCurl
import Curl

/// Hands one hop's replies to the observer, and keeps from it the body of a redirect to follow.
struct ResponseRelay {
  /// A redirect's body is read so that its connection can be reused, but not at any price.
  private static let discardLimit = 1 << 20

  private let observer: any TransferObserver
  private let followsRedirects: Bool
  private let recordsHeaders: Bool
  private var discarded: Int?
  private var isInHead = false
  private(set) var response: ResponseHead?
  private(set) var firstByte: Seconds?
  /// Why we aborted from a callback, which libcurl can only call a write or read error.
  var abortCause: Failure?

  init(observer: any TransferObserver, followsRedirects: Bool, recordsHeaders: Bool) {
    self.recordsHeaders = recordsHeaders
    self.observer = observer
    self.followsRedirects = followsRedirects
  }

  var isDiscarding: Bool { discarded != nil }

  /// Lines that are no part of the server's reply: a proxy's answer to CONNECT.
  mutating func show(_ headerLines: [Bytes]) {
    for line in headerLines {
      deliver { observer throws(Failure) in try observer.received(headerLine: line) }
    }
  }

  /// False aborts the transfer.
  mutating func received(headerLine line: Bytes, on handle: EasyHandle) -> Bool {
    if !isInHead, line.array.starts(with: "http/".utf8, by: { $0.lowercased == $1 }) {
      isInHead = true
      firstByte = Clock.now
    }
    deliver { observer throws(Failure) in try observer.received(headerLine: line) }
    if isInHead, line.count <= 2, line.trimmed.isEmpty {
      let status = handle.number(CURLINFO_RESPONSE_CODE)
      headEnded(
        ResponseHead(status: status, headers: recordsHeaders || status >= 300 ? handle.headers : [])
      )
    }
    return abortCause == nil
  }

  /// False aborts the transfer.
  mutating func received(body: UnsafeRawBufferPointer) -> Bool {
    if let count = discarded {
      discarded = count + body.count
      let closes = response?.headers.values("Connection").contains {
        $0.equalsIgnoringCase("close")
      }
      return closes != true && count < Self.discardLimit
    }
    // HTTP/0.9 has no headers.
    if firstByte == nil { firstByte = Clock.now }
    deliver { observer throws(Failure) in try observer.received(body: body) }
    return abortCause == nil
  }

  private mutating func headEnded(_ head: ResponseHead) {
    isInHead = false
    guard head.status >= 200 || head.status == 101 else {
      firstByte = nil
      return
    }
    let isFinal = !followsRedirects || RedirectPolicy.location(in: head) == nil
    response = head
    discarded = isFinal ? nil : 0
    deliver { observer throws(Failure) in try observer.received(head: head, isFinal: isFinal) }
  }

  private mutating func deliver(_ work: (any TransferObserver) throws(Failure) -> Void) {
    guard abortCause == nil else { return }
    do {
      try work(observer)
    } catch {
      abortCause = error
    }
  }
}
