import Base
import HTTPDNS
import Resolve

/// What one resolver, or a whole chain, said about a name.
struct LookupAnswer {
  var resolver: String?
  var source: AddressSource?
  var addresses: [IPAddress] = []
  var timeToLive: Int?
  /// The targets of the CNAMEs that lead to the addresses, in order.
  var aliases: [String] = []
  var time: Seconds = 0
  var error: String?
  var isBaseline = false
}

extension LookupAnswer {
  init(_ update: AddressSearch.Update, route: Route) {
    switch (update, route) {
    case (.candidates(let candidates), _):
      let first = candidates.first
      self.init(
        resolver: first?.resolver, source: first?.source,
        addresses: candidates.compactMap(\.address),
        timeToLive: first?.source == .stale ? 0 : first?.timeToLive, aliases: first?.aliases ?? [])
    case (.gaveUp(let causes), .system): self.init(resolver: "system", error: causes.first?.reason)
    case (.gaveUp(let causes), _): self.init(error: causes.listed)
    }
  }
}
