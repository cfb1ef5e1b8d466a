import Base
import CCurl
import Curl

/// Pauses one transfer while its output waits for a slow reader, or its upload for a slow writer.
/// The loop and the other transfers go on meanwhile. A `NetworkStage` owns it.
final class FlowControl {
  private let handle: EasyHandle
  private let loop: EventLoop
  /// libcurl goes on decoding a paused HTTP/2 stream while it reads another on that connection, and
  /// fails once it has kept 64 MB. Such a response fills the `WriteQueue`, which then blocks.
  private lazy var mayPauseReceiving =
    handle.number(CURLINFO_HTTP_VERSION) != Int(CURL_HTTP_VERSION_2_0)
    || handle.headers.values("Content-Encoding").isEmpty
  private var isReceivingPaused = false
  private var outputWatch: EventLoop.Token?
  private var uploadWatch: EventLoop.Token?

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
      setReceivingPaused(true)
      outputWatch = loop.whenDrained(writer) { [weak self] in
        self?.outputWatch = nil
        self?.setReceivingPaused(false)
      }
    }
  }

  /// For an upload that has returned `UploadStep.pause`.
  func resumeSending(whenReadable file: File) {
    loop.cancel(uploadWatch)
    uploadWatch = loop.whenReadable(file.descriptor) { [weak self] in
      guard let self else { return }
      handle.setPaused(receiving: isReceivingPaused)
    }
  }

  func stop() {
    loop.cancel(outputWatch)
    loop.cancel(uploadWatch)
  }

  private func setReceivingPaused(_ isPaused: Bool) {
    isReceivingPaused = isPaused
    handle.setPaused(receiving: isPaused)
  }
}
