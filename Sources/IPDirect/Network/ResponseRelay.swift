import Base
import CCurl
import Curl

/// Passes one hop's responses from libcurl to the observer. It holds back the body of a redirect
/// that will be followed.
final class ResponseRelay {
  /// A redirect's body is read so that its connection can be reused, up to this many bytes.
  private static let discardLimit = 1 << 20

  /// The latest complete head, other than a 1xx.
  private(set) var response: ResponseHead?
  private(set) var firstByte: Seconds?
  /// Why a callback aborted the transfer. libcurl can only report a write or read error.
  var abortCause: Failure?
  var resendGuard: ResendGuard

  private let observer: any TransferObserver
  private let prepared: PreparedOptions
  /// The bytes of a redirect's body so far; `nil` for any other response.
  private var discarded: Int?
  /// The bytes that `--max-filesize` still allows.
  private var remaining: Int
  private var isInHead = false
  private var closesConnection = false

  init(observer: any TransferObserver, prepared: PreparedOptions, isSafeMethod: Bool) {
    self.observer = observer
    self.prepared = prepared
    resendGuard = ResendGuard(
      isSafeMethod: isSafeMethod, negotiatesLogin: prepared.negotiatesLogin)
    remaining = prepared.options.maxFileSize > 0 ? prepared.options.maxFileSize : .max
  }

  var isDiscarding: Bool { discarded != nil }

  /// Passes on a proxy's response to CONNECT, which is no part of the server's response.
  func received(proxyHeaderLines lines: [Bytes]) {
    for line in lines {
      deliver { () throws(Failure) in try observer.received(headerLine: line) }
    }
  }

  /// False aborts the transfer.
  func received(headerLine line: Bytes, on handle: EasyHandle) -> Bool {
    if !isInHead, line.isStatusLine {
      isInHead = true
      firstByte = Clock.now
    }
    deliver { () throws(Failure) in try observer.received(headerLine: line) }
    if isInHead, line.isEndOfHead {
      let status = handle.number(CURLINFO_RESPONSE_CODE)
      let headers = prepared.options.recordsHeaders || status >= 300 ? handle.headers : []
      headEnded(ResponseHead(status: status, headers: headers))
    }
    return abortCause == nil
  }

  /// False aborts the transfer.
  func received(body: UnsafeRawBufferPointer) -> Bool {
    if let count = discarded {
      discarded = count + body.count
      return !closesConnection && count < Self.discardLimit
    }
    // HTTP/0.9 has no headers.
    if firstByte == nil { firstByte = Clock.now }
    let count = min(body.count, remaining)
    remaining -= count
    deliver { () throws(Failure) in
      try observer.received(body: UnsafeRawBufferPointer(rebasing: body[..<count]))
      if count < body.count { throw .tooLarge }
    }
    return abortCause == nil
  }

  private func headEnded(_ head: ResponseHead) {
    isInHead = false
    guard head.status >= 200 || head.status == 101 else {
      firstByte = nil
      return
    }
    let isFinal = !prepared.options.redirects.follows || RedirectPolicy.location(in: head) == nil
    response = head
    resendGuard.receivedHead(status: head.status)
    discarded = isFinal ? nil : 0
    closesConnection =
      !isFinal && head.headers.values("Connection").contains { $0.equalsIgnoringCase("close") }
    deliver { () throws(Failure) in
      try observer.received(head: head, isFinal: isFinal)
      guard isFinal, prepared.options.maxFileSize > 0 else { return }
      if prepared.options.refusesBody(announcedIn: head) { throw .tooLarge }
    }
  }

  private func deliver(_ work: () throws(Failure) -> Void) {
    guard abortCause == nil else { return }
    do {
      try work()
    } catch {
      abortCause = error
    }
  }
}
