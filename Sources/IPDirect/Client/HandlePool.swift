import Connect
import Curl

/// The easy handles of finished requests, for later ones with the same options and connection key.
/// Among thousands of small URLs, setting a handle up is a large part of the cost of each.
final class HandlePool {
  /// What the handles in the pool have been set up for.
  private var options: PreparedOptions?
  private var destination: Destination?
  private var handles: [EasyHandle] = []

  func take(for options: PreparedOptions, to destination: Destination) -> ConfiguredHandle? {
    guard fits(options, destination) else { return nil }
    return handles.popLast().map { ($0, destination) }
  }

  /// The pool holds handles of one kind, so another kind replaces them.
  func keep(_ handle: EasyHandle, for options: PreparedOptions, to destination: Destination) {
    if !fits(options, destination) {
      self.options = options
      self.destination = destination
      handles = []
    }
    handles.append(handle)
  }

  private func fits(_ options: PreparedOptions, _ destination: Destination) -> Bool {
    self.options === options && self.destination?.hasSameKey(as: destination) == true
  }
}
