import Base

/// Why one source gave no address for a name.
package enum LookupCause: Equatable, Sendable, CustomStringConvertible {
  /// The resolver replied, without an address.
  case noAddress(
    resolver: String, Answer.Outcome, isCached: Bool, detail: String? = nil,
    nullAddress: IPAddress? = nil)
  /// The resolver gave no usable reply. `proxy` is the one that it was asked through.
  case failed(resolver: String, proxy: String?, LookupError)
  /// These resolvers were down in a recent lookup, and have not answered within the short wait.
  case stillDown(resolvers: [String])
  /// System DNS failed with this message.
  case system(String)
  /// System DNS gave these addresses, and none has proof that an unverified request needs.
  case unproven([IPAddress])
  /// None of the addresses that the user gave is of the family that `-4` or `-6` asks for.
  case wrongFamily([IPAddress])
  /// A name that `--ip` gives has no address, for these causes.
  case pinnedName(Hostname, [LookupCause])

  package init(_ verdict: Answer, from resolver: String) {
    self = .noAddress(
      resolver: resolver, verdict.outcome, isCached: false, detail: verdict.detail,
      nullAddress: verdict.nullAddress)
  }

  /// As it is shown when it is used again.
  var asCached: LookupCause {
    guard case .noAddress(let resolver, let outcome, _, let detail, let address) = self else {
      return self
    }
    return .noAddress(
      resolver: resolver, outcome, isCached: true, detail: detail, nullAddress: address)
  }

  /// What the resolver replied, if it did.
  package var outcome: Answer.Outcome? {
    if case .noAddress(_, let outcome, _, _, _) = self { outcome } else { nil }
  }

  /// `0.0.0.0` or `::`, if that was the resolver's reply.
  package var nullAddress: IPAddress? {
    if case .noAddress(_, _, _, _, let address) = self { address } else { nil }
  }

  package var description: String {
    switch self {
    case .noAddress(let resolver, _, _, _, _), .failed(let resolver, nil, _):
      "\(resolver): \(reason)"
    case .failed(let resolver, let proxy?, let error):
      "\(resolver) through the proxy \(proxy): \(error)"
    case .stillDown(let resolvers): "\(resolvers.joined(separator: ", ")): \(reason)"
    case .system, .unproven: "system DNS: \(reason)"
    case .wrongFamily, .pinnedName: reason
    }
  }

  /// The description for a report that already names the source.
  package var reason: String {
    switch self {
    case .noAddress(_, let outcome, let isCached, let detail, _):
      outcome.meaning + (detail.map { " (\($0))" } ?? "") + (isCached ? ", cached" : "")
    case .failed(_, nil, let error): error.description
    case .failed: description
    case .stillDown: "no answer a moment ago either"
    case .system(let message): message
    case .unproven(let addresses):
      "nothing shows that \(addresses.listed) is the site's and not a hijacker's; --fallback takes"
        + " system DNS's word"
    case .wrongFamily(let addresses):
      "none of \(addresses.listed) is of the address family asked for"
    case .pinnedName(let name, let causes): "--ip \(name) has no address: \(causes.listed)"
    }
  }

  package var kind: LookupErrorKind {
    switch self {
    case .noAddress(_, .nxdomain, _, _, _): .nxdomain
    case .noAddress(_, .nodata, _, _, _), .wrongFamily: .nodata
    case .noAddress(_, .blocked, _, _, _): .blocked
    case .noAddress, .system, .unproven, .pinnedName: .noAnswer
    case .failed(_, _, let error): error.kind
    case .stillDown: .timeout
    }
  }
}

extension [LookupCause] {
  /// The causes for a message.
  package var listed: String { map(\.description).joined(separator: "; ") }

  package var includeBlock: Bool { contains { $0.outcome == .blocked } }

  /// Whether a resolver has said that the name has no address at all. Asked for one family, it says
  /// so only by NXDOMAIN.
  package func denyName(askedFor family: IPAddress.Family?) -> Bool {
    family == nil ? includeDenial : contains { $0.outcome == .nxdomain }
  }

  package var includeDenial: Bool { contains { $0.outcome?.isDenial == true } }
}

extension Answer.Outcome {
  fileprivate var meaning: String {
    switch self {
    case .nxdomain: "no such name (NXDOMAIN)"
    case .nodata: "the name has no address of the family asked for"
    case .blocked: "blocked"
    case .empty, .addresses: "no address for the name"
    }
  }
}
