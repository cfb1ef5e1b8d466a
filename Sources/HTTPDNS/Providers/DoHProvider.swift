import Base
import Curl
import TLS

/// DNS over HTTPS (RFC 8484). It asks by GET and with ID 0, so that HTTP caches can share replies,
/// and by POST if the spec says so or the server refuses GET.
struct DoHProvider: Provider {
  enum Method { case get, post }

  private static let mediaType = "application/dns-message"

  var endpoint: Endpoint
  var target: RequestTarget
  /// `nil` is GET, until the server refuses that.
  var method: Method?
  var usesEDNS = true

  func queries(for question: Question, time: Int) -> [Query<[Answer]>] {
    question.families.map { family in
      let wire = WireQuery(
        id: 0, name: question.name, family: family, clientSubnet: question.clientSubnet,
        usesEDNS: usesEDNS)
      let base64URL = Bytes(wire.message.base64).upTo("=")
        .replacing("+", with: "-").replacing("/", with: "_")
      var query = target.query([("dns", base64URL)], accepting: Self.mediaType) {
        reply throws(LookupError) in [try wire.answer(from: reply.content())]
      }
      if method == .post {
        query.message = target.path
        query.headers.append("Content-Type: \(Self.mediaType)")
        query.body = wire.message
      }
      return query
    }
  }

  func alternative(after error: LookupError, reply: Reply?) -> (any Provider)? {
    var next = self
    switch error {
    case .httpStatus(301...303), .httpStatus(307...308):
      return reply?.location.flatMap { try? redirected(to: $0) }
    case .httpStatus(let status) where method == nil && Self.mayRefuseMethod(status):
      next.method = .post
    case _ where error.mayBeAboutEDNS && usesEDNS: next.usesEDNS = false
    default: return nil
    }
    return next
  }

  /// Servers that take only POST answer a GET with many statuses besides 405.
  private static func mayRefuseMethod(_ status: Int) -> Bool {
    status == 501 || ((400...499).contains(status) && ![401, 407, 408, 429].contains(status))
  }

  /// `nil` unless the target is HTTPS. Another origin gets neither `address=` nor the login.
  private func redirected(to location: Bytes) throws(Failure) -> DoHProvider? {
    let current = try URL("https://\(endpoint.authority)\(target.path)")
    let url = try current.following(location, keepingDots: false)
    guard url.isHTTPS, url.zone == nil, url.port > 0 else { return nil }
    var next = self
    if url.origin.host != current.origin.host {
      let host =
        if let address = url.address { address.bracketed } else {
          try Hostname(url.host).description
        }
      next.endpoint = Endpoint(
        scheme: .https, host: host, port: url.port, servers: Preset.servers(of: host))
    }
    next.endpoint.port = url.port
    if url.origin != current.origin { next.target.headers = [] }
    // The location may or may not repeat this query's `dns` parameter, which each query adds.
    let kept = (url.query ?? "").fields("&").filter { !$0.isEmpty && !$0.hasPrefix("dns=") }
    next.target.path = kept.isEmpty ? url.path : "\(url.path)?\(kept.joined(by: "&"))"
    return next
  }
}

extension DoHProvider {
  init(_ spec: Spec, at location: ServiceLocation) throws(Failure) {
    self.init(
      endpoint: location.endpoint, target: location.target,
      method: try spec.choice("method", among: [("get", Method.get), ("post", .post)]))
  }
}

extension Service {
  static let dohFields = networkFields + ["method"]

  static let https = Service(name: "https://", fields: dohFields, label: .host) {
    spec throws(Failure) in
    // Services publish their address as a URI template (RFC 8484, section 3).
    let url = spec.head.removingSuffix("{?dns}") ?? spec.head
    let location = try spec.location(spec.location(at: url, schemes: [.https], takesPath: true))
    return .network(try DoHProvider(spec, at: location))
  }
}
