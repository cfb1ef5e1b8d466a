/// What a lookup in the chain has found so far. A failure or a complete answer is the last update.
package enum ChainUpdate: Equatable, Sendable {
  /// All the addresses so far. It is incomplete while the answer for one family is outstanding.
  case addresses(Resolution, AddressSource, isComplete: Bool)
  /// No resolver gave an address. It is an outage if some resolver gave no usable reply and none
  /// denied the name, so that the name may exist.
  case failed([LookupCause], isOutage: Bool)

  package var isLast: Bool {
    if case .addresses(_, _, let isComplete) = self { isComplete } else { true }
  }
}
