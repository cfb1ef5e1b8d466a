import CSystem
import Glibc

/// Watches many sockets through one descriptor, at a cost that does not grow with their number.
///
/// It reports changes only: a socket is reported again once it has been read or written until that
/// would block, or after `reportAgain`.
package final class Poller {
  /// Names one socket's watch.
  package struct Watch {
    fileprivate let number: UInt64
    fileprivate let descriptor: Int32
  }

  /// It is readable while there is something to `dispatch`.
  package let file: File
  private var handlers: [UInt64: (_ hasFailed: Bool) -> Void] = [:]
  private var lastNumber: UInt64 = 0

  package init() throws(SystemError) {
    file = File(descriptor: try SystemError.retrying { epoll_create1(O_CLOEXEC) })
  }

  /// `handler` runs when the socket may have become readable or writable, or has failed.
  package func watch(_ socket: File, handler: @escaping (_ hasFailed: Bool) -> Void)
    throws(SystemError) -> Watch
  {
    lastNumber += 1
    let watch = Watch(number: lastNumber, descriptor: socket.descriptor)
    _ = try SystemError.retrying { change(EPOLL_CTL_ADD, watch) }
    handlers[watch.number] = handler
    return watch
  }

  package func reportAgain(_ watch: Watch) { _ = change(EPOLL_CTL_MOD, watch) }

  /// Call before the socket is closed.
  package func cancel(_ watch: Watch) {
    if handlers.removeValue(forKey: watch.number) != nil { _ = change(EPOLL_CTL_DEL, watch) }
  }

  /// Runs the handlers of some of the sockets that have changed. It does not block.
  package func dispatch() {
    var events = [ipcurl_poller_event](repeating: .init(), count: Int(IPCURL_POLLER_BATCH))
    let count = Int(ipcurl_poller_take(file.descriptor, &events))
    for event in events.prefix(max(count, 0)) { handlers[event.number]?(event.has_failed) }
  }

  private func change(_ operation: Int32, _ watch: Watch) -> Int32 {
    ipcurl_poller_change(file.descriptor, operation, watch.descriptor, watch.number)
  }
}
