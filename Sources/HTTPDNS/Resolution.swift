import Base

/// The addresses that one resolver gave for a name, of all families together.
package struct Resolution: Equatable, Sendable {
  /// RFC 8767 caps any TTL at a week.
  package static let maxTimeToLive = 7 * 86400

  package var addresses: [IPAddress]
  package var resolver: String
  /// The seconds that are left; `nil` if the source gives no TTL.
  package var timeToLive: Int?
  /// The targets of the CNAMEs that lead from the name to the addresses, in order.
  package var aliases: [String] = []
  /// The source is a `hosts` resolver, so the user wrote these addresses.
  package var isFromHostsFile = false
  /// The resolver was asked for a client subnet, and did not use it.
  package var lacksClientSubnet = false

  package init(addresses: [IPAddress], resolver: String, timeToLive: Int?) {
    self.addresses = addresses
    self.resolver = resolver
    self.timeToLive = timeToLive
  }

  /// `nil` if the answers hold no address.
  package init?(_ answers: [Answer], resolver: String) {
    let found = answers.filter { !$0.addresses.isEmpty }
    guard !found.isEmpty else { return nil }
    let ordered = found.filter { $0.family == .v4 } + found.filter { $0.family == .v6 }
    self.init(
      addresses: ordered.flatMap(\.addresses).uniqued, resolver: resolver,
      timeToLive: found.compactMap(\.timeToLive).min().map { min($0, Self.maxTimeToLive) })
    lacksClientSubnet = found.contains(where: \.lacksClientSubnet)
    aliases = ordered.first?.aliases ?? []
  }
}
