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
    for number in [SIGINT, SIGTERM] {
      handle(number, flags: Int32(bitPattern: SA_RESETHAND)) { caught = $0 }
    }
  }

  /// Gives every signal its default action, and blocks none.
  package static func restoreDefaults() {
    for number in 1..<Int32(32) { signal(number, SIG_DFL) }
    var none = sigset_t()
    sigprocmask(SIG_SETMASK, &none, nil)
  }

  /// Undoes `catchInterrupts`.
  package static func stopCatchingInterrupts() {
    for number in [SIGINT, SIGTERM] { signal(number, SIG_DFL) }
  }

  /// A signal that is ignored stays so, as SIGINT is for a shell's background jobs.
  static func handle(_ number: Int32, flags: Int32, with handler: @escaping sig_t) {
    var action = sigaction()
    sigaction(number, nil, &action)
    guard !isIgnoring(action.__sigaction_handler.sa_handler) else { return }
    action.__sigaction_handler.sa_handler = handler
    action.sa_flags = flags
    sigaction(number, &action, nil)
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
