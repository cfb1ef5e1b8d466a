import Base
import Curl
import TLS

/// An easy handle, and the destination for whose key its connection options have been set, unless it is new.
package typealias ConfiguredHandle = (handle: EasyHandle, destination: Destination?)

/// Points easy handles at addresses. It holds what has to last as long as the loop's connections:
/// `ResolvePins` and `ConnectionMarkers`. A `Transport` owns it, and every race on that loop uses
/// it.
package final class Dialer {
  /// Keeps the memory of a run with very many hosts flat. Past it, every server counts as dialled.
  private static let serverLimit = 1024

  package let loop: EventLoop
  package let translator: any AddressTranslator
  private var pins = ResolvePins()
  private var markers = ConnectionMarkers()
  private let bundles = SearchedBundle.Cache()
  private let sessions = OpenSessions()
  private var dialledServers: Set<Bytes> = []
  /// What drops the handshake that is held with a server.
  private var holders: [Bytes: () -> Void] = [:]

  package init(loop: EventLoop, translator: any AddressTranslator) {
    self.loop = loop
    self.translator = translator
  }

  /// For a loop without transfers. libcurl forgets the pins together with the connections.
  package func closeConnections() {
    loop.closeConnections()
    pins = ResolvePins()
  }

  /// The CAs for the server; `nil` for plain HTTP. It throws if they are needed and there are none.
  @discardableResult
  package func authorities(for destination: Destination) throws(Failure) -> TrustStore? {
    guard destination.url.isHTTPS else { return nil }
    return try destination.trust.store(
      defaults: destination.profile.defaults.authorities, bundles: bundles)
  }

  /// A handshake is held at the server's certificate, which a reused connection or a resumed session does not
  /// show. A proxy would be asked for the address at once.
  func canHoldHandshake(with destination: Destination) -> Bool {
    Libcurl.canHoldHandshake && destination.proxy == nil && dialledServers.count < Self.serverLimit
      && !dialledServers.contains(destination.server)
  }

  /// `drop` runs before the next attempt at that server, which might otherwise wait to share the connection.
  func handshakeIsHeld(with destination: Destination, drop: @escaping () -> Void) {
    holders[destination.server] = drop
  }

  /// Sets the options for the address, the proxy and TLS, and returns the attempt to add to the
  /// loop.
  func prepare(_ configured: ConfiguredHandle, for entry: RaceEntry, at destination: Destination)
    throws(Failure) -> Attempt
  {
    try destination.proxy?.checkSyntax()
    if !holders.isEmpty { holders.removeValue(forKey: destination.server)?() }
    let handle = configured.handle
    let store = try authorities(for: destination)
    let pin = pins.pin(entry, at: destination)
    try pin.apply(to: handle)
    if configured.destination?.hasSameKey(as: destination) != true {
      if dialledServers.count < Self.serverLimit { dialledServers.insert(destination.server) }
      try handle.apply(destination.networkOptions)
      if let store {
        let markers = markers.markers(for: destination.key)
        try handle.apply(destination.handshakeOptions(store, markers: markers))
      } else if destination.proxy?.kind == .https {
        // libcurl applies some of these, such as --no-sessionid, to the proxy's handshake too.
        try handle.apply(destination.profile.tls.curlOptions)
      }
    }
    return Attempt(handle, entry: entry, pin: pin, store: store, sessions: sessions)
  }

  func attemptConnected(_ attempt: Attempt, to destination: Destination) {
    if attempt.givesPin { pins.confirm(destination) }
  }
}
