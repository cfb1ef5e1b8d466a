import Base
import Curl
import TLS

extension Spec {
  /// The service's standard location, changed by `url=` and `address=`.
  func location(_ standard: ServiceLocation, schemes: [Endpoint.Scheme] = [.https, .http])
    throws(Failure)
    -> ServiceLocation
  {
    guard let url = self["url"] else { return try locating(standard) }
    var moved = try location(at: url, schemes: schemes, takesPath: false)
    moved.target.path = standard.target.path
    return try locating(moved)
  }

  /// The location with the servers that `address=` names.
  func locating(_ location: ServiceLocation) throws(Failure) -> ServiceLocation {
    guard self["address"] != nil else { return location }
    if location.endpoint.hostIsAddress, !service.hasSeveralAddresses {
      try refuse(["address"], because: "the endpoint is an address already")
    }
    var located = location
    located.endpoint.servers = try fields.filter { $0.name == "address" }.map {
      field throws(Failure) in
      guard let address = IPAddress(field.value), address.isUnicast else {
        throw usageError("address= must be a server's IP address, without a port")
      }
      return Endpoint.Server(address: address)
    }.uniqued
    return located
  }

  /// The location that a URL names.
  func location(at text: Bytes, schemes: [Endpoint.Scheme], takesPath: Bool) throws(Failure)
    -> ServiceLocation
  {
    let subject = text == self["url"] ? "url=" : "the URL"
    let typed = text.cut(at: "://")?.before.lowercased.string
    guard let scheme = schemes.first(where: { $0.rawValue == typed }) else {
      let allowed = schemes.map { "\($0.rawValue)://" }.joined(separator: " or ")
      throw usageError("\(subject) must start with \(allowed)")
    }
    let url: URL
    let host: String
    do throws(Failure) {
      url = try URL(text)
      host =
        if let address = url.address { address.bracketed } else {
          try Hostname(url.host).description
        }
    } catch {
      throw usageError(error.message.printable)
    }
    guard url.explicitPort != 0, url.zone == nil else {
      throw usageError("\(subject) cannot have port 0 or an IPv6 zone")
    }
    guard takesPath || (url.path == "/" && url.query == nil) else {
      throw usageError("\(subject) takes a scheme, a host and a port, but no path or query")
    }
    guard !url.hasCredentials || scheme == .https || scheme == .http else {
      throw usageError("\(subject) cannot have a user or a password")
    }
    let endpoint = Endpoint(
      scheme: scheme, host: host, port: url.explicitPort ?? scheme.defaultPort,
      servers: Preset.servers(of: host))
    let login = Libcurl.unescape("\(url.user ?? ""):\(url.password ?? "")")
    return ServiceLocation(
      endpoint: endpoint, path: url.path + (url.query.map { "?" + $0 } ?? ""),
      headers: url.hasCredentials ? ["Authorization: Basic \(login.base64)"] : [])
  }
}
