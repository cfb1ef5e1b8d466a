import Base
import CCurl
import Curl
import HTTPDNS

/// Tells libcurl which address to use for a name.
///
/// libcurl reuses connections by name and keeps one pin per name for all its transfers. So the
/// first address of a server holds its `CURLOPT_RESOLVE` pin for good, and any other is reached
/// through `CURLOPT_CONNECT_TO`, which has connections of its own. Either way Host, SNI, cookies
/// and verification stay on the name.
final class ResolvePins {
  /// libcurl searches its pins one by one.
  private static let limit = 256

  private struct Server: Hashable {
    let host: Bytes
    let port: Int

    init(_ destination: Destination) {
      host = destination.host.lowercased
      port = destination.port
    }
  }

  /// `isLoaded` once libcurl has used the pin, which it then keeps.
  private var holders: [Server: (address: IPAddress, isLoaded: Bool)] = [:]

  private var hasProxyPins = false

  /// `blocksSystemDNS` says that libcurl has no business looking anything up.
  func settings(for candidate: Candidate, at destination: Destination, proxyPin: Bytes?)
    -> (settings: [CurlOption], blocksSystemDNS: Bool)
  {
    hasProxyPins = hasProxyPins || proxyPin != nil
    var pins = proxyPin.map { [$0] } ?? []
    var diversion: Bytes?
    var blocksSystemDNS = false
    let port = candidate.port ?? destination.port
    if let address = candidate.address,
      candidate.source != .literal || address != destination.url.address
    {
      let isLoaded = port == destination.port ? claim(destination, for: address) : nil
      blocksSystemDNS = isLoaded != nil
      // A proxy's pin may be for the same name and port, and so replace ours.
      if isLoaded == false || (blocksSystemDNS && hasProxyPins) {
        pins.append("\(destination.host):\(port):\(address.bracketed)")
      }
      if !blocksSystemDNS { diversion = "::\(address.bracketed):\(port)" }
    } else if destination.isDiverted || (destination.overridesAltSvc && candidate.source != .proxy)
    {
      diversion = "::\(destination.host):\(port)"
    }
    let settings = [
      CurlOption(CURLOPT_RESOLVE, .list(pins)),
      CurlOption(CURLOPT_CONNECT_TO, .list(diversion.map { [$0] } ?? [])),
    ]
    return (settings, blocksSystemDNS)
  }

  /// A guarded attempt has connected, so its pin need not be sent again.
  func confirm(_ destination: Destination) { holders[Server(destination)]?.isLoaded = true }

  /// Whether libcurl has the pin already; `nil` if the address cannot have one.
  private func claim(_ destination: Destination, for address: IPAddress) -> Bool? {
    // A proxy ignores a pin, an interface's own address would trip the guard, and a pin's first
    // character can be syntax.
    guard destination.proxy == nil, destination.network.interface == nil, !destination.isDiverted,
      !destination.overridesAltSvc, destination.url.address == nil, destination.host.count < 254,
      let first = destination.host.first, first.isLetter || first.isDigit
    else { return nil }
    let server = Server(destination)
    if let holder = holders[server] { return holder.address == address ? holder.isLoaded : nil }
    guard holders.count < Self.limit else { return nil }
    holders[server] = (address, false)
    return false
  }
}
