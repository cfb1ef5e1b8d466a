import Base

/// The part of a `FallbackState` that makes a handshake with a stale address during the lookup. No other part
/// depends on it. Its times are on the running clock.
enum HeldHandshake {
  case none
  /// It is to start at this time, if the chain has given nothing by then. Leads to `held` or `none`.
  case planned([IPAddress], due: Seconds)
  /// Leads to `none` when it is dropped. If the race has taken it over by then, that does nothing.
  case held(IPAddress, until: Seconds)

  /// The request waits for the lookup, so the lookup's own handshake gets this head start.
  private static let delay: Seconds = 0.001
  /// Far less than most servers wait for a handshake to end.
  private static let limit: Seconds = 2
  /// A request is lost if it crosses the server's close, so this is less than any usable server waits.
  private static let limitWithoutRepeat: Seconds = 0.6

  init(planning addresses: [IPAddress], at now: Seconds) {
    self = addresses.isEmpty ? .none : .planned(addresses, due: now + Self.delay)
  }

  init(holding address: IPAddress, isRepeatable: Bool, at now: Seconds) {
    self = .held(address, until: now + (isRepeatable ? Self.limit : Self.limitWithoutRepeat))
  }

  var due: Seconds? {
    switch self {
    case .none: nil
    case .planned(_, let due), .held(_, let due): due
    }
  }

  /// Call after every event of the search.
  mutating func advance(offered: [IPAddress], hasChainEnded: Bool, at now: Seconds) -> FallbackState
    .Action?
  {
    switch self {
    case .planned where hasChainEnded || !offered.isEmpty:
      self = .none
      return nil
    case .planned(let addresses, let due) where due <= now:
      self = .none
      return .holdHandshake(addresses)
    case .held(let address, let due)
    where due <= now || (hasChainEnded && !offered.contains(address)):
      self = .none
      return .dropHandshake
    case .none, .planned, .held: return nil
    }
  }
}
