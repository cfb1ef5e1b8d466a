import Base

/// `example.com` for that name alone, `*.example.com` for every name below it, `*` for all.
package struct HostPattern: Equatable {
  private let domain: Hostname?
  private let isWildcard: Bool

  package init(_ text: Bytes) throws(Failure) {
    let below = text.removingPrefix("*.")
    isWildcard = below != nil || text == "*"
    domain = text == "*" ? nil : try Hostname(below ?? text)
  }

  package func matches(_ name: Hostname) -> Bool {
    guard let domain else { return true }
    return isWildcard ? name != domain && name.isWithin(domain.description) : name == domain
  }
}
