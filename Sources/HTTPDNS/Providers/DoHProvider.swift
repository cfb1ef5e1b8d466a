import Base
import TLS

/// DNS over HTTPS (RFC 8484), by GET and with ID 0, so that HTTP caches can share replies.
struct DoHProvider: Provider {
  let endpoint: Endpoint
  let target: RequestTarget

  func queries(for question: Question, time: Int) -> [Query<[Answer]>] {
    question.families.map { family in
      let query = WireQuery(
        id: 0, name: question.name, family: family, clientSubnet: question.clientSubnet)
      let base64URL = Bytes(query.message.base64).upTo("=")
        .replacing("+", with: "-").replacing("/", with: "_")
      return target.query([("dns", base64URL)], accepting: "application/dns-message") {
        reply throws(LookupError) in [try query.answer(from: reply.content())]
      }
    }
  }
}

extension Service {
  static let https = Service(name: "https://", label: .host) { spec throws(Failure) in
    // Services publish their address as a URI template (RFC 8484, section 3).
    let url = spec.head.removingSuffix("{?dns}") ?? spec.head
    let location = try spec.location(spec.location(at: url, schemes: [.https], takesPath: true))
    return .network(DoHProvider(endpoint: location.endpoint, target: location.target))
  }
}
