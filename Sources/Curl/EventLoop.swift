import Base
import CCurl

/// The event loop: one libcurl multi handle, with timers and watched descriptors beside its
/// transfers. The multi handle also holds the open connections and libcurl's DNS cache. A
/// `Transport` owns the loop, and one thread runs it.
///
/// Closures run from `run(until:)` and never inside a libcurl callback, so they may add and
/// remove handles. A callback that wants to must go through `soon`.
package final class EventLoop {
  /// Names a timer or a watch, to cancel it.
  package struct Token: Equatable {
    fileprivate let number: Int
  }

  private let raw = curl_multi_init()
  private var transfers: [UnsafeMutableRawPointer: (handle: EasyHandle, done: (Failure?) -> Void)] =
    [:]
  private var timers: [(token: Token, due: Seconds, fire: () -> Void)] = []
  private var watches: [(token: Token, descriptor: Int32, ready: () -> Void)] = []
  private var lastToken = 0
  private var hasNewTransfer = false

  /// Keeps up to `idleConnections` open for reuse.
  package init(idleConnections: Int) {
    _ = ipcurl_multi_set(raw, CURLMOPT_MAXCONNECTS, idleConnections)
  }

  deinit {
    for easy in transfers.keys { curl_multi_remove_handle(raw, easy) }
    curl_multi_cleanup(raw)
  }

  /// Starts the transfer. The handle stays on the loop, also after `done`, until it is removed.
  package func add(_ handle: EasyHandle, done: @escaping (Failure?) -> Void) throws(Failure) {
    let code = curl_multi_add_handle(raw, handle.raw)
    guard code == CURLM_OK else {
      throw Failure(
        .outOfMemory, "Cannot start a transfer: \(String(cString: curl_multi_strerror(code)))")
    }
    transfers[handle.raw] = (handle, done)
    hasNewTransfer = true
  }

  package func remove(_ handle: EasyHandle) {
    guard let entry = transfers.removeValue(forKey: handle.raw) else { return }
    withExtendedLifetime(entry) { _ = curl_multi_remove_handle(raw, handle.raw) }
  }

  /// Wakes the transfers that wait to share a connection. When it turns out to be HTTP/1.1, newer
  /// libcurls keep them waiting until a handle is removed, so this adds and removes one.
  package func wakeWaitingTransfers() {
    guard let idle = try? EasyHandle(), (try? add(idle) { _ in }) != nil else { return }
    remove(idle)
  }

  @discardableResult
  package func at(_ time: Seconds, _ fire: @escaping () -> Void) -> Token {
    let token = newToken()
    let index = timers.lastIndex { $0.due <= time }.map { $0 + 1 } ?? 0
    timers.insert((token, time, fire), at: index)
    return token
  }

  @discardableResult
  package func after(_ delay: Seconds, _ fire: @escaping () -> Void) -> Token {
    at(Clock.now + delay, fire)
  }

  /// Runs `work` before the loop next waits.
  @discardableResult
  package func soon(_ work: @escaping () -> Void) -> Token { at(0, work) }

  /// Calls `ready` once, when the descriptor can be read or has failed.
  package func whenReadable(_ descriptor: Int32, _ ready: @escaping () -> Void) -> Token {
    let token = newToken()
    watches.append((token, descriptor, ready))
    return token
  }

  package func cancel(_ token: Token?) {
    guard let token else { return }
    if let index = timers.lastIndex(where: { $0.token == token }) {
      timers.remove(at: index)
    } else if let index = watches.lastIndex(where: { $0.token == token }) {
      watches.remove(at: index)
    }
  }

  /// Drives everything until `isFinished`, or until a signal asks us to stop.
  package func run(until isFinished: () -> Bool) {
    while !isFinished(), !Signals.wasInterrupted {
      hasNewTransfer = false
      var running: Int32 = 0
      curl_multi_perform(raw, &running)
      reportFinishedTransfers()
      fireTimers()
      guard !isFinished(), !Signals.wasInterrupted else { return }
      // A stream of new transfers must not starve the watches.
      if !hasNewTransfer || !watches.isEmpty { wait() }
    }
  }

  private func newToken() -> Token {
    lastToken += 1
    return Token(number: lastToken)
  }

  private func reportFinishedTransfers() {
    var waiting: Int32 = 0
    while let message = curl_multi_info_read(raw, &waiting)?.pointee {
      guard message.msg == CURLMSG_DONE, let easy = message.easy_handle, let entry = transfers[easy]
      else { continue }
      entry.done(entry.handle.failure(for: message.data.result))
    }
  }

  private func fireTimers() {
    let now = Clock.now
    while let next = timers.first, next.due <= now, !Signals.wasInterrupted {
      timers.removeFirst()
      next.fire()
    }
  }

  private func wait() {
    let limit = hasNewTransfer ? 0 : min(1, timers.first.map { $0.due - Clock.now } ?? 1)
    let tokens = watches.map(\.token)
    var descriptors = watches.map {
      curl_waitfd(fd: $0.descriptor, events: Int16(CURL_WAIT_POLLIN), revents: 0)
    }
    curl_multi_poll(
      raw, &descriptors, UInt32(descriptors.count), Int32(limit.wholeMilliseconds), nil)
    // `curl_multi_poll` returns on an error or a hang-up without reporting it, so poll each again.
    for token in tokens {
      guard let index = watches.firstIndex(where: { $0.token == token }),
        File.isReadable(watches[index].descriptor)
      else { continue }
      watches.remove(at: index).ready()
    }
  }
}
