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
  /// A resolver said that the name has no address at all.
  var isDenial = false
  /// `0.0.0.0` or `::`, if the resolver gave that in place of an address.
  var nullAddress: IPAddress?
  /// The `--client-subnet` for which the resolver was asked.
  var askedRegion: String?
  /// The resolver did not use that subnet.
  var lacksClientSubnet = false
  /// Set if one resolver was asked alone.
  var origin: Resolver?
  /// Set if the answer is about a name of `--ip`.
  var pinnedName: Hostname?

  /// The label of an answer that system DNS took from that file.
  static let etcHosts = "/etc/hosts"

  /// The `--client-subnet` that the answer is for.
  var region: String? { lacksClientSubnet ? nil : askedRegion }

  var label: String { resolver ?? source?.rawValue ?? "" }

  /// All that it gave as an address.
  var givenAddresses: [IPAddress] { addresses + (nullAddress.map { [$0] } ?? []) }
}

/// An address, and who gave it.
struct AddressOrigin {
  let address: IPAddress
  private(set) var resolvers: [String] = []
  private(set) var regions: [String] = []
  /// The names of `--ip` that have it.
  private(set) var names: [String] = []
  /// No resolver but the baseline gave it.
  private(set) var isFromBaselineAlone = true

  /// Each address of the answers once, in their order.
  static func all(in answers: [LookupAnswer]) -> [AddressOrigin] {
    var origins: [AddressOrigin] = []
    var positions: [IPAddress: Int] = [:]
    for answer in answers {
      for address in answer.givenAddresses {
        let position = positions[address] ?? origins.count
        if position == origins.count { origins.append(AddressOrigin(address: address)) }
        positions[address] = position
        origins[position].add(answer)
      }
    }
    return origins
  }

  private mutating func add(_ answer: LookupAnswer) {
    if !resolvers.contains(answer.label) { resolvers.append(answer.label) }
    if let region = answer.region, !regions.contains(region) { regions.append(region) }
    if let name = answer.pinnedName?.description, !names.contains(name) { names.append(name) }
    isFromBaselineAlone = isFromBaselineAlone && answer.isBaseline
  }
}

extension LookupAnswer {
  init(_ update: AddressSearch.Update, route: Route) {
    switch (update, route) {
    case (.candidates(let candidates), _):
      let first = candidates.first
      self.init(
        resolver: first?.isInEtcHosts == true ? Self.etcHosts : first?.resolver,
        source: first?.source,
        addresses: candidates.compactMap(\.address),
        timeToLive: first?.source == .stale ? 0 : first?.timeToLive, aliases: first?.aliases ?? [],
        lacksClientSubnet: first?.lacksClientSubnet == true)
    // A lookup sends nothing to the addresses, so it is searched for as verified HTTPS is.
    case (.needsProof, _), (.expired, _), (.dropHandshake, _):
      preconditionFailure("The rules of a lookup allow no proof and no handshake")
    case (.gaveUp(let causes), .system): self.init(resolver: "system", error: causes.first?.reason)
    case (.gaveUp(let causes), _): self.init(error: causes.listed)
    }
  }
}
