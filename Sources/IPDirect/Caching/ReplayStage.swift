import Base
import Curl
import HTTPCache

/// Passes a stored response to the observer as if the server had sent it, one piece for each turn
/// of the loop. A `CachingStage` owns it.
final class ReplayStage: HopStage {
  /// With the headers to show, which differ from the stored ones in `Age` or after a 304.
  private let entry: CacheEntry
  private let body: StoredResponse?
  /// Gets the body as well, where a 304 has renewed the entry.
  private let copy: PendingEntry?
  private let context: TransferContext
  private let observer: any TransferObserver
  private var record: HopRecord
  private var sent = 0
  private var nextPiece: EventLoop.Timer?
  private var completion: ((HopResult) -> Void)?

  init(
    _ entry: CacheEntry, body: StoredResponse?, copyingTo copy: PendingEntry?, record: HopRecord,
    context: TransferContext, observer: any TransferObserver
  ) {
    self.entry = entry
    self.body = body
    self.copy = copy
    self.record = record
    self.context = context
    self.observer = observer
  }

  var progress: Progress? {
    var progress = Progress()
    progress.downloaded = sent
    progress.downloadSize = entry.bodySize > 0 ? entry.bodySize : nil
    return progress
  }

  var recordSoFar: HopRecord? {
    var soFar = record
    soFar.timestamps.ended = Clock.now
    return soFar
  }

  func start(completion: @escaping (HopResult) -> Void) {
    self.completion = completion
    nextPiece = context.client.loop.soon { [weak self] in self?.sendHead() }
  }

  private func sendHead() {
    let redirects = context.options.redirects
    let response = ResponseHead(status: entry.status, headers: entry.headers)
    let isFinal = !redirects.follows || RedirectPolicy.location(in: response) == nil
    let lines = (entry.lines + [""]).map { $0 + "\r\n" }
    record.setResponse(response, redirects: redirects)
    record.info.httpVersion = entry.httpVersion
    record.info.headerSize = lines.reduce(0) { $0 + $1.count }
    record.info.conditionUnmet = false
    do throws(Failure) {
      for line in lines { try observer.received(headerLine: line) }
      try observer.received(head: response, isFinal: isFinal)
      guard isFinal else { return finish(nil) }
      try applyLimits()
      sendPiece()
    } catch {
      finish(error)
    }
  }

  func timeOut() { finish(context.timeoutFailure(received: sent)) }

  func cancel(_ failure: Failure) { finish(failure) }

  /// `--fail` and `--max-filesize`, as they apply to a response from the network.
  private func applyLimits() throws(Failure) {
    if entry.status >= 400, context.options.failsOnErrorStatus {
      throw .errorStatus(entry.status)
    }
    if context.options.refusesBody(ofSize: entry.wireSize) { throw .tooLarge }
  }

  private func sendPiece() {
    do throws(Failure) {
      let count = try body?.readPiece { piece throws(Failure) in
        try observer.received(body: piece)
        copy?.append(piece)
      }
      sent += count ?? 0
      if sent >= entry.bodySize { return finish(nil) }
      guard count != 0 else {
        throw Failure(.readError, "An entry of the HTTP cache was cut short")
      }
      let loop = context.client.loop
      if let writer = observer.writer, writer.shouldPause {
        nextPiece = loop.whenDrained(writer) { [weak self] in self?.sendPiece() }
      } else {
        nextPiece = loop.after(0) { [weak self] in self?.sendPiece() }
      }
    } catch {
      finish(error)
    }
  }

  private func finish(_ failure: Failure?) {
    guard let completion = completion.take() else { return }
    nextPiece = nil
    record.timestamps.ended = Clock.now
    record.info.downloaded = sent == entry.bodySize ? entry.wireSize : sent
    completion(HopResult(record: record, failure: failure))
  }
}
