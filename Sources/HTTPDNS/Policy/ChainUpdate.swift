/// What a lookup in the chain has found so far. A failure or a complete answer is the last update.
package enum ChainUpdate: Equatable, Sendable {
  /// All the addresses so far. It is incomplete while the answer for one family is outstanding.
  case addresses(Resolution, AddressSource, isComplete: Bool)
  /// No resolver gave an address.
  case failed([LookupCause])

  package var isLast: Bool {
    if case .addresses(_, _, let isComplete) = self { isComplete } else { true }
  }
}
