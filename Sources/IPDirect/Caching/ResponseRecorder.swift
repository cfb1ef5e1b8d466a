import Base
import Curl
import HTTPCache

/// Stands between a `NetworkStage` and the observer. It copies a response that can be stored, and
/// holds back one that the stored response will replace: a 304 that answers the cache's own
/// conditions, or a server's error.
final class ResponseRecorder: TransferObserver {
  /// The last head. A hop has several if the server asks for a login.
  private(set) var latest: CacheEntry?
  /// The copy of the last response, if it can be stored.
  private(set) var pendingEntry: PendingEntry?

  private let observer: any TransferObserver
  private let heldStatuses: [Int]
  private let makePendingEntry: (CacheEntry) -> PendingEntry?
  private let started = Clock.now
  private var statusLine = Bytes()
  private var heldLines: [Bytes] = []

  init(
    observer: any TransferObserver, holding heldStatuses: [Int],
    makePendingEntry: @escaping (CacheEntry) -> PendingEntry?
  ) {
    self.observer = observer
    self.heldStatuses = heldStatuses
    self.makePendingEntry = makePendingEntry
  }

  var writer: QueuedWriter? { observer.writer }

  /// The status with which the last response began, if it has been kept from the observer.
  var heldStatus: Int? { heldLines.isEmpty ? nil : status }

  private var status: Int? { statusLine.words.dropFirst().first?.wholeNumber }

  func received(headerLine: Bytes) throws(Failure) {
    if headerLine.taking(5).equalsIgnoringCase("HTTP/") {
      try releaseLines()
      statusLine = headerLine
    }
    heldLines.append(headerLine)
    if heldStatuses.isEmpty || !heldStatuses.contains(status ?? 0) { try releaseLines() }
  }

  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    latest = CacheEntry(
      statusLine: statusLine, headers: head.headers, received: .init(), delay: Clock.now - started)
    guard heldStatus == nil else { return }
    latest?.hasBody = isFinal || head.headers.values("Content-Length") == ["0"]
    pendingEntry = latest.flatMap(makePendingEntry)
    try observer.received(head: head, isFinal: isFinal)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    guard heldStatus == nil else { throw Failure(.httpError, "HTTP \(status ?? 0)") }
    try observer.received(body: body)
    pendingEntry?.append(body)
  }

  private func releaseLines() throws(Failure) {
    defer { heldLines = [] }
    for line in heldLines { try observer.received(headerLine: line) }
  }
}
