import Base

/// All that `ipcurl-warm` does: it hands its command line to a worker, and ends as that call did.
///
/// It parses none of ipcurl's flags. If no worker accepts the call, this process becomes the `ipcurl`
/// beside it. Once one has, the call is never made a second time.
package struct FrontEnd {
  private static let defaultIdleTime: Seconds = 60

  private let arguments = Arguments.all
  private let programName = Arguments.programName
  private let environment = Environment()

  package init() {}

  /// Returns the exit code.
  package func run() -> Int32 {
    do throws(Failure) {
      guard arguments.first != "--warm-status", arguments.first != "--warm-stop" else {
        try manageWorkers()
        return 0
      }
      let engine = Process.programPath.directoryName + "/ipcurl"
      if let code = try callWorker(of: engine) { return code }
      let error = Process.replace(
        with: engine, words: [programName] + arguments, environment: environment)
      throw Failure(.commandNotFound, "Cannot run '\(engine)'", because: error)
    } catch {
      let name: Bytes = programName == "curl" ? "curl" : "ipcurl"
      try? File.standardError.write("\(name): \(error.summary.printable)\n")
      return error.code.rawValue
    }
  }

  private func manageWorkers() throws(Failure) {
    guard arguments.count == 1 else {
      throw Failure(.usage, "option \(arguments[0]): takes no other arguments")
    }
    let path = Pool.path(in: environment)
    guard let pool = PrivateDirectory(path, createsIfMissing: false).map(Pool.init) else {
      guard FileSystem.status(of: path) != nil else { return }
      throw Failure(
        .usage, "No worker is used, because '\(path)' is not a directory of yours alone")
    }
    guard arguments[0] == "--warm-status" else { return pool.stopWorkers() }
    try Failure.prefixing("Failure writing output", code: .writeError) {
      try File.standardOutput.write(pool.status)
    }
  }

  /// `nil` if no worker has accepted the call.
  private func callWorker(of engine: Bytes) throws(Failure) -> Int32? {
    let idleTime = try idleTime()
    // A caller never waits for a busy worker, because two calls in one pipeline would wait for ever.
    guard idleTime > 0, let context = ProcessContext.current,
      let identity = PoolIdentity(engine: engine, environment: environment),
      let pool = PrivateDirectory(Pool.path(in: environment), createsIfMissing: true).map(
        Pool.init),
      case let first = identity.number * Pool.size,
      let (slot, lock) = pool.take(from: first..<first + Pool.size),
      let (link, isNew) = link(to: slot, in: pool, engine: engine, identity: identity)
    else { return nil }
    defer { withExtendedLifetime(lock) {} }
    let call = Call(
      identity: identity.text, programName: programName, arguments: arguments,
      environment: environment.entries, creationMask: context.creationMask,
      idleMilliseconds: idleTime.wholeMilliseconds)
    guard let worker = offer(call, passing: context.files, on: link, isNew: isNew) else {
      return nil
    }
    return try awaitEnd(of: worker, on: link)
  }

  /// Returns the worker's process if it has accepted the call. Signals are then passed on to it.
  private func offer(_ call: Call, passing files: [File], on link: Link, isNew: Bool) -> Int32? {
    // The worker may be far into the call before this process runs again. If a signal ended this one
    // then, the worker would be killed before it had saved its files.
    let signalDelay = SignalForwarding.Delay()
    defer { signalDelay.end() }
    link.socket.limitSending(to: Link.promptWait)
    let isSent = link.send(.call(call), passing: files)
    if !File.isReadable(link.socket.file.descriptor, within: isSent ? Link.promptWait : 0) {
      // A worker that is stopped or stuck must not run the call later, or keep the streams open.
      if !isNew { Process.kill(link.peer) }
      signalDelay.end()
    }
    guard isSent, case .accepted(let worker, let secretPositions) = link.receive()?.message,
      worker > 0
    else {
      return nil
    }
    SignalForwarding.start(to: worker)
    for position in secretPositions { Arguments.conceal(at: position) }
    return worker
  }

  private func idleTime() throws(Failure) -> Seconds {
    guard let text = environment["IPCURL_WARM_SECONDS"] else { return Self.defaultIdleTime }
    guard let seconds = text.decimalNumber else {
      throw Failure(.usage, "IPCURL_WARM_SECONDS: '\(text.taking(40))' is not a number of seconds")
    }
    return seconds
  }

  /// It starts the slot's worker if there is none.
  private func link(to slot: Int, in pool: Pool, engine: Bytes, identity: PoolIdentity)
    -> (Link, isNew: Bool)?
  {
    if let link = pool.link(to: slot) {
      // One that cannot be seen is in another PID namespace, and would decline.
      return link.peer > 0 ? (link, false) : nil
    }
    try? WorkerLaunch.start(engine: engine, in: pool, slot: slot, identity: identity)
    return pool.link(to: slot).map { ($0, true) }
  }

  private func awaitEnd(of worker: Int32, on link: Link) throws(Failure) -> Int32 {
    let ending = link.receive()?.message
    SignalForwarding.reraise()
    guard case .ended(let code) = ending else {
      throw Failure(
        .workerLost,
        "The worker (process \(Int(worker))) ended in the middle of the call. The request may have been"
          + " sent, so it is not made again")
    }
    return code
  }
}
