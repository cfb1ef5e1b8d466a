import Base

/// Decides which of the addresses that only system DNS gives for a name may get an unverified
/// request: one over plain HTTP, or under `-k`.
///
/// An address has proof if one of these holds. They are tried in this order, from the cheapest.
/// 1. It was in the resolvers' last answer for the name.
/// 2. It looks like an intranet's: the resolvers denied the name, or it is private and no answer of
///    theirs is held. And a random name under the same public suffix does not get it.
///    A liar may take turns among several addresses, so if that name gets another, a few more
///    random names must get the very same.
/// 3. It passes a verified handshake for the name on port 443.
///
/// It does no I/O. Its driver, an `AddressProof`, passes it each `Event` and carries out the one
/// `Action` that it returns. `FallbackState` decides when proof is needed.
package struct ProofState {
  /// What the resolvers have said of the name. `lastAnswer` is of any age, and empty if none is held.
  package typealias Evidence = (lastAnswer: [IPAddress], wasDenied: Bool)

  package enum Event {
    case started
    /// Empty if the name has no address.
    case randomNameAnswered([IPAddress])
    /// Silence shows nothing: a server that answers every name may only have been slow.
    case randomNameTimedOut
    /// With the address that passed, if one did.
    case handshakesEnded(IPAddress?)
  }

  package enum Action: Equatable {
    case askRandomName
    case tryHandshakes([IPAddress])
    /// With the addresses that have proof. This is the last action.
    case finish([IPAddress])
  }

  private static let randomNameLimit = 4

  private let addresses: [IPAddress]
  private let evidence: Evidence
  private var inventions: [Set<IPAddress>] = []

  package init(of addresses: [IPAddress], evidence: Evidence) {
    // A connection to 0.0.0.0 would reach this machine.
    self.addresses = addresses.filter(\.isUnicast)
    self.evidence = evidence
  }

  package mutating func handle(_ event: Event) -> Action {
    switch event {
    case .started:
      let known = addresses.filter(evidence.lastAnswer.contains)
      guard known.isEmpty, !addresses.isEmpty else { return .finish(known) }
      return intranetAddresses.isEmpty ? .tryHandshakes(addresses) : .askRandomName
    case .randomNameAnswered(let invented):
      let own = intranetAddresses.filter { !invented.contains($0) }
      inventions.append(Set(invented))
      guard !own.isEmpty, inventions.first == inventions.last else {
        return .tryHandshakes(addresses)
      }
      return invented.isEmpty || inventions.count == Self.randomNameLimit
        ? .finish(own) : .askRandomName
    case .randomNameTimedOut: return .tryHandshakes(addresses)
    case .handshakesEnded(let passed): return .finish(passed.map { [$0] } ?? [])
    }
  }

  private var intranetAddresses: [IPAddress] {
    addresses.filter { evidence.wasDenied || ($0.isPrivate && evidence.lastAnswer.isEmpty) }
  }
}
