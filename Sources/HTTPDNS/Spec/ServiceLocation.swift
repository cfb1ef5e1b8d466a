import Base

/// Where a provider's requests go: the servers, and over HTTP also the path and credentials.
struct ServiceLocation {
  var endpoint: Endpoint
  var target: RequestTarget

  init(endpoint: Endpoint, path: Bytes, headers: [Bytes] = []) {
    self.endpoint = endpoint
    target = RequestTarget(path: path, headers: headers)
  }
}

extension Endpoint {
  /// A built-in endpoint with its bootstrap addresses.
  init(httpsHost host: String, addresses: [Bytes]) {
    let servers = addresses.compactMap { IPAddress($0) }.map { Server(address: $0) }
    self.init(scheme: .https, host: host, port: Scheme.https.defaultPort, servers: servers)
  }

  var hostIsAddress: Bool { IPAddress(Bytes(host)) != nil }

  /// The host, with the port unless that is the default.
  var authority: String { port == scheme.defaultPort ? host : "\(host):\(port)" }
}

extension Endpoint.Scheme {
  var defaultPort: Int {
    switch self {
    case .http: 80
    case .https: 443
    case .udp, .tcp: 53
    case .tls: 853
    }
  }
}
