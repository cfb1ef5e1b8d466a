import Glibc

nonisolated(unsafe) private var target: pid_t = 0
nonisolated(unsafe) private var forwarded: sig_atomic_t = 0

/// Passes Ctrl-C, SIGTERM and Ctrl-Z on to the process that does this one's work.
package enum SignalForwarding {
  /// Keeps those signals waiting while it is not yet known who is to get them.
  package struct Delay {
    private var earlierMask = sigset_t()

    package init() {
      var delayed = sigset_t()
      for number in [SIGINT, SIGTERM, SIGTSTP] { sigaddset(&delayed, number) }
      sigprocmask(SIG_BLOCK, &delayed, &earlierMask)
    }

    package func end() {
      var mask = earlierMask
      sigprocmask(SIG_SETMASK, &mask, nil)
    }
  }

  /// A signal that this process ignores is not passed on.
  package static func start(to process: Int32) {
    target = process
    for number in [SIGINT, SIGTERM] {
      Signals.handle(number, flags: SA_RESTART) { number in
        forwarded = number
        kill(target, number)
      }
    }
    forwardStops()
  }

  /// Ends this process by the last signal that it has passed on, if there was one.
  package static func reraise() {
    guard forwarded != 0 else { return }
    signal(forwarded, SIG_DFL)
    raise(forwarded)
  }
}

private func forwardStops() {
  Signals.handle(SIGTSTP, flags: SA_RESTART | SA_NODEFER | Int32(bitPattern: SA_RESETHAND)) { _ in
    kill(target, SIGSTOP)
    // This returns when the shell lets the process go on.
    raise(SIGTSTP)
    kill(target, SIGCONT)
    forwardStops()
  }
}
