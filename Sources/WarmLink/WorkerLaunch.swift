import Base

/// How a front end hands a slot to a new worker: `ipcurl` is called by the name below with the slot's
/// number, the listening socket as its standard input, and the pool's directory as its working one.
///
/// The socket is listening before the worker starts, so nobody has to poll for it.
package enum WorkerLaunch {
  package static let programName: Bytes = "ipcurl-worker"

  /// For the front end, which holds the slot.
  static func start(engine: Bytes, in pool: Pool, slot: Int, identity: PoolIdentity)
    throws(SystemError)
  {
    FileSystem.remove(pool.socketPath(of: slot))
    let listener = try LocalSocket(listeningAt: pool.socketPath(of: slot))
    guard try Process.forkDetached() else { return }
    defer { Process.exit(code: 1) }
    let null = try File("/dev/null", .append)
    try ProcessContext(
      files: [listener.file, null, null, pool.directory.file], creationMask: 0o077)?.adopt()
    Process.releaseInheritedDescriptors(keeping: [.standardInput, .standardOutput, .standardError])
    Signals.restoreDefaults()
    _ = Process.replace(
      with: engine, words: [programName, "\(slot)"], environment: identity.environment)
  }

  /// For the worker. `nil` if it was not started that way.
  package static func takeOver(arguments: [Bytes]) -> (
    pool: Pool, slot: Int, listener: LocalSocket
  )? {
    guard arguments.count == 1, let slot = arguments[0].wholeNumber, slot < .max,
      let directory = PrivateDirectory(".", createsIfMissing: false),
      let socket = try? File.standardInput.duplicate(),
      (try? LocalSocket(socket).claimListener()) != nil
    else { return nil }
    return (Pool(directory: directory), slot, LocalSocket(socket))
  }
}
