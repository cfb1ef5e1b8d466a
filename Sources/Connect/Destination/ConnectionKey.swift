import Base
import Curl
import TLS

/// What two requests must have in common to share a connection.
///
/// Everything that is kept for a later request is matched by this key: an easy handle's connection
/// options (`Dialer`), the handles in `HandlePool`, a `NameService` with its connections to
/// resolvers, and libcurl's own connections and TLS sessions (`ConnectionMarkers`).
///
/// Files count by their identity and not by their path, so a file that was replaced splits the key.
/// Key pins, certificate pins and the name in `--verify-name` are not part of it, because `Attempt`
/// checks them before every request, on reused connections too. Nor is the address: `ResolvePins`
/// keeps the connections to different addresses apart.
package struct ConnectionKey: Equatable {
  /// The way out of this machine.
  package struct Network: Equatable {
    private let interface: Bytes?
    private let family: IPAddress.Family?
    private let unixSocket: UnixSocket?
    /// They count only where a proxy is used.
    fileprivate var proxyOptions: [Option]
    private let addsSystemAuthoritiesForProxy: Bool

    package init(_ options: NetworkOptions, unixSocket: UnixSocket?) {
      interface = options.interface
      family = options.family
      self.unixSocket = unixSocket
      addsSystemAuthoritiesForProxy = options.addsSystemAuthoritiesForProxy
      proxyOptions = Option.list(options.proxyCurlOptions)
    }
  }

  /// What is offered and accepted in the TLS handshake with the server.
  package struct Handshake: Equatable {
    let sendsServerName: Bool
    let needsFullHandshake: Bool
    let signatureAlgorithms: SignatureAlgorithms?
    private let verifies: Bool
    /// `--cacert` or the default CAs, then `--capath`, `--trust` and `--ca-native`.
    private let authorities: [[FileReference?]]
    private let options: [Option]

    package init(_ tls: TLSOptions, trust: TrustOptions, defaults: DefaultAuthorities) {
      sendsServerName = trust.sendsServerName
      needsFullHandshake = trust.needsFullHandshake
      signatureAlgorithms = tls.signatureAlgorithms
      verifies = trust.verifies
      options = Option.list((trust.appliesATS ? tls.limitedToATS : tls).curlOptions)
      guard verifies else {
        authorities = []
        return
      }
      authorities = [
        trust.caFile.map { [FileReference($0)] } ?? defaults.files,
        (trust.caDirectory?.fields(":") ?? []).map(FileReference.init),
        trust.extraFiles.map(FileReference.init),
        trust.addsSystemAuthorities ? defaults.files : [],
      ]
    }

    /// The CAs, client certificate, key and revocation list.
    var files: [FileReference] {
      authorities.joined().compactMap { $0 } + options.compactMap(\.file)
    }
  }

  /// A libcurl option, with a file's identity in place of its path.
  fileprivate struct Option: Equatable {
    let id: UInt32
    var value: CurlOption.Value?
    var file: FileReference?

    /// Sorted, so that the order of the flags does not count.
    static func list(_ options: [CurlOption]) -> [Option] {
      options.map { option in
        if case .file(let path) = option.value {
          Option(id: option.id.rawValue, file: FileReference(path))
        } else {
          Option(id: option.id.rawValue, value: option.value)
        }
      }.sorted { $0.id < $1.id }
    }
  }

  /// `nil` for plain HTTP, unless it goes through an HTTPS proxy.
  let handshake: Handshake?
  private let origin: URL.Origin
  private let host: Bytes
  private let port: Int
  private let proxy: Proxy?
  private var network: Network
  private let checksHostName: Bool

  /// - Parameters:
  ///   - server: Where the connection goes, if `--connect-to` or Alt-Svc has moved it.
  ///   - checksHostName: False if ipcurl checks another name, so that libcurl checks none.
  package init(
    origin: URL.Origin, server: (host: Bytes, port: Int)? = nil, proxy: Proxy?, network: Network,
    handshake: @autoclosure () -> Handshake, checksHostName: Bool = true
  ) {
    self.origin = origin
    host = server?.host.lowercased ?? origin.host
    port = server?.port ?? origin.port
    self.proxy = proxy
    self.network = network
    if proxy == nil { self.network.proxyOptions = [] }
    self.handshake = origin.isHTTPS || proxy?.kind == .https ? handshake() : nil
    self.checksHostName = checksHostName && origin.isHTTPS
  }
}
