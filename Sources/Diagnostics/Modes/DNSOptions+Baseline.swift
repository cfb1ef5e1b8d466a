import HTTPDNS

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
