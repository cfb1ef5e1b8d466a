import Base
import HTTPDNS

/// Who is asked for addresses, and what is done without an answer.
package struct DNSOptions: Equatable {
  package var resolvers: [Resolver] = []
  /// The built-in chain: it gets no local names, and its order is ours to choose.
  package var isDefaultChain = false
  package var fallsBack = true
  package var only: [HostPattern] = []
  package var skip: [HostPattern] = []
  package var clientSubnet: Subnet?
  package var timeout: Seconds = 3
  /// `nil` keeps answers for this run only.
  package var cacheDirectory: Bytes?
  package var writesCache = true
  package var refreshes = false
  package var maxStale: Seconds = 86400
  package var allowsExpired = false
  package var tunnelsAddress = false
  package var verifiesDoH = true
  package var checksDoHStatus = false

  package init() {}
}

extension Resolver: Equatable {
  package static func == (left: Resolver, right: Resolver) -> Bool {
    left.identity == right.identity && left.isDoHURL == right.isDoHURL
  }
}

/// `example.com` for that name alone, `*.example.com` for every name below it, `*` for all.
package struct HostPattern: Equatable {
  private let domain: Hostname?
  private let isWildcard: Bool

  package init(_ text: Bytes) throws(Failure) {
    let below = text.removingPrefix("*.")
    isWildcard = below != nil || text == "*"
    domain = text == "*" ? nil : try Hostname(below ?? text)
  }

  func matches(_ name: Hostname) -> Bool {
    guard let domain else { return true }
    return isWildcard ? name != domain && name.isWithin(domain.description) : name == domain
  }
}
