import Base

/// DNS over UDP, TCP or TLS. Messages come and go without TCP's length prefix.
struct PlainDNSProvider: Provider {
  let endpoint: Endpoint
  var usesEDNS = true

  func queries(for question: Question, time: Int) -> [Query<[Answer]>] {
    question.families.map { family in
      let query = WireQuery(
        id: .random(in: 0...UInt16.max), name: question.name, family: family,
        clientSubnet: question.clientSubnet, usesEDNS: usesEDNS)
      var plain = query
      plain.usesEDNS = false
      let plainMessage = question.clientSubnet == nil ? plain.message : nil
      return Query(message: query.message, plainMessage: plainMessage) {
        reply throws(LookupError) in
        [try query.answer(from: reply.content())]
      }
    }
  }

  func alternative(after error: LookupError, reply: Reply?) -> (any Provider)? {
    error.mayBeAboutEDNS && usesEDNS ? PlainDNSProvider(endpoint: endpoint, usesEDNS: false) : nil
  }
}

extension Service {
  static func plainDNS(_ scheme: Endpoint.Scheme) -> Service {
    Service(name: "\(scheme.rawValue)://", label: .schemeAndHost) { spec throws(Failure) in
      let named = try spec.location(at: spec.head, schemes: [scheme], takesPath: false)
      let endpoint = try spec.location(named, schemes: [scheme]).endpoint
      guard scheme == .tls || endpoint.hostIsAddress || !endpoint.servers.isEmpty else {
        throw spec.usageError("the server must be an IP address, or come with address=")
      }
      return .network(PlainDNSProvider(endpoint: endpoint))
    }
  }
}
