import Base

/// What an HTTP provider's requests start from: a path, perhaps with a query, and header lines.
struct RequestTarget: Sendable {
  typealias Parameter = (name: String, value: Bytes?)

  var path: Bytes
  var headers: [Bytes] = []

  /// A GET with those parameters that have a value.
  func message(_ parameters: [Parameter]) -> Bytes {
    let pairs = parameters.compactMap { name, value -> Bytes? in
      // The services document their lists with plain commas, which a query may hold.
      value.map { "\(name)=\(Bytes($0.percentEncoded).replacing("%2C", with: ","))" }
    }
    return "\(path)\(path.includes("?") ? "&" : "?")\(pairs.joined(by: "&"))"
  }

  /// A query whose answers are aged by the time that they spent in HTTP caches.
  func query(
    _ parameters: [Parameter], accepting type: String? = nil,
    read: @escaping @Sendable (Reply) throws(LookupError) -> [Answer]
  ) -> Query<[Answer]> {
    let accept: [Bytes] = type.map { ["Accept: \($0)"] } ?? []
    return Query(message: message(parameters), headers: headers + accept) {
      reply throws(LookupError) in try read(reply).map { $0.aged(by: reply.age) }
    }
  }
}

extension Question {
  /// The client subnet for services that take an address alone. `/0` asks for none to be sent.
  var clientAddress: Bytes? {
    clientSubnet.flatMap { $0.prefixLength == 0 ? nil : "\($0.address)" }
  }
}
