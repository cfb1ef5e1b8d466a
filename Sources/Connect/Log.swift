import Curl

/// Where one command's warnings and `-v` lines go. A `Client` owns it, and hands it to the layers
/// below.
package final class Log {
  /// Which transfer and connection a line of the trace is about, as far as that is known.
  package typealias Subject = (transfer: Int?, connection: Int?)
  package typealias Trace = (TraceKind, UnsafeRawBufferPointer, Subject) -> Void

  /// Keeps the memory of a run with very many hosts flat. Past it, a warning may be repeated.
  private static let topicLimit = 4096

  /// Prints one line, unless the user has asked for silence.
  package let warn: (String) -> Void
  /// Set under `-v`. Exchanges with resolvers never reach it, because their URLs hold secrets.
  package let trace: Trace?
  private var topics: Set<String> = []

  package init(warn: @escaping (String) -> Void = { _ in }, trace: Trace? = nil) {
    self.warn = warn
    self.trace = trace
  }

  /// Warns once for each topic, however many transfers meet it. The default topic is the text.
  package func warnOnce(_ text: String, topic: String? = nil) {
    if topics.count > Self.topicLimit { topics = [] }
    if topics.insert(topic ?? text).inserted { warn(text) }
  }

  /// Lets these be warned of again, once their cause has passed.
  package func forget(topics ended: @autoclosure () -> [String]) {
    if !topics.isEmpty { topics.subtract(ended()) }
  }

  /// Adds a line to the trace, if there is one.
  package func note(_ text: @autoclosure () -> String) {
    guard let trace else { return }
    Array((text() + "\n").utf8).withUnsafeBytes { trace(.note, $0, (nil, nil)) }
  }
}
