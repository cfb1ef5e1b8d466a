import Base
import HTTPDNS
import IPDirect

extension Resolver {
  /// What `--baseline` named, or else the system's resolver.
  static func baseline(_ named: Resolver?) throws(Failure) -> Resolver {
    if let named { return named }
    return try Resolver(spec: "system", environment: Environment([:]))
  }
}

extension DNSOptions {
  /// How a client without HTTPDNS resolves: no filters, no client subnet and no cache of ours.
  func asBaseline(_ resolver: Resolver) -> DNSOptions {
    var plain = DNSOptions()
    plain.resolvers = [resolver]
    plain.fallsBack = false
    plain.timeout = timeout
    plain.tunnelsAddress = tunnelsAddress
    return plain
  }
}
