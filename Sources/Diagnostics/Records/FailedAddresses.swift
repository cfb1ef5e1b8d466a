import Base

/// The addresses that have failed in earlier tries of a probe.
///
/// DNS may give other addresses on the next try, while clients still use the failed one, and a server may
/// fail only now and then. So a single good try proves nothing.
struct FailedAddresses {
  /// The rounds in a row that a try needs once an address has failed.
  private static let roundsToClear = 3
  /// For an address without a TTL, as those of system DNS are.
  private static let usualLifetime: Seconds = 60

  private var entries: [(origin: AddressOrigin, expiry: Seconds)] = []

  var roundsNeeded: Int { entries.isEmpty ? 1 : Self.roundsToClear }

  /// Those that a client may still have from DNS.
  func live(at now: Seconds) -> [AddressOrigin] { entries.filter { $0.expiry > now }.map(\.origin) }

  /// Takes in a try that has ended. An address lives on from the last answer that had it.
  mutating func add(_ failed: [AddressOrigin], answers: [LookupAnswer], at now: Seconds) {
    let known = Set(entries.map(\.origin.address))
    entries += failed.filter { !known.contains($0.address) }.map { ($0, now) }
    var expiries: [IPAddress: Seconds] = [:]
    for answer in answers {
      for address in answer.addresses {
        guard let lifetime = answer.timeToLive else { continue }
        expiries[address] = max(expiries[address] ?? now, now + Seconds(lifetime))
      }
    }
    let given = Set(answers.flatMap(\.addresses))
    for (index, entry) in entries.enumerated() where given.contains(entry.origin.address) {
      entries[index].expiry = max(
        entry.expiry, expiries[entry.origin.address] ?? now + Self.usualLifetime)
    }
  }
}
