import Base
import CCurl
import Curl

/// Plays a stored reply to a transfer's observer, a piece for each turn of the loop.
final class Replay: HopStage {
  /// What to play.
  struct Script {
    /// With the headers to show, which are not quite the stored ones.
    let entry: CacheEntry
    let body: StoredResponse?
    /// Takes the body as well, where a 304 has renewed the entry.
    var pendingEntry: PendingEntry?
  }

  private let script: Script
  private let transfer: Transfer
  private var record: HopRecord
  private var completion: ((HopRecord, Failure?) -> Void)?
  private var token: EventLoop.Token?
  private var played = 0

  private var entry: CacheEntry { script.entry }
  private var options: RequestOptions { transfer.request.options }

  init(
    _ script: Script, record: HopRecord, of transfer: Transfer,
    completion: @escaping (HopRecord, Failure?) -> Void
  ) {
    self.script = script
    self.record = record
    self.transfer = transfer
    self.completion = completion
  }

  var progress: Progress? {
    var progress = Progress()
    progress.downloaded = played
    progress.downloadSize = entry.bodySize > 0 ? entry.bodySize : nil
    return progress
  }

  func start() {
    let response = ResponseHead(status: entry.status, headers: entry.headers)
    let location = RedirectPolicy.location(in: response)
    let isFinal = location == nil || !options.redirects.follows
    let lines = (entry.lines + [""]).map { $0 + "\r\n" }
    record.response = response
    record.redirectTarget = location.flatMap {
      try? record.url.following($0, keepingDots: options.redirects.keepsDotSegments)
    }
    record.info.httpVersion = entry.httpVersion
    record.info.headerSize = lines.reduce(0) { $0 + $1.count }
    record.info.conditionUnmet = false
    do throws(Failure) {
      for line in lines { try transfer.observer.received(headerLine: line) }
      try transfer.observer.received(head: response, isFinal: isFinal)
      guard isFinal else { return finish(nil) }
      try applyLimits()
      playPiece()
    } catch {
      finish(error)
    }
  }

  /// What libcurl does on a reply's headers.
  private func applyLimits() throws(Failure) {
    if entry.status >= 400, options.settings.isOn(CURLOPT_FAILONERROR) {
      throw Failure(.httpError, "The requested URL returned error: \(entry.status)")
    }
    if options.refusesBody(ofSize: entry.wireSize) {
      throw Failure(.fileTooLarge, "Maximum file size exceeded")
    }
  }

  private func playPiece() {
    do throws(Failure) {
      let count = try script.body?.readPiece { piece throws(Failure) in
        try transfer.observer.received(body: piece)
        script.pendingEntry?.append(piece)
      }
      played += count ?? 0
      if played >= entry.bodySize { return finish(nil) }
      guard count != 0 else {
        throw Failure(.readError, "An entry of the HTTP cache was cut short")
      }
      token = transfer.engine.loop.after(0) { [self] in playPiece() }
    } catch {
      finish(error)
    }
  }

  func timeOut() {
    let elapsed = (Clock.now - transfer.started).wholeMilliseconds
    finish(
      Failure(
        .timedOut, "Operation timed out after \(elapsed) milliseconds with \(played) bytes received"
      ))
  }

  func finish(_ failure: Failure?) {
    guard let completion else { return }
    self.completion = nil
    transfer.engine.loop.cancel(token)
    record.timestamps.ended = Clock.now
    record.info.downloaded = played == entry.bodySize ? entry.wireSize : played
    completion(record, failure)
  }
}

extension Timestamps {
  /// For a hop that waits for no lookup, connection or server.
  init(instant time: Seconds) {
    self.init(started: time)
    resolved = time
    connected = time
    ready = time
    firstByte = time
  }
}

extension RequestOptions {
  /// By `--max-filesize`.
  func refusesBody(ofSize size: Int) -> Bool {
    settings.number(CURLOPT_MAXFILESIZE_LARGE).map { $0 > 0 && size > $0 } ?? false
  }
}
