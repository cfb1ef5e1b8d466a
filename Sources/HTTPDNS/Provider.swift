import Base

/// What a lookup asks.
package struct Question: Equatable, Sendable {
  package var name: Hostname
  package var families: [IPAddress.Family]
  package var clientSubnet: Subnet?

  package init(name: Hostname, families: [IPAddress.Family], clientSubnet: Subnet? = nil) {
    self.name = name
    self.families = families
    self.clientSubnet = clientSubnet
  }

  /// The answers of a source that gives only a list of addresses: a hosts file, or system DNS.
  package func answers(from addresses: [IPAddress]) -> [Answer] {
    families.map { family in
      let found = addresses.filter { $0.family == family }
      return Answer(
        family: family, outcome: found.isEmpty ? .empty : .addresses, addresses: found,
        timeToLive: nil)
    }
  }
}

/// What a server sent back. Over UDP, TCP and TLS it is the DNS message alone.
package struct Reply: Sendable {
  /// The most that a DNS message can hold, and far more than any other real reply.
  package static let sizeLimit = 65535

  package var status: Int
  /// The HTTP `Age` header, in seconds.
  package var age: Int
  /// The HTTP `Location` header.
  package var location: Bytes?
  package var body: Bytes

  package init(status: Int = 200, age: Int = 0, location: Bytes? = nil, body: Bytes) {
    self.status = status
    self.age = age
    self.location = location
    self.body = body
  }
}

/// One message to send, and how to read the reply to it.
package struct Query<Value: Sendable>: Sendable {
  /// Over HTTP the path and query, which may hold secrets. Otherwise a DNS message.
  package var message: Bytes
  /// Whole header lines.
  package var headers: [Bytes] = []
  /// Over HTTP, the body of a POST. `nil` is a GET.
  package var body: Bytes?
  /// Over UDP, the same DNS message without EDNS, for a server or a firewall that drops those.
  package var plainMessage: Bytes?
  package var read: @Sendable (Reply) throws(LookupError) -> Value
}

/// Where a provider's servers are.
package struct Endpoint: Hashable, Sendable {
  package enum Scheme: String, Sendable { case http, https, udp, tcp, tls }

  /// One server of an endpoint.
  package struct Server: Hashable, Sendable {
    package var address: IPAddress
    /// `nil` is the endpoint's port.
    package var port: Int?

    package init(address: IPAddress, port: Int? = nil) {
      self.address = address
      self.port = port
    }
  }

  package var scheme: Scheme
  /// As in a URL, with IPv6 in brackets. The certificate must be for this name.
  package var host: String
  package var port: Int
  /// In order of preference. It is empty if `host` is an address, or if no address is known for it.
  /// `--resolve`, a proxy or else system DNS then supplies one.
  package var servers: [Server] = []

  package var isSecure: Bool { scheme == .https || scheme == .tls }
}

/// A service that says which servers to ask.
package struct SchedulingService: Sendable {
  package var endpoint: Endpoint
  /// How long its list stays good.
  package var lifetime: Seconds
  package var query: Query<[Endpoint.Server]>
}

/// A service's protocol: it builds queries and reads replies, and does no I/O.
package protocol Provider: Sendable {
  var endpoint: Endpoint { get }
  /// If there is one, its list takes the place of the endpoint's servers once it has come.
  var schedulingService: SchedulingService? { get }
  /// Whether queries carry the time, so that a wrong clock gets them refused.
  var signsWithTime: Bool { get }
  /// Queries that between them give one answer per family. `time` is in seconds since 1970.
  func queries(for question: Question, time: Int) throws(LookupError) -> [Query<[Answer]>]
  /// Another way to ask the same service, if the error calls for one.
  func alternative(after error: LookupError, reply: Reply?) -> (any Provider)?
}

extension Provider {
  package var schedulingService: SchedulingService? { nil }
  package var signsWithTime: Bool { false }
  package func alternative(after error: LookupError, reply: Reply?) -> (any Provider)? { nil }
}
