import Base
import CCurl
import Curl

/// Pauses one transfer while its output waits for a slow reader, or its upload for a slow writer,
/// or while it is ahead of its rate or has had its `TurnShare`. The loop and the other transfers go on meanwhile. A
/// `NetworkStage` owns it.
final class FlowControl {
  private let handle: EasyHandle
  private let loop: EventLoop
  /// libcurl goes on decoding a paused HTTP/2 stream while it reads another on that connection, and
  /// fails once it has kept 64 MB. Such a response fills the `WriteQueue`, which then blocks.
  private lazy var mayPauseReceiving =
    handle.number(CURLINFO_HTTP_VERSION) != Int(CURL_HTTP_VERSION_2_0) || !isEncoded
  private lazy var isEncoded = !handle.headers.values("Content-Encoding").isEmpty
  private var waitsForOutput = false
  private var outputWatch: EventLoop.Timer?
  private var uploadWatch: EventLoop.Timer?
  private var rateTimer: EventLoop.Timer?

  init(of handle: EasyHandle, loop: EventLoop) {
    self.handle = handle
    self.loop = loop
  }

  /// It pauses from the loop, after libcurl has handed over all that it has read. Paused from a
  /// callback, libcurl would keep the rest itself, and fail if that decompresses to too much.
  func pauseReceiving(untilDrained writer: QueuedWriter) {
    guard outputWatch == nil, mayPauseReceiving else { return }
    outputWatch = loop.soon { [weak self] in
      guard let self else { return }
      setWaitsForOutput(true)
      outputWatch = loop.whenDrained(writer) { [weak self] in
        self?.outputWatch = nil
        self?.setWaitsForOutput(false)
      }
    }
  }

  /// It pauses at once, from a callback, and so leaves alone a body that libcurl may be decompressing.
  func pauseReceiving(until time: Seconds) {
    guard rateTimer == nil, !isEncoded else { return }
    rateTimer = loop.at(time) { [weak self] in
      self?.rateTimer = nil
      self?.applyPause()
    }
    applyPause()
  }

  /// For an upload that has returned `UploadStep.pause`.
  func resumeSending(whenReadable file: File) {
    uploadWatch = loop.whenReadable(file.descriptor) { [weak self] in self?.applyPause() }
  }

  private func setWaitsForOutput(_ waits: Bool) {
    waitsForOutput = waits
    applyPause()
  }

  private func applyPause() { handle.setPaused(receiving: waitsForOutput || rateTimer != nil) }
}
