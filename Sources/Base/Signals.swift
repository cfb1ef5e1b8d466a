import Glibc

nonisolated(unsafe) private var caught: sig_atomic_t = 0
nonisolated(unsafe) private var newlyIgnored: [Int32] = []

/// Catches the signals that would end the process in the middle of a write, so that it can finish
/// its files first.
package enum Signals {
  package static var wasInterrupted: Bool { caught != 0 }

  /// A closed pipe or a file size limit becomes a write error.
  package static func ignoreWriteSignals() {
    newlyIgnored = [SIGPIPE, SIGXFSZ].filter { !isIgnoring(signal($0, SIG_IGN)) }
  }

  /// Undoes `ignoreWriteSignals`, because a program that this process becomes would inherit it.
  static func restoreWriteSignals() {
    for number in newlyIgnored { signal(number, SIG_DFL) }
  }

  /// The first Ctrl-C or SIGTERM sets `wasInterrupted`; the second ends the process.
  package static func catchInterrupts() {
    var action = sigaction()
    action.__sigaction_handler.sa_handler = { caught = $0 }
    action.sa_flags = Int32(bitPattern: SA_RESETHAND)
    for number in [SIGINT, SIGTERM] {
      var previous = sigaction()
      sigaction(number, &action, &previous)
      // A shell ignores SIGINT for its background jobs, and that must stay so.
      if isIgnoring(previous.__sigaction_handler.sa_handler) { sigaction(number, &previous, nil) }
    }
  }

  /// For a mode of which Ctrl-C is the normal end. Another one still ends the process.
  package static func forgetInterruption() { caught = 0 }

  /// Raises the caught signal again, if there was one, so that a calling shell loop stops too.
  package static func reraise() {
    if caught != 0 { raise(caught) }
  }

  private static func isIgnoring(_ handler: sig_t?) -> Bool {
    unsafeBitCast(handler, to: Int.self) == unsafeBitCast(SIG_IGN, to: Int.self)
  }
}
