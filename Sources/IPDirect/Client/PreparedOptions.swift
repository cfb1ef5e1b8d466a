import Base
import Connect
import Curl
import Resolve
import TLS

/// What is derived from a request's options, made once for all the requests that share them.
final class PreparedOptions {
  let profile: ConnectionProfile
  private(set) lazy var curlOptions = options.curlOptions
  private(set) lazy var nameService = transport.nameService(
    for: ResolverAccess(options, trust: request.trust.options, defaults: defaults))

  /// The first of those requests, without its body. Holding it keeps the identity of its options.
  private let request: Request
  private let defaults: ConnectionDefaults
  private let transport: Transport

  init(for request: Request, defaults: ConnectionDefaults, transport: Transport) {
    var model = request
    model.body = .none
    self.request = model
    self.defaults = defaults
    self.transport = transport
    let options = request.options
    profile = ConnectionProfile(
      network: options.network, unixSocket: options.unixSocket, resolveTable: options.resolveTable,
      tls: options.tls, trust: request.trust, defaults: defaults)
  }

  var options: RequestOptions { request.options }

  func serves(_ other: Request) -> Bool { other.sharesOptions(with: request) }
}

extension ResolverAccess {
  init(_ options: RequestOptions, trust: TrustOptions, defaults: ConnectionDefaults) {
    self.init(
      options: options.dns, network: options.network, resolveTable: options.resolveTable,
      requestTrust: trust, defaults: defaults)
  }
}

extension Hop {
  /// The server to connect to. `--connect-to` can change it, and otherwise an Alt-Svc entry can.
  func destination(for prepared: PreparedOptions) -> Destination {
    let options = prepared.options
    let isPinned = isOnFirstHost && !options.addresses.isEmpty
    var server = options.connectTo.lazy.compactMap { $0.target(for: url) }.first
    if server == nil, !isPinned, let file = options.altSvcFile {
      server = AltSvcFile.alternative(to: url, in: file)
    }
    return Destination(
      url: url, server: server, profile: prepared.profile,
      verifyName: isOnFirstHost ? prepared.profile.trust.options.verifyName : nil,
      overridesAltSvc: options.altSvcFile != nil)
  }
}
