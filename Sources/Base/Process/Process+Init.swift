import CSystem
import Glibc

extension Process {
  /// If this is a container's first process, it stays behind as an init, and only a copy returns. The kernel
  /// gives the first process every orphan as a child, and a command that waits for all its children would
  /// wait for those too. Call it before any thread has started.
  package static func leaveInitBehind() throws(SystemError) {
    guard getpid() == 1 else { return }
    var all = sigset_t()
    var inheritedMask = sigset_t()
    sigfillset(&all)
    sigprocmask(SIG_BLOCK, &all, &inheritedMask)
    // If it were ignored, the copy's status would be lost.
    let inheritedAction = signal(SIGCHLD, SIG_DFL)
    let copy = try SystemError.retrying(ipcurl_fork)
    guard copy == 0 else { serveAsInit(for: copy, hearing: &all) }
    signal(SIGCHLD, inheritedAction)
    sigprocmask(SIG_SETMASK, &inheritedMask, nil)
  }

  /// Passes signals on, reaps orphans, and ends as the command has, with a shell's code for a signal.
  private static func serveAsInit(for command: pid_t, hearing signals: inout sigset_t) -> Never {
    releaseInheritedDescriptors(keeping: [])
    while true {
      var details = siginfo_t()
      let number = sigwaitinfo(&signals, &details)
      // A terminal's signal has reached the command already, which is in the same process group.
      let isFromTerminal = details.si_code == Int32(SI_KERNEL) && number != SIGHUP
      if number > 0, number != SIGCHLD, !isFromTerminal { Glibc.kill(command, number) }
      var status: Int32 = 0
      while case let ended = waitpid(-1, &status, WNOHANG), ended > 0 {
        let endingSignal = status & 0x7F
        if ended == command {
          exit(code: endingSignal == 0 ? status >> 8 & 0xFF : 128 + endingSignal)
        }
      }
    }
  }
}
