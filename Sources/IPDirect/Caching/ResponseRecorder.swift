import Base
import Curl
import HTTPCache

/// Stands between a `NetworkStage` and the observer. It copies a response that can be stored, and
/// holds back a 304 that answers the cache's own conditions, which the user did not ask for.
final class ResponseRecorder: TransferObserver {
  /// The last head. A hop has several if the server asks for a login.
  private(set) var latest: CacheEntry?
  /// The copy of the last response, if it can be stored.
  private(set) var pendingEntry: PendingEntry?

  private let observer: any TransferObserver
  private let isRevalidating: Bool
  private let makePendingEntry: (CacheEntry) -> PendingEntry?
  private let started = Clock.now
  private var statusLine = Bytes()
  private var heldLines: [Bytes] = []

  init(
    observer: any TransferObserver, isRevalidating: Bool,
    makePendingEntry: @escaping (CacheEntry) -> PendingEntry?
  ) {
    self.observer = observer
    self.isRevalidating = isRevalidating
    self.makePendingEntry = makePendingEntry
  }

  var writer: QueuedWriter? { observer.writer }

  /// Whether the last response began as a 304, and has been kept from the observer.
  var isHolding304: Bool { !heldLines.isEmpty }

  func received(headerLine: Bytes) throws(Failure) {
    if headerLine.taking(5).equalsIgnoringCase("HTTP/") {
      try releaseLines()
      statusLine = headerLine
    }
    heldLines.append(headerLine)
    if !isRevalidating || statusLine.words.dropFirst().first != "304" { try releaseLines() }
  }

  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    latest = CacheEntry(
      statusLine: statusLine, headers: head.headers, received: .init(), delay: Clock.now - started)
    guard !isHolding304 else { return }
    latest?.hasBody = isFinal || head.headers.values("Content-Length") == ["0"]
    pendingEntry = latest.flatMap(makePendingEntry)
    try observer.received(head: head, isFinal: isFinal)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    try observer.received(body: body)
    pendingEntry?.append(body)
  }

  private func releaseLines() throws(Failure) {
    defer { heldLines = [] }
    for line in heldLines { try observer.received(headerLine: line) }
  }
}
