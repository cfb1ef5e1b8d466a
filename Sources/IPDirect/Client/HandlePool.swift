import Connect
import Curl

/// The easy handles of finished requests, for later ones with the same options and connection key.
/// Among thousands of small URLs, setting a handle up is a large part of the cost of each.
final class HandlePool {
  private var owner: (options: PreparedOptions, key: ConnectionKey)?
  private var handles: [EasyHandle] = []

  func take(for options: PreparedOptions, key: ConnectionKey) -> KeyedHandle? {
    guard fits(options, key) else { return nil }
    return handles.popLast().map { KeyedHandle($0, key: key) }
  }

  /// The pool holds handles of one kind, so another kind replaces them.
  func keep(_ handle: EasyHandle, options: PreparedOptions, key: ConnectionKey) {
    if !fits(options, key) {
      owner = (options, key)
      handles = []
    }
    handles.append(handle)
  }

  private func fits(_ options: PreparedOptions, _ key: ConnectionKey) -> Bool {
    owner?.options === options && owner?.key == key
  }
}
