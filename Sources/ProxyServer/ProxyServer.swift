import Base
import Connect
import Curl

/// An HTTP proxy on loopback that connects by HTTPDNS.
///
/// It listens from when it is made, and serves while `run` runs. It owns the clients' connections,
/// whose sockets are all on its `Poller`, and one `Uplink` at a time, on whose loop that poller is
/// watched.
package final class ProxyServer: ClientConnectionOwner {
  private static let connectionLimit = 4096
  /// So many connections past the limit are told so. Further ones wait to be accepted.
  private static let refusalLimit = 32
  /// For the resolvers, the caches and the refused connections.
  private static let spareDescriptors = 128
  private static let sweepInterval: Seconds = 1

  let poller: Poller
  let login: Bytes?
  /// It has secrets and no password, so only this user and root may use it.
  private let checksUser: Bool
  private let listener: LoopbackListener
  private var settings: ProxySettings
  private let makeLog: () -> Log
  private let onFailure: (Failure) -> Void
  private var uplink: Uplink?
  private var connections: [ObjectIdentifier: ClientConnection] = [:]
  private var limit = connectionLimit
  private var isStopped = false
  private var pollerWatch: EventLoop.Timer?
  private var nextSweep: EventLoop.Timer?

  /// - Parameters:
  ///   - port: 0 takes a free one.
  ///   - login: The `USER:PASSWORD` that every request must have, if any.
  ///   - onFailure: Hears of each request that fails.
  package init(
    port: UInt16, login: Bytes?, settings: ProxySettings, makeLog: @escaping () -> Log,
    onFailure: @escaping (Failure) -> Void
  ) throws(Failure) {
    do {
      listener = try LoopbackListener(port: port)
      poller = try Poller()
    } catch {
      throw Failure(.interfaceFailed, "Cannot listen on 127.0.0.1 port \(port)", because: error)
    }
    self.login = login
    self.settings = settings
    self.makeLog = makeLog
    self.onFailure = onFailure
    checksUser = login == nil && settings.holdsSecrets
    self.settings.dropUpstreamProxies(atOwnPort: listener.port, warn: makeLog().warn)
  }

  /// What a program's proxy variable is to hold.
  package var url: Bytes { "http://\(login.map { $0 + "@" } ?? "")127.0.0.1:\(listener.port)" }

  /// Serves until that process has ended, or until a signal asks us to stop.
  package func run(writing output: WriteQueues, whileAlive process: ProcessWatch?) throws(Failure) {
    // A connection takes two descriptors, and more while its addresses race.
    limit = max(1, min(limit, (Process.raiseOpenFileLimit() - Self.spareDescriptors) / 3))
    _ = try Failure.prefixing("Cannot watch the proxy's socket", code: .outOfMemory) {
      try poller.watch(listener.file) { [unowned self] _ in acceptConnections() }
    }
    while !isStopped, !Signals.wasInterrupted { serve(writing: output, whileAlive: process) }
    listener.stop()
  }

  /// Serves on a new uplink, until that is out of date.
  private func serve(writing output: WriteQueues, whileAlive process: ProcessWatch?) {
    let current = Uplink(settings, log: makeLog())
    let loop = current.client.loop
    loop.output = output
    uplink = current
    for connection in connections.values { connection.redial() }
    watchPoller(on: loop)
    sweep(on: loop, process: process)
    let endWatch = process?.file.map { loop.whenReadable($0.descriptor) { self.isStopped = true } }
    withExtendedLifetime(endWatch) { loop.run { isStopped || uplink == nil } }
    current.close()
    if uplink == nil { settings.rereadHostsFiles(warn: current.client.log.warn) }
  }

  private func watchPoller(on loop: EventLoop) {
    pollerWatch = loop.whenReadable(poller.file.descriptor) { [unowned self, unowned loop] in
      poller.dispatch()
      watchPoller(on: loop)
    }
  }

  private func sweep(on loop: EventLoop, process: ProcessWatch?) {
    nextSweep = loop.after(Self.sweepInterval) { [unowned self, unowned loop] in
      isStopped = isStopped || process?.hasEnded == true
      for connection in connections.values { connection.closeIfAbandoned(at: Clock.now) }
      acceptConnections()
      sweep(on: loop, process: process)
    }
  }

  /// What cannot be accepted now, as for lack of descriptors, is tried again by the next sweep.
  private func acceptConnections() {
    while connections.count < limit + Self.refusalLimit, let socket = try? listener.accept() {
      guard let connection = try? ClientConnection(socket, owner: self) else { return }
      connections[ObjectIdentifier(connection)] = connection
      if checksUser, ![Process.userNumber, 0].contains(socket.localPeerUser) {
        connection.refuse(
          Refusal(
            .forbidden, "it holds a login or an account, so it serves only its own user and root"))
      } else if connections.count > limit {
        connection.refuse(Refusal(.unavailable, "it is at its limit of \(limit) connections"))
      }
    }
  }

  // MARK: From the connections

  func currentUplink() -> Uplink? {
    if uplink?.isOutdated == true { uplink = nil }
    return uplink
  }

  func report(_ failure: Failure) { onFailure(failure) }

  func connectionClosed(_ connection: ClientConnection) {
    let wasFull = connections.count >= limit + Self.refusalLimit
    connections[ObjectIdentifier(connection)] = nil
    if wasFull { acceptConnections() }
  }
}
