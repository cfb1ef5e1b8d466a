import Base
import CCurl
import Curl

/// Tells libcurl which address to use for a server, so that it has no name to look up.
///
/// libcurl reuses connections by name, and keeps one `CURLOPT_RESOLVE` pin for each name and port
/// for all the transfers of a loop. So the first address of a server keeps that pin, and any other
/// is reached through `CURLOPT_CONNECT_TO`, which has connections of its own. Either way Host, SNI,
/// cookies and verification stay on the name. The `Dialer` owns it.
struct ResolvePins {
  /// The options that send one attempt to its address.
  struct Pin {
    let resolve: [Bytes]
    let connectTo: Bytes?
    /// The attempt relies on a `CURLOPT_RESOLVE` pin, and must fail if libcurl starts a lookup. It
    /// is false where libcurl is given the address itself by `CURLOPT_CONNECT_TO`, or a proxy gets
    /// the name.
    var blocksSystemDNS = false

    /// Both options are always set, because the handle may have served another attempt.
    func apply(to handle: EasyHandle) throws(Failure) {
      try handle.apply(CurlOption(CURLOPT_RESOLVE, .list(resolve)))
      try handle.apply(CurlOption(CURLOPT_CONNECT_TO, .list(connectTo.map { [$0] } ?? [])))
    }
  }

  private enum Status {
    /// The pin has to be given to libcurl with the next attempt.
    case new
    /// libcurl has used the pin, and keeps it.
    case loaded
  }

  /// libcurl searches its pins one by one, so further servers go by `CURLOPT_CONNECT_TO`.
  private static let limit = 256

  private var pins: [Bytes: (address: IPAddress, status: Status)] = [:]
  private var hasProxyPins = false

  mutating func pin(_ entry: RaceEntry, at destination: Destination) -> Pin {
    let proxyPin = destination.proxy?.pin(from: destination.profile.resolveTable)
    hasProxyPins = hasProxyPins || proxyPin != nil
    let proxyPins = proxyPin.map { [$0] } ?? []
    switch entry {
    case .address(let address, let port), .translated(_, let address, let port):
      return pin(address, port: port ?? destination.port, at: destination, beside: proxyPins)
    case .literal(let address?) where address != destination.url.address:
      return pin(address, port: destination.port, at: destination, beside: proxyPins)
    case .literal where destination.isDiverted || destination.overridesAltSvc,
      .unresolved where destination.isDiverted:
      return Pin(resolve: proxyPins, connectTo: "::\(destination.host):\(destination.port)")
    case .literal, .unresolved: return Pin(resolve: proxyPins, connectTo: nil)
    }
  }

  /// An attempt has connected by its pin, so that pin need not be given again.
  mutating func confirm(_ destination: Destination) { pins[destination.server]?.status = .loaded }

  private mutating func pin(
    _ address: IPAddress, port: Int, at destination: Destination, beside proxyPins: [Bytes]
  ) -> Pin {
    guard port == destination.port, let status = claim(destination, for: address) else {
      return Pin(resolve: proxyPins, connectTo: "::\(address.bracketed):\(port)")
    }
    var resolve = proxyPins
    // A proxy's pin may be for the same name and port, and so may have replaced this one.
    if status == .new || hasProxyPins {
      resolve.append("\(destination.host):\(port):\(address.bracketed)")
    }
    return Pin(resolve: resolve, connectTo: nil, blocksSystemDNS: true)
  }

  /// `nil` if the address cannot have the server's pin.
  private mutating func claim(_ destination: Destination, for address: IPAddress) -> Status? {
    // A proxy ignores pins.
    guard destination.proxy == nil else { return nil }
    // libcurl looks up the value of `--interface`, so its lookups cannot be blocked.
    guard destination.profile.network.interface == nil else { return nil }
    // These need `CURLOPT_CONNECT_TO` in any case, and a host that is an address cannot be pinned.
    guard !destination.isDiverted, !destination.overridesAltSvc, destination.url.address == nil
    else { return nil }
    // libcurl 7.88 refuses a longer host in a pin, and reads a leading `-`, `+` or `*` as syntax.
    guard destination.host.count < 254, let first = destination.host.first,
      first.isLetter || first.isDigit
    else { return nil }
    if let pin = pins[destination.server] { return pin.address == address ? pin.status : nil }
    guard pins.count < Self.limit else { return nil }
    pins[destination.server] = (address, .new)
    return .new
  }
}
