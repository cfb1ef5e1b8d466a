import Base
import HTTPDNS
import IPDirect

extension DiagnosticOptions.Baseline {
  /// `nil` under `--baseline none`.
  func resolver() throws(Failure) -> Resolver? {
    switch self {
    case .system: try Resolver(spec: "system", environment: Environment([:]))
    case .named(let resolver): resolver
    case .omitted: nil
    }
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
