import Base
import WarmLink

/// A command line that has been read, and that a worker can run as `ipcurl` would.
/// `run` returns the exit code.
package typealias PreparedCall = (secretPositions: [Int], run: (KeptTransports) -> Int32)

/// Runs the calls of `ipcurl-warm`, one at a time, until it has been idle for too long.
///
/// For a call it takes on the caller's streams, directory and umask, and gives them up before it
/// reports the end. It dies of a signal as `ipcurl` would, and at once if its caller dies. So a call that
/// was cut short leaves nothing behind for the next.
package final class Worker {
  /// Reads a call without any effect. It returns `nil` for one that needs a process of its own.
  package typealias Preparation = (Call, WriteQueues) -> PreparedCall?

  private let pool: Pool
  private let slot: Int
  private let listener: LocalSocket
  private let identity: PoolIdentity
  private let confinement: Bytes
  private let idleContext: ProcessContext
  private let output: WriteQueues
  private let prepare: Preparation
  private let transports = KeptTransports()
  /// The first caller is waiting already.
  private var deadline = Clock.uptime + Link.promptWait

  /// `nil` unless a front end has started this process.
  package init?(arguments: [Bytes], output: WriteQueues, prepare: @escaping Preparation) {
    guard let launch = WorkerLaunch.takeOver(arguments: arguments),
      let identity = PoolIdentity(engine: "/proc/self/exe", environment: Environment()),
      let confinement = Confinement.whole(of: Process.number),
      let idleContext = ProcessContext.detached, (try? idleContext.adopt()) != nil
    else { return nil }
    pool = launch.pool
    slot = launch.slot
    listener = launch.listener
    self.identity = identity
    self.confinement = confinement
    self.idleContext = idleContext
    self.output = output
    self.prepare = prepare
  }

  package func run() {
    let socket = FileReference(pool.socketPath(of: slot))
    while true {
      if File.isReadable(listener.file.descriptor, within: max(deadline - Clock.uptime, 0.05)) {
        guard let accepted = try? listener.accept() else { return }
        if let link = Link(accepted) { serve(link) }
      } else if FileReference(socket.path) != socket {
        return
      } else if Clock.uptime >= deadline, let held = pool.take(from: slot..<slot + 1) {
        // Without the slot, a caller may be about to connect.
        return withExtendedLifetime(held) { FileSystem.remove(socket.path) }
      }
    }
  }

  private func serve(_ link: Link) {
    var received = link.receive(within: Link.promptWait)
    if received?.message == .stop { Process.exit(code: 0) }
    guard case .call(let call) = received?.message else { return }
    var ending = Message.declined
    // The kernel says how the caller is confined, since a confined one could claim any identity.
    if call.identity == identity.text, Confinement.whole(of: link.peer) == confinement,
      (try? ProcessContext(files: received?.files ?? [], creationMask: call.creationMask)?.adopt())
        != nil
    {
      ending = run(call, for: link)
      deadline = Clock.uptime + Seconds(call.idleMilliseconds) / 1000
    }
    received = nil
    // Whatever still holds a pipe of the caller's is closed by the end of this process.
    let isClean =
      (try? idleContext.adopt()) != nil && !output.isAnyOpen && !transports.hasLeftovers
    link.socket.setKillsOnActivity(false)
    link.send(ending)
    guard isClean else { Process.exit(code: 0) }
    transports.noteOpenConnections()
  }

  private func run(_ call: Call, for link: Link) -> Message {
    guard let prepared = prepare(call, output) else { return .declined }
    link.socket.setKillsOnActivity(true)
    guard link.send(.accepted(worker: Process.number, secretPositions: prepared.secretPositions))
    else { return .declined }
    let code = prepared.run(transports)
    Signals.stopCatchingInterrupts()
    Signals.reraise()
    return .ended(exitCode: code)
  }
}
